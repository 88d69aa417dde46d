#include "report/run_sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/answer_sections.hpp"
#include "report/cells.hpp"
#include "report/energy_notes.hpp"
#include "report/libraries.hpp"
#include "report/routine_table.hpp"
#include "report/sections.hpp"
#include "report/trace_sections.hpp"
#include "report/tuning_sections.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::string spaced_parameters(const Run& run) {
  Names parts;
  for (const auto& [key, value] : run.parameters) {
    if (!run.terms.shown_as.contains(key)) parts.push_back(key + "=" + to_label(value));
  }
  return join(parts, ", ");
}

void add_timing_notes(Document& out, const Run& run) {
  if (!run.samples_s.empty() && run.is_timed() && !is_tuned(run)) {
    out.note("samples",
             fmt::format("{}, scattering by {:.1f}%; set-up {}; the pass with timers on took {}",
                         run.samples_s.size(), 100 * spread(run.samples_s) / *run.wall_s,
                         cell(run.setup_s), cell(run.breakdown_s)));
  }
  const auto iterations = run.details.get(facts::iterations);
  const auto each = run.details.get(facts::seconds_per_iteration);
  const auto elapsed = run.details.get(facts::elapsed_s);
  Names progress;
  if (iterations) progress.push_back(counted(*iterations, "iteration"));
  if (const auto steps = run.parameters.get(keys::steps); steps > 0) {
    const std::string step = run.details.get(facts::step_name).value_or("step");
    progress.push_back(counted(*steps, step));
    if (run.is_timed())
      progress.push_back(format_seconds(*run.wall_s / static_cast<double>(*steps)) + " per " +
                         step);
  }
  if (const auto rate = run.details.get(facts::ns_per_day))
    progress.push_back(fmt::format("{:.4g} ns/day", *rate));
  if (each) progress.push_back(format_seconds(*each) + " per iteration");
  if (elapsed) progress.push_back("last time stamp at " + format_seconds(*elapsed));
  if (!progress.empty()) out.note("progress", join(progress, ", "));
  if (run.verified == true) out.note("check", "passed");
}

Names remedy_row(const Run& tried, const Run* before, const Run* baseline) {
  Names row{tried.remedy.changes.label(), cell(tried.wall_s), "-"};
  std::string outcome = name_of(tried.status) + ": " + tried.reason;
  if (tried.is_timed() && before != nullptr && before->is_timed()) {
    row[2] = fmt::format("{:.2f}x", *before->wall_s / *tried.wall_s);
    outcome = beats(*before, tried) ? "worse" : "no gain";
    if (beats(tried, *before)) outcome = tried.remedy.kept ? "kept" : "helps, as an alternative";
    if (tried.remedy.alters_answer)
      outcome = (beats(tried, *before) ? "helps" : outcome) + "; alters the result";
  }
  if (baseline != nullptr)
    row.push_back(tried.is_timed() ? ratio_cell(*tried.wall_s / *baseline->wall_s) : "-");
  row.push_back(outcome);
  return row;
}

}  // namespace

std::string headline(const Run& run) {
  if (run.is_timed()) {
    return fmt::format("{}: {}{}", run.id, format_seconds(*run.wall_s),
                       run.is_loop() ? " a pass" : "");
  }
  return fmt::format("{}: {}{}", run.id,
                     run.status == Status::ok ? "finished" : name_of(run.status),
                     run.reason.empty() ? "" : ": " + run.reason);
}

std::string resources_of(const Run& run) {
  const bool gpu = run.device == Device::gpu;
  Names parts{gpu ? "GPU" : "CPU"};
  Names unknown;
  const auto add = [&](const Count& count, const char* noun) {
    count ? parts.push_back(counted(*count, noun)) : unknown.push_back(noun + std::string("s"));
  };
  add(run.nodes, "node");
  add(run.cores, "core");
  if (run.ranks && run.threads)
    parts.back() +=
        fmt::format(" ({} x {})", counted(*run.ranks, "rank"), counted(*run.threads, "thread"));
  if (const auto pools = run.parameters.get(keys::pools); pools > 1)
    parts.push_back(counted(*pools, "pool"));
  if (gpu) add(run.gpus, "GPU");
  const std::string model = run.bindings.empty() ? run.details.get(facts::gpu_model).value_or("")
                                                 : run.bindings[0].gpu_name;
  if (!model.empty()) parts.push_back(model);
  if (const auto exchange = run.parameters.find_as<std::string>("exchange");
      exchange && (run.routine("exchange") != nullptr || run.routine("wait") != nullptr)) {
    parts.push_back("exchange " + *exchange);
  }
  if (const auto transport = run.parameters.find_as<std::string>("transport"); transport && gpu)
    parts.push_back("transport " + *transport);
  if (const auto hours = node_hours(run); hours >= 0.001 && !run.is_loop())
    parts.push_back(fmt::format("{:.3g} node-hours", *hours));
  return join(parts, ", ") + (unknown.empty() ? "" : "; " + join(unknown, ", ") + " not known");
}

void add_method(Document& out, const Run& run) {
  constexpr std::size_t longest_kernel = 86;
  const RunDetails& details = run.details;
  const auto method = details.get(facts::method);
  if (!method || !run.is_timed()) return;
  Names parts{*method};
  if (const auto bytes = details.get(facts::workspace_bytes); bytes > 0) {
    parts.push_back(format_bytes(static_cast<double>(*bytes)) + " of work space");
  }
  if (const auto used = details.get(facts::tensor_cores_used))
    parts.emplace_back(*used ? "on tensor cores" : "no tensor cores");
  out.note("method", join(parts, ", "));
  for (const std::string& kernel : details.get(facts::kernels).value_or(Names())) {
    out.note("kernel", kernel.substr(kernel.starts_with("void ") ? 5 : 0, longest_kernel));
  }
  Names rates;
  const auto add_rate = [&](const RunFact<double>& rate, const std::string& unit,
                            const RunFact<double>& limit) {
    if (!details.has(rate)) return;
    rates.push_back(fmt::format("{:.4g} {}", *details.get(rate), unit));
    if (details.has(limit))
      rates.back() += fmt::format(" of a measured {:.4g}", *details.get(limit));
  };
  add_rate(facts::tflop_per_s,
           details.holds(facts::rate_is_effective) ? "TFLOP/s (effective)" : "TFLOP/s",
           facts::limit_tflop_per_s);
  add_rate(facts::gb_per_s, "GB/s", facts::limit_gb_per_s);
  if (const auto floor = details.get(facts::floor_s); floor > 0.0) {
    rates.push_back(run.wall_s < floor
                        ? "nothing is left to gain by those limits, which caches can beat"
                        : fmt::format("{:.2f}x the {} that those limits allow",
                                      *run.wall_s / *floor, format_seconds(*floor)));
  }
  out.note("rate", join(rates, "; "));
}

void add_unchecked(Document& out, const Run& run, const Analysis& analysis) {
  if (const Names& unchecked = analysis.of(run).unchecked; !unchecked.empty())
    out.note("unchecked", join(unchecked, "; "));
}

void add_remedies_tried(Document& out, const Run& run, const Analysis& analysis,
                        const Run* baseline) {
  if (is_tuned_job(run)) return add_trials(out, run, analysis);
  const std::vector<const Run*>& trials = analysis.of(run).remedies;
  if (trials.empty()) return;
  Document::Table table{.header = {"change", "time", "gain", "outcome"}, .alignment = "lrrl"};
  if (baseline != nullptr) {
    table.header.insert(table.header.end() - 1, "of baseline");
    table.alignment = "lrrrl";
  }
  for (const Run* tried : trials)
    table.rows.push_back(
        remedy_row(*tried, find_run(analysis.runs, tried->remedy.after), baseline));
  out.heading("Remedies tried, each on top of those kept before it");
  out.blocks.emplace_back(std::move(table));

  const Run* best = nullptr;
  int step = 0;
  for (const Run* tried : trials) {
    if (!tried->remedy.kept) continue;
    if (best == nullptr) out.heading("The steps that were kept");
    const Run* before = find_run(analysis.runs, tried->remedy.after);
    const double gain = before != nullptr && before->is_timed() && tried->is_timed()
                            ? *before->wall_s / *tried->wall_s
                            : 1;
    out.note(fmt::format("{}. {:.2f}x", ++step, gain), tried->remedy.text);
    best = tried;
  }
  if (best != nullptr) add_method(out, *best);
}

void add_run_notes(Document& out, const Run& run, const Analysis& analysis) {
  if (!run.program.empty())
    out.note("program", std::string(trim(run.program + " " + (run.is_loop() ? "" : run.version))));
  out.note("resources", resources_of(run));
  if (libraries_of(run)) out.note("libraries", describe_libraries(run));
  if (!run.parameters.empty()) out.note("parameters", spaced_parameters(run));
  if (!run.note.empty()) out.note("note", run.note);
  add_timing_notes(out, run);
  if (const std::string energy = energy_in_words(run); !energy.empty()) out.note("energy", energy);
  add_trace_notes(out, run);
  add_method(out, run);
  for (const std::string& remark : analysis.of(run).remarks)
    out.note("warning", "This run " + remark + ".");
  add_unchecked(out, run, analysis);
}

void add_run(Document& out, const Run& run, const Analysis& analysis, Detail detail) {
  out.heading(is_tuned_job(run) ? tuned_headline(run, analysis) : headline(run), true);
  if (run.status == Status::skipped) return;
  const Diagnosis& diagnosis = analysis.of(run);
  if (is_tuned_job(run) && detail == Detail::brief) {
    Answer answer = diagnosis.answer;
    answer.command.clear();  // It stands at the end.
    add_answer(out, answer, run, diagnosis.findings);
    return add_trials(out, run, analysis);
  }
  add_answer(out, diagnosis.answer, run, diagnosis.findings);
  add_run_notes(out, run, analysis);
  add_further_findings(out, diagnosis.findings);
  add_routines(out, run, detail);
  if (detail == Detail::full) add_kernel_launches(out, run);
  add_kernel_counters(out, run, detail);
  add_remedies_tried(out, run, analysis, nullptr);
}

Document describe_runs(const Analysis& analysis, Detail detail) {
  Document out;
  for (const Run& run : analysis.runs) {
    if (!run.is_remedy()) add_run(out, run, analysis, detail);
  }
  return out;
}

}  // namespace gpugap
