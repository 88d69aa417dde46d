#include "survey/summarise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap::survey {
namespace {

using Indices = std::vector<std::size_t>;

/// How long it held its GPUs.
Seconds seconds_of(const Run& run) {
  if (run.details.holds(facts::time_is_partial)) return std::nullopt;
  if (run.is_loop() && run.is_timed())
    return std::accumulate(run.samples_s.begin(), run.samples_s.end(), run.setup_s.value_or(0));
  return run.wall_s ? run.wall_s : run.details.get(facts::elapsed_s);
}

std::optional<Device> shown_device(const Run& run) {
  // A run that failed at its start may not have come to its GPUs.
  const bool is_silent = run.details.has(facts::device_not_shown) ||
                         run.details.holds(facts::may_hide_a_gpu) || !seconds_of(run);
  return is_silent && run.device == Device::cpu ? std::nullopt : std::optional(run.device);
}

Judgement by_its_first_finding(const Runs& runs) {
  const Run& run = runs[0];
  const Diagnosis diagnosis = analyse_each(runs).diagnoses[0];
  Judgement judgement;
  copy_diagnosis(judgement, diagnosis.findings, diagnosis.answer);
  if (!run.is_timed()) {
    judgement.reason = "It cannot be judged: " + run.reason + ".";
  } else if (run.details.holds(facts::time_is_partial)) {
    judgement.reason = "A profiler's summary does not show how long the job took.";
  } else if (diagnosis.answer.is_in_doubt) {
    judgement.reason = diagnosis.answer.cause;
  } else if (diagnosis.findings.empty()) {
    judgement.share = 0;
    judgement.reason = "It has no finding, and no CPU run of the same work to compare with.";
  } else if (const Seconds time_s = diagnosis.findings[0].time_s) {
    judgement.share = std::clamp(*time_s / *run.wall_s, 0.0, 1.0);
    judgement.reason =
        fmt::format("Its first finding takes {} of the run's {}, or {:.0f}%.",
                    format_seconds(*time_s), format_seconds(*run.wall_s), 100 * *judgement.share);
  } else {
    judgement.reason = "The time that its first finding takes is not known.";
  }
  return judgement;
}

std::shared_ptr<const Run> work_of(const Run& run) {
  if (run.terms.known == WorkKnown::not_at_all || run.made_no_steps() || !shown_device(run))
    return nullptr;
  Names keys = run.work_keys;
  std::ranges::copy(run.terms.identifying.value_or(Names()), std::back_inserter(keys));
  for (const auto& [exact, readable] : run.terms.shown_as)
    keys.insert(keys.end(), {exact, readable});
  return std::make_shared<const Run>(Run{.program = run.program,
                                         .ranks = run.ranks,
                                         .answer = run.answer,
                                         .parameters = run.parameters.only(keys),
                                         .work_keys = run.work_keys,
                                         .terms = {.known = run.terms.known,
                                                   .identifying = run.terms.identifying,
                                                   .rounded = run.terms.rounded,
                                                   .shown_as = run.terms.shown_as}});
}

/// Half of their time lies in runs that are no longer than this one.
std::size_t typical_of(const Runs& runs, Indices like, double all_s) {
  std::ranges::stable_sort(like, {}, [&](std::size_t i) { return seconds_of(runs[i]); });
  double sum_s = 0;
  for (const std::size_t index : like) {
    sum_s += seconds_of(runs[index]).value_or(0);
    if (2 * sum_s > all_s) return index;
  }
  return like.back();
}

Part part_of(const Runs& runs, const Indices& like) {
  Part part;
  for (const std::size_t index : like) {
    const Seconds seconds = seconds_of(runs[index]);
    if (seconds) part.seconds = part.seconds.value_or(0) + *seconds;
    part.longest_s = std::max(part.longest_s, seconds);
  }
  part.index = typical_of(runs, like, part.seconds.value_or(0));
  const Run& run = runs[part.index];
  part.program = run.program;
  part.device = shown_device(run);
  // A trace or a profile would not have seen another vendor's GPU.
  part.rules_out_a_gpu =
      part.device == Device::cpu && (run.details.has(facts::code) || run.is_loop());
  part.nodes = run.nodes;
  part.ranks = run.ranks;
  part.cores = run.cores;
  part.gpus = run.gpus;
  if (run.is_timed())
    part.time_per_step_s =
        *run.wall_s /
        std::max(static_cast<double>(run.parameters.get(keys::steps).value_or(1)), 1.0);
  return part;
}

/// A sweep or a loop in a script may have thousands, and the short ones go with the longest of
/// their kind.
void fold_minor_parts(std::vector<Part>& parts) {
  constexpr std::size_t most = 16;
  std::ranges::stable_sort(parts, std::greater(), &Part::seconds);
  std::vector<Part> kept;
  for (Part& part : parts) {
    const auto like = std::ranges::find_if(kept, [&](const Part& other) {
      return other.device == part.device && other.gpus == part.gpus &&
             other.rules_out_a_gpu == part.rules_out_a_gpu;
    });
    if (kept.size() < most || like == kept.end()) {
      kept.push_back(std::move(part));
    } else if (part.seconds) {
      *like->seconds += *part.seconds;
    }
  }
  parts = std::move(kept);
}

Output output_of(const FoundFile& file, const Runs& runs, const Indices& job) {
  std::map<Names, Indices> by_work;
  Output output{.file = file};
  for (const std::size_t index : job) {
    const Run& run = runs[index];
    output.rows += run.routines.size() + run.parameters.size();
    for (const Routine& routine : run.routines)
      output.fingerprint += std::pow(routine.seconds().value_or(0), 2);
    by_work[{run.program, shown_device(run) ? name_of(run.device) : "", name_of(run.status),
             std::to_string(run.gpus.value_or(-1)), run.work().label(),
             run.is_loop() ? run.name : ""}]
        .push_back(index);
  }
  for (const auto& [work, like] : by_work) output.parts.push_back(part_of(runs, like));
  fold_minor_parts(output.parts);
  for (Part& part : output.parts) {
    part.work = work_of(runs[part.index]);
    if (part.device == Device::gpu)
      part.judgement = by_its_first_finding(with_remedies(runs, part.index));
  }
  return output;
}

std::string job_id_in(const Parameters& job) {
  const auto array = job.find_as<std::string>("slurm_array_job_id");
  const auto task = job.find_as<std::string>("slurm_array_task_id");
  return array && task ? *array + "_" + *task
                       : job.find_as<std::string>("slurm_job_id").value_or("");
}

}  // namespace

Runs with_remedies(const Runs& runs, std::size_t index) {
  Runs chosen{runs[index]};
  std::ranges::copy_if(runs, std::back_inserter(chosen), [&](const Run& run) {
    return run.is_remedy() && run.remedy.of == runs[index].id;
  });
  return chosen;
}

void copy_diagnosis(Judgement& judgement, const std::vector<Finding>& findings,
                    const Answer& answer) {
  judgement.finding = findings.empty() ? "" : findings[0].id;
  judgement.cause = answer.cause;
  judgement.action = answer.action;
}

std::vector<Output> summarise(const FoundFile& file, Contents contents) {
  complete(contents);
  std::map<std::string, Indices> by_origin;
  for (const Run& run : contents.runs) {
    if (!run.is_remedy() && run.status != Status::skipped)
      by_origin[is_tuned(run) ? "" : run.file()].push_back(&run - contents.runs.data());
  }
  std::vector<Output> outputs;
  for (const auto& [origin, job] : by_origin) {
    outputs.push_back(output_of(file, contents.runs, job));
    outputs.back().job_id = job_id_in(contents.job);
  }
  return outputs;
}

}  // namespace gpugap::survey
