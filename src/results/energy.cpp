#include "results/energy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/text.hpp"

namespace gpugap {
namespace {

/// Of the ranks that read one counter, the first to start and last to end saw most. Later ones may
/// have taken the earlier ranks for other users.
EnergyReadings each_counter_once(const EnergyReadings& readings) {
  std::map<std::pair<std::string, std::string>, EnergyReading> by_counter;
  for (const EnergyReading& each : readings) {
    const std::string& host = each.part == energy_part::gpu ? each.part : each.host;
    EnergyReading& kept = by_counter.try_emplace({host, each.counter}, each).first->second;
    kept.joules = std::max(kept.joules, each.joules);
    kept.is_shared = kept.is_shared && each.is_shared;
  }
  EnergyReadings merged;
  for (const auto& [name, reading] : by_counter) merged.push_back(reading);
  return merged;
}

struct PartTotal {
  std::set<std::string> places;  ///< Hosts, or GPUs.
  double joules = 0;
  bool is_shared = false;
};

}  // namespace

std::string to_lines(const EnergyReadings& readings) {
  std::string lines;
  for (const auto& [host, part, counter, joules, is_shared] : readings)
    lines += fmt::format("{}\t{}\t{}\t{}\t{}\n", host, part, counter, joules, is_shared);
  return lines;
}

EnergyReadings energy_readings_in(std::string_view lines) {
  EnergyReadings readings;
  for (const std::string_view line : split(lines, '\n')) {
    const auto fields = split(line, '\t');
    const double joules = fields.size() == 5 ? parse_number(fields[3]).value_or(0) : 0;
    if (!(joules > 0) || !std::isfinite(joules)) continue;
    readings.push_back({std::string(fields[0]), std::string(fields[1]), std::string(fields[2]),
                        joules, fields[4] == "true"});
  }
  return readings;
}

RunDetails energy_of(const EnergyReadings& readings, const EnergyWindow& window) {
  if (window.seconds < shortest_energy_window_s) return {};
  std::map<std::string, PartTotal> totals;
  for (const EnergyReading& each : each_counter_once(readings)) {
    const bool is_gpu = each.part == energy_part::gpu;
    if (is_gpu && !window.gpus.contains(each.counter)) continue;
    PartTotal& total = totals[each.part];
    total.places.insert(is_gpu ? each.counter : each.host);
    total.joules += each.joules;
    total.is_shared = total.is_shared || each.is_shared;
  }
  std::erase_if(totals, [&](const auto& entry) {
    const auto& [part, total] = entry;
    return std::ssize(total.places) !=
           (part == energy_part::gpu ? std::ssize(window.gpus) : window.nodes);
  });

  RunDetails details;
  double joules = 0;
  for (const auto& [part, total] : totals) {
    const bool is_gpu = part == energy_part::gpu;
    if (total.is_shared) details.set(is_gpu ? facts::gpu_was_shared : facts::node_was_shared, true);
    if (is_gpu) {
      details.set(facts::gpu_energy_j, total.joules / window.passes);
      details.set(facts::energy_gpus, std::ssize(window.gpus));
    }
    if (totals.contains(energy_part::node) && part != energy_part::node) continue;
    details.append(facts::energy_parts, part);
    joules += total.joules;
  }
  if (totals.empty()) return {};
  details.add({{facts::energy_j, joules / window.passes},
               {facts::mean_power_w, joules / window.seconds},
               {facts::energy_window_s, window.seconds}});
  return details;
}

void take_energy(RunDetails& details, const RunDetails& from) {
  const auto take = [&](const auto&... fact) {
    (details.erase(fact), ...);
    (details.set(fact, from.get(fact)), ...);
  };
  using namespace facts;
  take(energy_j, energy_parts, gpu_energy_j, energy_gpus, mean_power_w, energy_window_s,
       gpu_was_shared, node_was_shared);
}

}  // namespace gpugap
