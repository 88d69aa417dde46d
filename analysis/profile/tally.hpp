#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "results/samples.hpp"

// Sums of a program's calls and kernels, whoever recorded them.
namespace gpugap::profile {

using Group = CallGroup;
using Use = CallUse;

struct Tally {
  double calls = 0;
  double wall_s = 0;    ///< On one timeline.
  double thread_s = 0;  ///< Summed over threads, without waits.
  double first_s = 0;
  double repeat_calls = 0;
  double repeat_s = 0;
  double bytes = 0;

  double launches = 0;  ///< Of kernels, copies and graphs.
  double timed = 0;
  double unestimated = 0;  ///< Launches of rows of which none was timed.
  double gpu_s = 0;
  double gpu_variance = 0;
  KernelCounters counters{};
  WarpCounters warps{};

  // Parts of gpu_s.
  double hidden_s = 0;     ///< Of moving data while kernels ran, where that is known.
  double with_fill_s = 0;  ///< Of the kernels whose fill is known.
  double filled_s = 0;     ///< The same, each times its fill.
  double without_tensor_cores_s = 0;
  double without_tf32_s = 0;
  double converting_s = 0;
  double readbacks = 0;  ///< Copies to the host, inside a library's call.

  double bias_launches = 0;  ///< Of separate additions of this convolution's bias.
  double bias_s = 0;
  bool rounds_fp32 = false;  ///< Its kernels' names say that they do.

  double occupancy = 0;  ///< Of one shape of a kernel. 0 if it is not known.
  double occupancy_limit = 0;

  Tally& operator+=(const Tally& other);
  bool has_gpu_time() const { return launches > unestimated; }
};

struct CallTally {
  bool on_device = false;
  std::string from, to;     ///< The kinds of memory, for a copy.
  std::string repeats_are;  ///< For facts::routine::repeats_are.
  Tally total;
  std::map<std::string, Tally> shapes;  ///< The empty one holds the calls without a known shape.
  bool dropped_shapes = false;
  SampledRoutine sampled;  ///< What samples saw of it.
};

/// How the time of the program's own functions is known.
enum class Functions { sampled, timed, unseen };

struct RankTally {
  Functions functions = Functions::sampled;  ///< If it has `samples`.
  double overhead_s = 0;
  std::map<CallName, CallTally> calls;
  /// What libraries launch, as "KERNEL in CALL". The calls' times hold these.
  std::map<std::string, Tally> inner;
  std::map<std::string, std::set<std::string>> facts;
  /// Without its calls, which are above. settle_timeline() scales its times to the run.
  std::optional<RankSamples> samples;
};

/// Charges the time that the host waited for the device to the routines that it waited for, and
/// fits the routines into the run. Sampled routines get the time that the calls leave.
void settle_timeline(RankTally& rank, double wall_s);

}  // namespace gpugap::profile
