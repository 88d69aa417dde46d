#include "report/tuning_sections.hpp"

#include <fmt/format.h>

#include <utility>

#include "report/cells.hpp"
#include "report/energy_notes.hpp"
#include "results/energy.hpp"
#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"
#include "verdict/tuned.hpp"

namespace gpugap {
namespace {

std::string what_was_checked(const Run& run) {
  const Names names = run.details.get(facts::answer_names).value_or(Names());
  const Names tolerances = run.details.get(facts::answer_tolerances).value_or(Names());
  if (names.empty() || names.size() != tolerances.size())
    return "The result is unchecked, apart from the exit status. --check REGEX would check it.";
  Names parts;
  for (std::size_t at = 0; at < names.size(); ++at)
    parts.push_back(names[at] + (tolerances[at] == "0" ? "" : " (within " + tolerances[at] + ")"));
  return "Each trial must agree in " + join(parts, " and ") + ".";
}

std::string outcome_of(const Run& tried, const Run* before) {
  if (!tried.is_timed()) return name_of(tried.status);
  if (tried.remedy.kept) return "kept";
  if (tried.remedy.alters_answer && before != nullptr && beats(tried, *before)) return "not kept";
  return before != nullptr && beats(*before, tried) ? "slower" : "tie";
}

Names trial_row(const Run& tried, const Run& original, const Analysis& analysis) {
  const Run* before = find_run(analysis.runs, tried.remedy.after);
  Names row{tried.is_remedy() ? setting::in_words(tried.remedy.changes) : "as written", "-", "-",
            "-"};
  if (analysis.charges.cost(original)) row.emplace_back("-");
  if (tried.is_timed()) {
    const auto steps = static_cast<double>(tried.parameters.get(keys::steps).value_or(0));
    const double runs = steps > 0 ? 1000 / steps : 1;
    const auto figure = [&](std::optional<double> value) {
      return value ? fmt::format("{:.3g}", *value * runs) : "-";
    };
    row[1] = format_seconds(*tried.wall_s / std::max(steps, 1.0));
    row[2] = ratio_cell(*original.wall_s / *tried.wall_s);
    row[3] = figure(node_hours(tried));
    if (row.size() > 4) row[4] = figure(analysis.charges.cost(tried));
  }
  if (const auto parts = original.details.get(facts::energy_parts))
    row.push_back(tried.details.get(facts::energy_parts) == parts ? energy_cell(tried) : "-");
  row.push_back(tried.is_remedy() ? outcome_of(tried, before) : "");
  return row;
}

void add_table_of_trials(Document& out, const Run& run, const Analysis& analysis) {
  const bool has_steps = run.parameters.get(keys::steps) > 0;
  const std::string step = run.details.get(facts::step_name).value_or("step");
  Document::Table table{
      .header = {"trial", has_steps ? "per " + step : "time", "speed", "node-hours"}};
  if (analysis.charges.cost(run))
    table.header.push_back(analysis.charges.unit.empty() ? "cost" : analysis.charges.unit);
  if (run.details.has(facts::energy_parts)) table.header.emplace_back("energy");
  table.alignment = "l" + std::string(table.header.size() - 1, 'r') + "l";
  table.header.emplace_back("outcome");
  table.rows.push_back(trial_row(run, run, analysis));
  for (const Run* tried : analysis.of(run).remedies)
    table.rows.push_back(trial_row(*tried, run, analysis));
  out.heading("Trials, each on top of the best before it" +
              (has_steps ? "; costs are per 1000 " + step + "s" : ""));
  out.blocks.emplace_back(std::move(table));
}

}  // namespace

std::string tuned_headline(const Run& run, const Analysis& analysis) {
  const Run* best = best_trial(analysis.of(run));
  if (const Run* altered = altering_trial(run, analysis.of(run))) {
    const std::string otherwise = fmt::format("{:.2f}x", *run.wall_s / *altered->wall_s);
    return best == nullptr
               ? fmt::format("{} is {} as fast with a fix that may alter its result.", run.program,
                             otherwise)
               : fmt::format("{} is {:.2f}x as fast when tuned, and {} if its result may change.",
                             run.program, *run.wall_s / *best->wall_s, otherwise);
  }
  return best == nullptr
             ? fmt::format("{} takes {}, and no trial is faster.", run.program, tuned_time(run))
             : fmt::format("{} is {:.2f}x as fast when tuned.", run.program,
                           *run.wall_s / *best->wall_s);
}

void add_trials(Document& out, const Run& run, const Analysis& analysis) {
  const Diagnosis& diagnosis = analysis.of(run);
  const auto cut = run.details.get(facts::cut_to);
  out.note("timed", cut ? "Only " + *cut + ", without the start-up." : "The whole command.");
  out.note("check", what_was_checked(run));
  if (run.details.has(facts::energy_parts)) {
    out.note("energy",
             fmt::format("Of one whole trial{}, counting {}.{}", cut ? ", with its start-up" : "",
                         energy_parts_of(run), energy_caveats(run)));
  }
  for (const std::string& note : run.details.get(facts::tuning_notes).value_or(Names()))
    out.note("note", note);
  add_table_of_trials(out, run, analysis);

  bool has_failures = false;
  for (const Run* tried : diagnosis.remedies) {
    if (tried->is_timed()) continue;
    if (!std::exchange(has_failures, true)) out.heading("Trials that do not count");
    out.say(setting::in_words(tried->remedy.changes) + ": " + tried->reason, 1);
    for (const std::string& line : tried->details.get(facts::last_lines).value_or(Names()))
      out.say("| " + line, 2);
  }
  const auto add_lines = [&](const Run& whose) {
    for (const std::string& line : whose.details.get(facts::launch_lines).value_or(Names()))
      out.command("", line);
  };
  if (const Run* altered = altering_trial(run, diagnosis)) {
    out.heading("Not kept, since it may alter the result");
    out.say(change_in_words(*altered, run), 1);
    add_lines(*altered);
  }
  const Run* best = best_trial(diagnosis);
  out.heading("For your job script");
  add_lines(best == nullptr ? run : *best);
}

}  // namespace gpugap
