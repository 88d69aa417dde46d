#include "tune/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "process/launcher.hpp"
#include "process/program.hpp"
#include "results/results_store.hpp"
#include "results/tuning_facts.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tune/moves.hpp"
#include "tune/search.hpp"

namespace gpugap::tune {
namespace {

/// For ending a trial, and saving.
constexpr double closing_s = 15;

void refuse_bad_launch(const Request& request) {
  if (const Launcher own = launcher(); own.size > 1) {
    throw InputError(
        fmt::format("tune starts each trial itself, but {0} has started {1} copies of it. Write: "
                    "gpugap tune -- "
                    "{0} ... PROGRAM ARGS",
                    own.name, own.size));
  }
  if (request.mps && !find_program("nvidia-cuda-mps-control"))
    throw InputError("--mps: there is no nvidia-cuda-mps-control here");
}

Count first_length(const Job& job) {
  return job.request().whole ? std::nullopt : job.code().first_length();
}

Contents contents_for(const Job& job) {
  const Request& request = job.request();
  if (!request.in_place) {
    return list_contents(
        job.folder(), std::filesystem::weakly_canonical(std::filesystem::absolute(request.output)),
        request.most_copied_bytes);
  }
  const Start start = job.prepared({}, first_length(job)).start;
  Names written{start.log};
  for (const auto& [name, text] : start.files) written.push_back(name);
  for (const std::string& name : written) {
    if (std::filesystem::exists(std::filesystem::symlink_status(name)))
      throw InputError("--in-place: tune would have to replace " + name);
  }
  return {};
}

std::string safety_of(const Job& job, const Contents& contents) {
  if (job.request().in_place)
    return "Every run works in this directory itself, and may overwrite files.";
  return fmt::format(
      "Every run works in a copy of this directory ({}). Files that the program writes by "
      "absolute path are not protected.",
      format_bytes(static_cast<double>(contents.bytes)));
}

/// What must be the same for earlier trials to count.
std::string fingerprint_of(const Job& job) {
  const Request& request = job.request();
  return fmt::format("{} | {} | {} | {} cores{}", join(job.variant({}).lines(), "; "),
                     job.folder().path().string(), request.check, job.cores(),
                     request.whole ? " | whole" : "");
}

Results results_to_start_from(const Job& job) {
  const Request& request = job.request();
  const Parameters own =
      request.record.with({{"tuned_job", fingerprint_of(job)}, {"finished", 0.0}});
  if (!request.resume || !std::filesystem::exists(request.output)) return {own};
  Results earlier = decode_results(read_file(request.output, max_results_bytes), request.output);
  if (!earlier.job.is("tuned_job", own.at("tuned_job"))) {
    throw InputError(request.output +
                     ": cannot resume it: it was made by another command, or on other cores");
  }
  return earlier;
}

}  // namespace

int tune_job(const Request& request) {
  refuse_bad_launch(request);
  const Allocation allocation = find_allocation();
  Job job(request, allocation);
  count_listed(job);
  const Contents contents = contents_for(job);
  const OutputFile file({.name = request.output,
                         .may_replace = request.force || request.resume,
                         .inputs = {"-"},
                         .why_no_stream = "tune saves after every trial"});
  Results results = results_to_start_from(job);
  if (results.job.is("finished", 1.0)) return exit_ok;

  const Names notes = job.prepared({}, first_length(job)).start.notes;
  request.say(safety_of(job, contents));
  for (const std::string& note : notes) request.say(note);
  const double left_s = allocation.seconds_left.value_or(HUGE_VAL) - closing_s;
  if (left_s < request.budget_s)
    request.say("The allocation leaves " + format_seconds(std::max(left_s, 0.0)) + " for tuning.");

  Runner runner(job, contents, std::min(request.budget_s, left_s));
  Search search(job, runner, results.runs, [&] { write_results(file, results); });
  try {
    search.run_as_written(first_length(job), notes);
    const bool is_complete = search.explore() && search.confirm();
    results.job["finished"] = is_complete ? 1.0 : 0.0;
  } catch (const StoppedError& stop) {
    request.say(std::string(stop.what()) + "; --resume continues from here");
    return exit_stopped;
  }
  write_results(file, results);
  return exit_ok;
}

std::string describe_plan(const Request& request) {
  refuse_bad_launch(request);
  const Job job(request, find_allocation());
  const std::int64_t tries = most_tries(job);
  const Start start = job.prepared({}, first_length(job)).start;
  Names lines{safety_of(job, contents_for(job))};
  lines.insert(lines.end(), start.notes.begin(), start.notes.end());
  lines.push_back(start.cut_to.empty() ? "Every run is the whole job."
                                       : "Every run is shortened to " + start.cut_to + ".");
  lines.push_back(fmt::format("tune runs up to {} trials in {}, on {}.\n\nAs written:", tries,
                              format_seconds(request.budget_s), counted(job.cores(), "core")));
  const auto add_command = [&](const Parameters& changes) {
    for (const std::string& line : job.variant(changes).lines()) lines.push_back("  " + line);
  };
  add_command({});
  lines.emplace_back(
      "\nThen the remedies of its findings, and these, each on top of the best so far:");
  for (const Remedy& each : next_moves(job, job.as_written())) add_command(each.changes);
  return join(lines, "\n") + "\n";
}

}  // namespace gpugap::tune
