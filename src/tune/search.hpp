#pragma once

#include "search/ladder.hpp"
#include "tune/runner.hpp"

namespace gpugap::tune {

std::int64_t most_tries(const Job& job);

/// Decides what is run, and what counts. `runs` may hold an earlier search's, which are not run
/// again. Every function throws StoppedError.
class Search {
 public:
  Search(Job& job, Runner& runner, Runs& runs, std::function<void()> save);

  /// Throws UnavailableError if the job fails.
  void run_as_written(Count length, Names notes);
  /// False if the time ran out first, as for confirm().
  bool explore();
  /// Runs the best trial and the original alternately. If they tie, no trial is kept.
  bool confirm();

 private:
  void run_again_as_written(Run& first, Names& notes);
  std::vector<Remedy> propose(const Run& best);
  Run measure(const Run& named, const Run& best);
  Run measure_again(const Run& best);
  Run checked_run(const Parameters& changes, double limit_s);
  bool has_time_to_try(const Run& best) const;

  Job& job_;
  Runner& runner_;
  Runs& runs_;
  std::function<void()> save_;
  std::map<std::string, Parameters> changes_;  ///< Against the job as written, by run.
  std::map<std::string, int> rounds_;
  bool is_out_of_time_ = false;
};

}  // namespace gpugap::tune
