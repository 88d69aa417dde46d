#pragma once

#include "sampler/activity.hpp"
#include "sampler/flame_graph.hpp"
#include "sampler/gpu_spans.hpp"

namespace gpugap::sampler {

/// One thread at one look.
struct Sighting {
  Activity activity;
  int process = 0;
  bool is_main = false;
  double times_running = 0;  ///< How often it has been seen to run.
};

/// Sums up one rank's samples. Times are seconds from the run's start.
class RankProfile {
 public:
  /// What its threads were doing at the end of that stretch. None is time without a name.
  void add(std::vector<Sighting> threads, double start, double end);
  void add(const Span& span);
  /// When the GPU's repeated work began. Until that is known, all is start-up.
  void end_startup(double time) { startup_end_ = time; }

  /// `first_launch` ends the start-up if no work was repeated.
  RankSamples samples(double end, double first_launch) const;

 private:
  /// A part of a sample, whose GPU's launches may not have been reported yet.
  struct Moment {
    double time;
    double seconds;
    bool untimed_work;
    bool in_tracer;
    bool issuing;
    std::size_t routine;
  };
  using Key = std::pair<std::uint32_t, CallName>;  ///< A timed call's row, or else a name.

  std::size_t index_of(const Activity& activity);
  void charge(const Activity& activity, double seconds, double start, double end);
  void note_compiling(const Activity& activity, double start, double end);
  void settle(double until);

  std::map<Key, std::size_t> indices_;
  std::vector<SampledRoutine> routines_;
  double covered_s_ = 0;
  double tracer_s_ = 0;
  double tracer_unsure_s_ = 0;
  std::map<Framework, double> frameworks_;
  double compilations_ = 0;
  double last_compilation_s_ = 0;
  std::uint64_t call_before_compilation_ = UINT64_MAX;
  FlameGraph flames_;
  Timeline timeline_;
  GpuSpans spans_;
  std::vector<Moment> moments_;
  std::optional<double> startup_end_;
};

}  // namespace gpugap::sampler
