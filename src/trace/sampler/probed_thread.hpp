#pragma once

#include "sampler/rank_profile.hpp"
#include "sampler/scripts.hpp"
#include "spool/layout.hpp"

namespace gpugap::sampler {

/// What all threads' sightings are made with.
struct Context {
  spool::Region& region;
  std::uint64_t start_ns;
  Scripts scripts;

  double seconds_at(std::uint64_t nanoseconds) const {
    return 1e-9 * static_cast<double>(static_cast<std::int64_t>(nanoseconds - start_ns));
  }
};

/// A thread of the program. It is never stopped: while it runs it copies its own stack, and while
/// it is blocked Linux tells where.
class ProbedThread {
 public:
  ProbedThread(spool::Probe& probe, std::shared_ptr<Process> process);
  ProbedThread(const ProbedThread&) = delete;
  ProbedThread& operator=(const ProbedThread&) = delete;
  /// A look that is left unanswered would hold up all later ones.
  ~ProbedThread() { answer_as_last_time(); }

  struct Blocked {
    std::optional<long> call;  ///< Absent where Linux does not say, and so is the rest.
    std::uint64_t first_argument = 0;
    Address stack = 0;
    Address pc = 0;
  };
  /// Absent while it runs, or waits only for a processor.
  std::optional<Blocked> blocked() const;
  /// A helper that has long used no processor. Most of MPI's and CUDA's are such.
  bool is_dormant();
  bool waits_for_child(const Blocked& state) const;
  /// Whether its waiting may be what the program waits for.
  bool may_lead(const Blocked& state, const spool::Region& region) const;
  const Sighting& sight(const Blocked& state, Context& context);

  /// A supervisor that shares a processor with the thread tends to run just when the thread blocks.
  /// To remove that bias, samples are overruled when they stray from the scheduler's accounting.
  enum class Ruling { as_seen, runs, blocked };
  Ruling check_against_scheduler(bool seen_running, double seconds);
  /// What the last sight() gave.
  const Sighting& last_blocked() const { return last_blocked_; }

  using Answer = std::shared_ptr<std::optional<Sighting>>;
  /// Filled by a later collect(), once the thread has copied its stack.
  Answer ask();
  void collect(Context& context);
  /// For a thread that will not answer soon: it may be about to block or to end.
  void answer_as_last_time();
  /// One that was asked just before it blocked is not waited for long.
  void note_blocked();

  bool is_main() const { return id_ == process_id_; }
  double times_running() const { return times_running_; }

  const std::uint32_t holder;
  const int rank;
  const int ranks;

 private:
  Sighting sighting_of(const Stack& stack, Circumstances circumstances, std::uint64_t descriptor,
                       std::uint32_t open_row, Context& context) const;
  std::uint32_t open_row(const spool::Region& region) const;

  spool::Probe& probe_;
  int id_;
  int process_id_;
  std::shared_ptr<Process> process_;
  ProcFile system_call_;
  ProcFile schedule_;
  std::optional<double> runnable_s_;
  double owed_s_ = 0;  ///< The time that it was runnable, less the time that it counted as running.
  int looks_since_blocked_ = 1 << 30;
  Sighting last_blocked_;
  Answer answer_;
  Sighting last_;
  double times_running_ = 0;
  int times_blocked_ = 0;
  std::uint32_t signals_ = 0;
  int looks_without_signal_ = 0;
};

}  // namespace gpugap::sampler
