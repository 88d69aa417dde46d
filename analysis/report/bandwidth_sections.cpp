#include "report/bandwidth_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/cells.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using Group = std::vector<const Run*>;

double rate(const Run& run) { return run.details.get(facts::gb_per_s).value_or(0); }

/// In the unit that the case probably used.
std::string size_text(double bytes) {
  if (std::fmod(bytes, 1e6) == 0 && std::fmod(bytes, 0x1p20) != 0)
    return fmt::format("{:.0f} MB", bytes / 1e6);
  if (std::fmod(bytes, 1e3) == 0 && std::fmod(bytes, 1024) != 0)
    return fmt::format("{:.0f} kB", bytes / 1e3);
  return format_bytes(bytes);
}

std::string beside_limit(const Run& run) {
  return rate_cell(run.details.get(facts::gb_per_s)) + " of " +
         rate_cell(run.details.get(facts::limit_gb_per_s));
}

/// All that sets a transfer apart, but for its two ends and its size.
std::string way_of(const Run& run) {
  Names parts{key_of(run, "peer") == "self" ? key_of(run, "method")
                                            : "MPI to " + key_of(run, "peer")};
  if (run.parameters.is("allocate", "every_call")) parts.emplace_back("new each time");
  if (run.parameters.is("merge", true)) parts.emplace_back("merged");
  if (run.parameters.is("numa", "gpu")) parts.emplace_back("near the GPU");
  if (run.ranks > 1) parts.push_back(counted(*run.ranks, "rank"));
  return join(parts, ", ");
}

std::string route_of(const Run& run) { return key_of(run, "from") + " to " + key_of(run, "to"); }

/// Takes the runs that fill a from-by-to table of their own out of `rest`.
void add_matrices(Document& out, Group& rest) {
  std::map<Names, Group> groups;
  for (const Run* run : rest) {
    if (!run->is_remedy()) groups[{size_in_calls(*run), way_of(*run), run->name}].push_back(run);
  }
  for (const auto& [label, group] : groups) {
    Names memories;
    std::map<std::pair<std::string, std::string>, const Run*> cells;
    for (const Run* run : group) {
      cells[{key_of(*run, "from"), key_of(*run, "to")}] = run;
      for (const char* end : {"to", "from"}) {
        if (std::ranges::count(memories, key_of(*run, end)) == 0)
          memories.push_back(key_of(*run, end));
      }
    }
    if (cells.size() < 4 || cells.size() < group.size() ||
        2 * cells.size() <= memories.size() * memories.size())
      continue;
    Document::Table table{.header = {"from \\ to"},
                          .alignment = "l" + std::string(memories.size(), 'r')};
    for (const std::string& from : memories) {
      table.header.push_back(from);
      Names& row = table.rows.emplace_back(Names{from});
      for (const std::string& to : memories)
        row.push_back(cells.contains({from, to}) ? beside_limit(*cells[{from, to}]) : "-");
    }
    out.heading(
        fmt::format("{} by {}: the steady rate and its limit, in GB/s", label[0], label[1]));
    out.blocks.emplace_back(std::move(table));
    for (const Run* run : group) std::erase(rest, run);
  }
}

void add_list(Document& out, const Group& runs) {
  if (runs.empty()) return;
  Document::Table table{.header = {"copy", "size", "way", "steady, of the limit", "one rank alone"},
                        .alignment = "lrlrr"};
  for (const Run* run : runs) {
    table.rows.push_back({(run->is_remedy() ? "  " : "") + route_of(*run), size_in_calls(*run),
                          way_of(*run), beside_limit(*run),
                          rate_cell(run->details.get(facts::alone_gb_per_s))});
  }
  if (std::ranges::all_of(table.rows, [](const Names& row) { return row.back() == "-"; })) {
    table.header.pop_back();
    table.alignment.pop_back();
    for (Names& row : table.rows) row.pop_back();
  }
  out.heading("Each copy in GB/s over all its ranks, with its remedies below it");
  out.blocks.emplace_back(std::move(table));
}

/// One row for each route that has a run, from the largest copy on one rank.
void add_stages(Document& out, const Group& runs) {
  std::map<Names, const Run*> chosen;
  const auto merit = [](const Run* run) {
    return std::pair(run->ranks == 1, run->parameters.find_as<std::int64_t>("bytes"));
  };
  for (const Run* run : runs) {
    // Within the host, one kind of memory is read as fast as another.
    const auto is_like_heap = [&](const Run* other) {
      return other->parameters.is("from", "heap") && key_of(*other, "to") == key_of(*run, "to") &&
             way_of(*other) == way_of(*run) && !other->parameters.is("to", "device");
    };
    const bool from_host = !run->parameters.is("from", "device");
    if (run->is_remedy() ||
        (from_host && !is_like_heap(run) && std::ranges::any_of(runs, is_like_heap)))
      continue;
    const Run*& best =
        chosen[{route_of(*run),
                key_of(*run, "peer") == "self" ? key_of(*run, "method") : key_of(*run, "peer")}];
    if (best == nullptr || merit(run) > merit(best)) best = run;
  }
  Document::Table fits{
      .header = {"copy", "way", "latency", "GB/s", "first copy of", "takes", "GB/s"},
      .alignment = "llrrrrr"};
  std::map<Names, Names> stages;
  for (const auto& [label, run] : chosen) {
    const std::string size = size_text(run->details.get(facts::call_bytes).value_or(0));
    fits.rows.push_back({label[0], label[1], cell(run->details.get(facts::latency_s)),
                         rate_cell(run->details.get(facts::bandwidth_gb_per_s)), size,
                         cell(run->details.get(facts::first_copy_s)),
                         rate_cell(run->details.get(facts::first_copy_gb_per_s))});
    stages.emplace(Names{key_of(*run, "to"), size},
                   Names{key_of(*run, "to"), size, cell(run->details.get(facts::allocate_s)),
                         cell(run->details.get(facts::first_touch_s)),
                         cell(run->details.get(facts::register_s))});
  }
  out.heading("The fitted latency and bandwidth, and the first copy into a new destination");
  out.blocks.emplace_back(std::move(fits));
  Document::Table costs{.header = {"memory", "size", "allocation", "first touch", "registration"},
                        .alignment = "lrrrr"};
  for (const auto& [label, row] : stages) costs.rows.push_back(row);
  out.heading("The cost of a freshly allocated destination");
  out.blocks.emplace_back(std::move(costs));
}

void add_fastest_way(Document& out, const Group& runs) {
  std::map<std::string, Group> by_size;
  for (const Run* run : runs) {
    const bool ordinary =
        !run->parameters.is("to", "pinned") && !run->parameters.is("to", "device");
    if (run->parameters.is("from", "device") && ordinary && run->ranks == 1)
      by_size[size_in_calls(*run)].push_back(run);
  }
  if (by_size.size() != 1 || by_size.begin()->second.size() < 2) return;
  const Run& best = **std::ranges::max_element(by_size.begin()->second, {},
                                               [](const Run* run) { return rate(*run); });
  out.note("fastest", fmt::format("From the device into ordinary memory: {} by {}, at {} GB/s.",
                                  route_of(best), way_of(best), beside_limit(best)));
}

void add_transfers(Document& out, const Group& runs) {
  out.heading("Transfers", true);
  add_fastest_way(out, runs);
  std::set<std::string> limits;
  for (const Run* run : runs) {
    const auto limit = run->details.get(facts::limit);
    const int on_device = (run->parameters.is("from", "device") ? 1 : 0) +
                          (run->parameters.is("to", "device") ? 1 : 0);
    const std::array where{"Within the host", "To or from the device", "Within or between devices"};
    if (limit) limits.insert(fmt::format("{}: {}.", where.at(on_device), *limit));
  }
  if (!limits.empty()) out.note("limits", join({limits.begin(), limits.end()}, " "));
  Group rest = runs;
  add_matrices(out, rest);
  add_list(out, rest);
  add_stages(out, runs);
}

void add_streams(Document& out, const Group& runs) {
  Names steps;
  for (const Routine& routine : runs[0]->routines) {
    if (routine.details.has(facts::routine::gb_per_s)) steps.push_back(routine.name);
  }
  Document::Table table{.header = steps, .alignment = "l" + std::string(steps.size() + 2, 'r')};
  table.header.insert(table.header.begin(), "run");
  table.header.insert(table.header.end(), {"a pass", "limit"});
  for (const Run* run : runs) {
    Names& row = table.rows.emplace_back(Names{run->id});
    for (const std::string& step : steps)
      row.push_back(run->routine(step) == nullptr
                        ? "-"
                        : rate_cell(run->routine(step)->details.get(facts::routine::gb_per_s)));
    row.insert(row.end(), {rate_cell(run->details.get(facts::gb_per_s)),
                           rate_cell(run->details.get(facts::limit_gb_per_s))});
  }
  out.heading("Memory bandwidth in GB/s; arrays that fit in cache can exceed the limit", true);
  out.blocks.emplace_back(std::move(table));
}

}  // namespace

std::string key_of(const Run& run, const char* key) {
  const auto found = run.parameters.find(key);
  return found == run.parameters.end() ? "" : to_label(found->second);
}

std::string size_in_calls(const Run& run) {
  const std::string each =
      size_text(static_cast<double>(run.parameters.find_as<std::int64_t>("bytes").value_or(0)));
  return key_of(run, "count") == "1" ? each : key_of(run, "count") + " x " + each;
}

void add_bandwidths(Document& out, const Runs& runs) {
  std::map<std::string, Group> by_program;
  for (const Run& run : runs) {
    if (run.is_specified() && run.is_timed()) by_program[run.program].push_back(&run);
  }
  if (by_program.contains("transfer")) add_transfers(out, by_program["transfer"]);
  if (by_program.contains("stream")) add_streams(out, by_program["stream"]);
}

}  // namespace gpugap
