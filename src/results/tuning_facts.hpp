#pragma once

#include "results/run.hpp"

// What `tune` records of a run.
namespace gpugap::facts {

inline constexpr RunFact<Names> launch_lines{"launch_lines", "",
                                             "the lines of a job script that start it so"};
inline constexpr RunFact<double> process_s{"process_s", "s", "from its launch to its end"};
inline constexpr RunFact<std::string> cut_to{"cut_to", "", "the part of the job that was timed"};
inline constexpr RunFact<std::int64_t> cut_length{"cut_length", "",
                                                  "its length, in the code's own measure"};
inline constexpr RunFact<Names> answer_names{"answer_names", "", "the figures that are its result"};
inline constexpr RunFact<Names> answer_values{"answer_values", "", "their values"};
inline constexpr RunFact<Names> answer_tolerances{"answer_tolerances", "",
                                                  "how far a trial's may be from them"};
inline constexpr RunFact<Names> printed_numbers{
    "printed_numbers", "", "the last numbers in its standard output, where that is its result"};
inline constexpr RunFact<double> answer_change{
    "answer_change", "", "the largest relative change of its result, in a trial that may alter it"};
inline constexpr RunFact<Names> last_lines{"last_lines", "", "what it printed before it failed"};
inline constexpr RunFact<Names> tuning_notes{"tuning_notes", "", "what limits the result"};
inline constexpr RunFact<std::int64_t> turns{
    "turns", "",
    "how often it and the best trial were run again, alternating; those are its samples"};

}  // namespace gpugap::facts

namespace gpugap {

/// The source of a run that has no log and no trace.
inline constexpr const char* tune_source = "tune";

/// The job as written, or one of its trials. Its `swept_keys` name its settings.
inline bool is_tuned(const Run& run) { return run.details.has(facts::launch_lines); }
inline bool is_tuned_job(const Run& run) {
  return is_tuned(run) && !run.is_remedy() && run.is_timed();
}

}  // namespace gpugap
