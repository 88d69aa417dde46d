#include "findings/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compare/attribution.hpp"
#include "compare/matching.hpp"
#include "findings/subject.hpp"
#include "logs/code.hpp"
#include "results/statistics.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

const std::vector<std::pair<std::string, Rule*>>& rules() {
  static const std::vector<std::pair<std::string, Rule*>> list{
      {"host_fallback", host_fallback},
      {"too_few_host_cores", too_few_host_cores},
      {"small_calls", small_calls},
      {"startup", startup},
      {"exchange_bound", exchange_bound},
      {"planning_in_loop", planning_in_loop},
      {"allocation_in_loop", allocation_in_loop},
      {"host_device_traffic", host_device_traffic},
      {"gpu_oversubscribed", gpu_oversubscribed},
      {"cpu_oversubscribed", cpu_oversubscribed}};
  return list;
}

/// What the tries for one finding showed. Kept tries build on one another, so their savings add.
struct Measured {
  const Run* before = nullptr;
  const Run* after = nullptr;  ///< Null if none helped.
  double saves_s = 0;
  Names texts;
};

std::map<std::string, Measured> measured_remedies(const Run& run, const Runs& all) {
  std::map<std::string, Measured> by_finding;
  std::map<std::string, std::vector<const Run*>> others;
  for (const Run& tried : all) {
    const Run* before = tried.remedy.of == run.id ? find_run(all, tried.remedy.after) : nullptr;
    if (before == nullptr || !tried.is_timed()) continue;
    Measured& measured = by_finding[tried.remedy.finding];
    if (!tried.remedy.kept) others[tried.remedy.finding].push_back(&tried);
    if (!beats(tried, *before)) continue;
    const double saves_s = *before->wall_s - *tried.wall_s;
    const bool builds_on =
        tried.remedy.kept && measured.after != nullptr && measured.after->remedy.kept;
    if (!builds_on && !tried.remedy.kept && saves_s <= measured.saves_s) continue;
    if (!builds_on) measured = {.before = before};
    // A step that sets a key again replaces the advice that set it before.
    if (builds_on && std::ranges::any_of(tried.remedy.changes, [&](const auto& change) {
          return measured.after->remedy.changes.contains(change.first);
        })) {
      measured.texts.pop_back();
    }
    measured.after = &tried;
    measured.saves_s += saves_s;
    measured.texts.push_back(tried.remedy.text);
  }
  for (auto& [id, measured] : by_finding) {
    for (const Run* other : others[id]) {
      if (measured.after == nullptr || other == measured.after ||
          other->remedy.after != measured.before->id)
        continue;
      measured.texts.push_back(fmt::format("(With {} instead, it takes {}.)",
                                           other->remedy.changes.label(),
                                           format_seconds(*other->wall_s)));
    }
  }
  return by_finding;
}

/// All that sets a try apart from its variant, the steps below it included.
Names settings_of(const Run& tried, const Run& variant) {
  Names settings;
  for (const auto& [key, value] : tried.parameters) {
    const bool follows =
        (key == "threads" || key == "decomposition") && !tried.remedy.changes.contains(key);
    if (!follows && !variant.parameters.is(key, value))
      settings.push_back(key + "=" + to_string(value));
  }
  return settings;
}

Finding::Fix measured_fix(const Measured& measured, const Run& variant) {
  return {.text = fmt::format("{} Rerun it with --set {}.", join(measured.texts, " "),
                              join(settings_of(*measured.after, variant), " --set ")),
          .basis = Basis::measured,
          .saves_s = measured.saves_s,
          .run = measured.after->id,
          .alters_answer = measured.after->remedy.alters_answer};
}

Finding::Fix estimated_fix(const Subject& subject, const Symptom& symptom,
                           const std::string& advice) {
  // A best case is never reached, so one within this factor of the CPU run promises no win.
  constexpr double margin = 1.1;
  if (!symptom.lost_s) return {.text = advice};
  const double best = std::max(symptom.best_case_s.value_or(subject.wall() - *symptom.lost_s), 0.0);
  Finding::Fix fix{.text = fmt::format("{} Best case, if {}: {}", advice, symptom.assumption,
                                       format_seconds(best)),
                   .basis = Basis::estimated,
                   .saves_s = best < subject.wall() ? subject.wall() - best : symptom.lost_s};
  if (subject.against_cpu()) {
    const double cpu = *subject.baseline->wall_s;
    const bool tie = best * margin >= cpu && best <= cpu * margin;
    fix.text += fmt::format(", {} the CPU run's {}", tie ? "about a tie with" : "against",
                            format_seconds(cpu));
    if (best * margin >= cpu && beats(*subject.baseline, subject.run) &&
        subject.run.source == Source::log) {
      fix.text = "Use CPU nodes for this job. " + fix.text;
    }
  }
  fix.text += ".";
  return fix;
}

Finding from_symptom(const std::string& id, const Subject& subject, const Symptom& symptom,
                     const Measured* measured) {
  const Code* code = code_of(subject.run);
  const Advice advice = code == nullptr ? Advice{} : code->advise(subject.run, id);
  Finding finding{.id = id,
                  .routine = symptom.routine,
                  .lost_s = symptom.lost_s,
                  .evidence = symptom.evidence + (advice.cause.empty() ? "" : " " + advice.cause)};
  if (measured == nullptr) {
    finding.remedy =
        estimated_fix(subject, symptom, advice.remedy.empty() ? symptom.remedy : advice.remedy);
  } else if (measured->after != nullptr) {
    finding.remedy = measured_fix(*measured, subject.run);
  } else {
    finding.remedy.text = "None of the remedies that were tried helped beyond the noise.";
  }
  return finding;
}

std::string kernel_evidence(const std::string& id, const Run& run) {
  if (id == "tensor_cores_unused" && run.details.is("tensor_cores_used", false))
    return " Its kernels use no tensor cores.";
  const Names kernels = run.details.find_as<Names>("kernels").value_or(Names());
  const auto converts = [](const std::string& kernel) {
    return contains(kernel, "nchwToNhwc") || contains(kernel, "nhwcToNchw");
  };
  if (id == "layout_conversion" && std::ranges::any_of(kernels, converts))
    return " The library launches kernels that convert the layout.";
  return "";
}

/// Some causes, such as an awkward size, show in no routine. The measurement is their evidence.
std::optional<Finding> from_measurement(const std::string& id, const Subject& subject,
                                        const Measured& measured) {
  if (measured.after == nullptr) return std::nullopt;
  const std::string by_kernels = kernel_evidence(id, *measured.before);
  const double least_gain = by_kernels.empty() ? 0.15 : 0.05;
  if (measured.saves_s < least_gain * *measured.before->wall_s) return std::nullopt;
  // A search also spares the host some microseconds in each call, which is no better algorithm.
  if (id == "slow_algorithm" && measured.saves_s < 10e-6) return std::nullopt;
  const std::vector<const Routine*> steps = steps_in(subject.run, nullptr);
  const auto largest = std::ranges::max_element(steps, {}, &Routine::seconds);
  std::string routine = largest == steps.end() ? "" : (*largest)->name;
  for (const Kind kind : {Kind::fft, Kind::blas, Kind::conv}) {
    if (const auto work = subject.of_kind(kind); !work.empty() && work[0]->role == Role::step)
      routine = work[0]->name;
  }
  // A routine that the remedy did away with is what it was about.
  for (const Routine* step : steps) {
    if (measured.before->routine(step->name) != nullptr &&
        measured.after->routine(step->name) == nullptr)
      routine = step->name;
  }
  const Parameters& changes = measured.after->remedy.changes;
  Names keys;
  for (const auto& [key, value] : changes) keys.push_back(key);
  return Finding{.id = id,
                 .routine = routine,
                 .lost_s = measured.saves_s,
                 .evidence = fmt::format("With {} it takes {}, and with {} only {}.{}",
                                         measured.before->parameters.only(keys).label(),
                                         format_seconds(*measured.before->wall_s), changes.label(),
                                         format_seconds(*measured.after->wall_s), by_kernels),
                 .remedy = measured_fix(measured, subject.run)};
}

}  // namespace

std::vector<Finding> diagnose(const Run& run, const Run* baseline, const Runs& all) {
  if (!run.is_timed()) return {};
  // A baseline that did other work says nothing about this run's routines.
  const bool usable =
      baseline != nullptr && baseline->is_timed() && match(*baseline, run).matched != false;
  const Subject subject(run, usable ? baseline : nullptr);
  std::map<std::string, Measured> measured = measured_remedies(run, all);

  std::vector<Finding> findings;
  for (const auto& [id, rule] : rules()) {
    const auto symptom = rule(subject);
    if (!symptom) continue;
    const auto tried = measured.extract(id);
    findings.push_back(from_symptom(id, subject, *symptom, tried ? &tried.mapped() : nullptr));
  }
  for (const auto& [id, tries] : measured) {
    if (auto finding = from_measurement(id, subject, tries))
      findings.push_back(std::move(*finding));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::lost_s);
  return findings;
}

Names remarks_on(const Run& run) {
  const Code* code = code_of(run);
  Names remarks = code == nullptr ? Names() : code->remarks(run);
  if (!run.is_timed()) return remarks;
  if (run.source == Source::driver && run.ranks && run.threads && run.cores &&
      *run.ranks * *run.threads > *run.cores) {
    remarks.push_back(fmt::format("ran {} of {} on only {}", counted(*run.ranks, "rank"),
                                  counted(*run.threads, "thread"), counted(*run.cores, "core")));
  }
  if (const auto asked = run.details.find_as<std::string>("precision_asked")) {
    remarks.push_back(fmt::format(
        "ran in fp32, since gpugap has no faster {} for this work on this CPU", *asked));
  }
  if (const double scatter = spread(run.samples_s) / *run.wall_s; scatter > 0.2) {
    remarks.push_back(fmt::format("has samples that scatter by {:.0f}%", 100 * scatter));
  }
  const auto cpu_s = run.details.find_as<double>("cpu_s");
  if (run.device == Device::cpu && cpu_s && *cpu_s < *run.wall_s / 2 && run.wall_s > 10.0) {
    remarks.push_back(
        fmt::format("got only {} of CPU time in {}: it shared its cores, or waited for I/O or MPI",
                    format_seconds(*cpu_s), format_seconds(*run.wall_s)));
  }
  return remarks;
}

Names unchecked_in(const Run& run) {
  Names unchecked;
  if (run.device != Device::gpu || run.status != Status::ok) return unchecked;
  unchecked.emplace_back("the GPU's clocks");
  if (run.source == Source::log && !run.gpus) unchecked.emplace_back("how many ranks share a GPU");
  return unchecked;
}

}  // namespace gpugap
