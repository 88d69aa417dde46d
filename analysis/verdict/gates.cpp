#include "verdict/gates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compare/reference.hpp"
#include "support/text.hpp"

namespace gpugap {

Names shortcomings(const Loaded& loaded) {
  Names reasons = loaded.gaps;
  for (const Run& run : loaded.runs) {
    if (run.status == Status::failed && !run.is_remedy()) reasons.push_back(run.id + " failed");
  }
  return reasons;
}

Names unfinished_runs(const Loaded& loaded) {
  Names reasons;
  for (const Run& run : loaded.runs) {
    if (run.status == Status::incomplete && !run.is_remedy())
      reasons.push_back(run.id + " did not finish");
  }
  return reasons;
}

Names missing_array_tasks(const Loaded& loaded) {
  struct Array {
    std::int64_t size = 0;
    Names tasks;
  };
  std::map<std::string, Array> arrays;
  for (const LoadedFile& file : loaded.files) {
    const auto text = [&](const char* key) {
      return file.job.find_as<std::string>(key).value_or("");
    };
    Array& array = arrays[text("slurm_array_job_id")];
    array.size = parse_integer(text("slurm_array_task_count")).value_or(0);
    array.tasks.push_back(text("slurm_array_task_id"));
  }
  Names reasons;
  for (const auto& [id, array] : arrays) {
    if (std::ssize(array.tasks) >= array.size) continue;
    reasons.push_back(fmt::format("only {} of the {} tasks of array {} left results: {}",
                                  array.tasks.size(), array.size, id, join(array.tasks, ", ")));
  }
  return reasons;
}

Names regressions(const Analysis& analysis, const std::string& baseline, double limit) {
  Names reasons;
  if (analysis.verdicts.empty()) reasons.emplace_back("there was nothing to compare");
  // A GPU that has gone missing must not pass for one that is as fast as ever.
  for (const Run* run : reference_runs(analysis.runs, baseline)) {
    if (std::ranges::count(analysis.verdicts, run, &Verdict::baseline) == 0)
      reasons.push_back(run->id + " has no finished run to be compared with");
  }
  for (const Verdict& verdict : analysis.verdicts) {
    if (!verdict.ratio) reasons.push_back(verdict.candidate->id + " has no ratio");
    if (verdict.ratio > limit) {
      reasons.push_back(fmt::format("{} takes {:.2f}x the time of {}", verdict.candidate->id,
                                    *verdict.ratio, verdict.baseline->id));
    }
  }
  return reasons;
}

}  // namespace gpugap
