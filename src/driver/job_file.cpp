#include "driver/job_file.hpp"

#include <fmt/format.h>

#include <set>

#include "cases/run_plan.hpp"
#include "process/environment.hpp"
#include "results/journal.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/streams.hpp"

namespace gpugap {
namespace {

/// Array tasks differ in what the file cannot show, such as their nodes. One that resumed another's
/// would find nothing left to do.
void refuse_other_array_task(const std::string& path, const Parameters& theirs,
                             const Parameters& own) {
  const auto task = theirs.find_as<std::string>("slurm_array_task_id");
  if (!task || !own.contains("slurm_array_task_id") || own.is("slurm_array_task_id", *task)) return;
  throw InputError(fmt::format(
      "{}: holds the results of array task {}; put $SLURM_ARRAY_TASK_ID into the name after -o",
      path, *task));
}

Results read_results(const std::string& path) {
  return decode_results(read_file(path, max_results_bytes), path);
}

Parameters job_that_wrote(const std::string& path) {
  try {
    return read_results(path).job;
  } catch (const InputError&) {
    return {};  // --force replaces any file.
  }
}

Results resumed(const std::string& path, const Parameters& own, const Names& planned) {
  Results earlier = read_results(path);
  refuse_other_array_task(path, earlier.job, own);
  if (!earlier.job.is("case_fingerprint", own.at("case_fingerprint"))) {
    throw InputError(
        path + ": cannot resume it: it was made from another case, or with other --set values");
  }
  if (const std::string damage = add_journal(path, earlier); !damage.empty())
    write_to_stderr("gpugap: " + damage + "\n");
  std::set<std::string> wanted(planned.begin(), planned.end());
  std::erase_if(earlier.runs, [&](const Run& run) {
    return run.status != Status::ok && wanted.contains(run.id);
  });
  // An earlier job may have been asked for other variants.
  Names all = planned;
  for (const std::string& id : earlier.job.find_as<Names>("planned_runs").value_or(Names())) {
    if (!wanted.contains(id)) all.push_back(id);
  }
  earlier.job["planned_runs"] = all;
  return earlier;
}

}  // namespace

ResultsStore open_results(const RunOptions& options, const Parameters& record,
                          const Names& planned) {
  const OutputRequest request = results_request(options);
  const std::string& path = request.name;
  OutputFile file(request);
  const Parameters job = slurm_job().with(record).with({{"planned_runs", planned}});
  const bool exists = std::filesystem::exists(path);
  if (exists && options.resume) return {std::move(file), resumed(path, job, planned)};
  if (const auto array = job.find_as<std::string>("slurm_array_job_id"); exists && array) {
    const Parameters theirs = job_that_wrote(path);
    if (theirs.is("slurm_array_job_id", *array)) refuse_other_array_task(path, theirs, job);
  }
  return {std::move(file), {.job = job}};
}

}  // namespace gpugap
