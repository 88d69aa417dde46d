#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/cells.hpp"
#include "report/sections.hpp"
#include "results/facts.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

constexpr double million = 1e6;

std::string figure(const Run& run, std::optional<double> value) {
  if (!value) return "-";
  const double shown = *value * (run.is_loop() ? million : 1);
  return shown >= 100 ? fmt::format("{:.0f}", shown) : fmt::format("{:.3g}", shown);
}

bool has_rates(const Charges& charges) { return charges.cpu || charges.gpu; }

void add_cost_columns(Document::Table& table, const Charges& charges) {
  table.header.emplace_back("node-hours");
  if (has_rates(charges)) table.header.push_back(charges.unit.empty() ? "cost" : charges.unit);
  table.alignment.resize(table.header.size(), 'r');
}

void add_cost_cells(Names& row, const Run& run, const Charges& charges) {
  row.push_back(figure(run, node_hours(run)));
  if (has_rates(charges)) row.push_back(figure(run, charges.cost(run)));
}

void explain_cost(Document& out, const std::vector<const Run*>& runs, const Charges& charges) {
  std::string text = "Node-hours count every node that a run used as a whole one.";
  if (std::ranges::any_of(runs, &Run::is_loop))
    text += " For a case they are per million passes, without the set-up.";
  if (has_rates(charges)) text += " A CPU run is charged as on CPU nodes, wherever it ran.";
  out.say(text, 1);
}

std::string amount(const Scaling& series, std::int64_t count) {
  const bool gpus = series.unit == ScalingUnit::gpus;
  return counted(count, series.unit == ScalingUnit::nodes ? "node" : (gpus ? "GPU" : "core"));
}

/// The sizes of a weak series, or the length of logs.
Names keys_that_grow(const Scaling& series) {
  const Run& first = *series.points[0].run;
  Names keys = first.is_specified() ? first.work_keys : Names{gpugap::keys::steps.name};
  std::erase_if(keys, [&](const std::string& key) {
    return std::ranges::all_of(series.points, [&](const Scaling::Point& point) {
      return point.run->parameters.only({key}) == first.parameters.only({key});
    });
  });
  return keys;
}

void add_series(Document& out, const Scaling& series, const Charges& charges) {
  const Run& first = *series.points[0].run;
  const bool gpu = first.device == Device::gpu;
  Document::Table table{
      .header = {"nodes", gpu ? "GPUs" : "cores", "ranks", "time", "speed-up", "efficiency"}};
  add_cost_columns(table, charges);
  const auto add_text_column = [&](const char* name) {
    table.header.emplace_back(name);
    table.alignment += 'l';
  };
  if (gpu) add_text_column("against the CPU");
  const Names grown = keys_that_grow(series);
  if (!grown.empty()) add_text_column("work");
  for (const Scaling::Point& point : series.points) {
    const Run& run = *point.run;
    Names row{cell(run.nodes),
              cell(gpu ? run.gpus : run.cores),
              cell(run.ranks),
              cell(run.wall_s),
              fmt::format("{:.2f}x", point.speedup),
              fmt::format("{:.0f}%", 100 * point.efficiency)};
    add_cost_cells(row, run, charges);
    if (gpu) row.push_back(point.ratio ? outcome_cell(point.outcome, point.ratio) : "-");
    if (!grown.empty()) row.push_back(run.parameters.only(grown).label());
    table.rows.push_back(std::move(row));
  }
  out.heading(fmt::format("{}, {} scaling", series.label(), name_of(series.kind)));
  out.blocks.emplace_back(std::move(table));
}

}  // namespace

std::string sentence(const Scaling& series) {
  const Scaling::Point& first = series.points.front();
  const Scaling::Point& last = series.points.back();
  std::string text = fmt::format("{} has a {}-scaling efficiency of {:.0f}% from {} to {}.",
                                 series.label(), name_of(series.kind), 100 * last.efficiency,
                                 first.count, amount(series, last.count));
  std::set<std::int64_t> compared;
  for (const Scaling::Point& point : series.points) {
    if (point.cpu != nullptr) compared.insert(*point.run->nodes);
  }
  if (series.stops_winning_nodes) {
    text += fmt::format(" It beats the CPU on {}, and stops winning at {}.",
                        counted(*series.last_won_nodes, "node"),
                        counted(*series.stops_winning_nodes, "node"));
  } else if (compared.size() > 1 && series.last_won_nodes) {
    text += fmt::format(" It beats the CPU on {}, the most that were compared.",
                        counted(*series.last_won_nodes, "node"));
  } else if (compared.size() > 1) {
    text += " It does not beat the CPU on any number of nodes.";
  }
  return text;
}

void add_scaling(Document& out, const Analysis& analysis) {
  if (analysis.scaling.empty()) return;
  out.heading("Scaling", true);
  std::vector<const Run*> firsts;
  for (const Scaling& series : analysis.scaling) {
    out.say(sentence(series), 1);
    firsts.push_back(series.points[0].run);
  }
  explain_cost(out, firsts, analysis.charges);
  for (const Scaling& series : analysis.scaling) add_series(out, series, analysis.charges);
}

void add_costs(Document& out, const Analysis& analysis) {
  std::vector<const Run*> runs;
  for (const Run& run : analysis.runs) {
    if (node_hours(run) && !run.is_remedy() && !is_tuned(run) &&
        !in_a_series(analysis.scaling, run))
      runs.push_back(&run);
  }
  // On one node each, and with no charges, the times say it all. So does a log's own verdict.
  const auto spans_nodes = [](const Run* run) { return run->is_loop() && run->nodes > 1; };
  if (runs.empty() || (!has_rates(analysis.charges) && std::ranges::none_of(runs, spans_nodes)))
    return;
  Document::Table table{.header = {"run", "nodes", "time"}, .alignment = "l"};
  add_cost_columns(table, analysis.charges);
  for (const Run* run : runs) {
    table.rows.push_back({run->id, cell(run->nodes), cell(run->wall_s)});
    add_cost_cells(table.rows.back(), *run, analysis.charges);
  }
  out.heading("Cost", true);
  explain_cost(out, runs, analysis.charges);
  out.blocks.emplace_back(std::move(table));
}

}  // namespace gpugap
