#include "results/completeness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpugap {

Names gaps_in(const Results& results, const std::string& label) {
  // `import` passes on those of its inputs.
  Names gaps = results.job.find_as<Names>("gaps").value_or(Names());
  const auto planned = results.job.find_as<Names>("planned_runs");
  if (results.job.contains("tuned_job") && !results.job.is("finished", 1.0)) {
    gaps.push_back(label +
                   " lacks some trials. Its tuning is still going on, was stopped, or ran out of "
                   "time; the same command with --resume does the rest.");
  }
  if (!planned) return gaps;
  std::set<std::string> present;
  for (const Run& run : results.runs) present.insert(run.id);
  const auto done = std::ranges::count_if(*planned, [&](auto& id) { return present.contains(id); });
  const std::string cause =
      "Its job is still running or was stopped, or the file was copied without its .journal; "
      "gpugap run --resume does the rest.";
  if (done < std::ssize(*planned)) {
    gaps.push_back(
        fmt::format("{} holds only {} of {} runs. {}", label, done, planned->size(), cause));
  } else if (!results.job.is("finished", 1.0)) {
    gaps.push_back(fmt::format("{} may lack some remedies. {}", label, cause));
  }
  return gaps;
}

}  // namespace gpugap
