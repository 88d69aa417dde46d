#pragma once

#include <algorithm>
#include <set>

#include "results/details.hpp"

namespace gpugap::facts {

inline constexpr RunFact<double> energy_j{
    "energy_j", "J", "what the parts that are counted used, in a pass or a run"};
inline constexpr RunFact<Names> energy_parts{"energy_parts", "", "node, cpu, memory or gpu"};
inline constexpr RunFact<double> gpu_energy_j{"gpu_energy_j", "J", "the GPUs' part of it"};
inline constexpr RunFact<std::int64_t> energy_gpus{"energy_gpus", "", "how many those are"};
inline constexpr RunFact<double> mean_power_w{"mean_power_w", "W", "of all the parts together"};
inline constexpr RunFact<double> energy_window_s{"energy_window_s", "s",
                                                 "the time between the two readings"};
inline constexpr RunFact<bool> gpu_was_shared{"gpu_was_shared", "",
                                              "other processes had a GPU that is counted"};
inline constexpr RunFact<bool> node_was_shared{"node_was_shared", "",
                                               "the job had only a part of a node that is counted"};

}  // namespace gpugap::facts

namespace gpugap {

namespace energy_part {
inline constexpr const char* node = "node";  ///< With its GPUs.
inline constexpr const char* cpu = "cpu";
inline constexpr const char* memory = "memory";
inline constexpr const char* gpu = "gpu";
}  // namespace energy_part

/// NVML's and Cray's counters move only every tenth of a second.
inline constexpr double shortest_energy_window_s = 1;

/// For how long a case makes further passes to measure their energy. 0 if it makes none.
inline double energy_window_of_case(double max_seconds) {
  constexpr double ample_s = 2;
  return max_seconds < shortest_energy_window_s ? 0 : std::min(max_seconds, ample_s);
}

/// How far one counter moved.
struct EnergyReading {
  std::string host, part;
  std::string counter;  ///< A GPU's UUID, or a name that is unique on the host.
  double joules = 0;
  bool is_shared = false;
};
using EnergyReadings = std::vector<EnergyReading>;

/// A line for each. Lines that are incomplete are skipped.
std::string to_lines(const EnergyReadings& readings);
EnergyReadings energy_readings_in(std::string_view lines);

/// What was metered.
struct EnergyWindow {
  std::int64_t nodes = 1;
  std::set<std::string> gpus;
  double seconds = 0;
  double passes = 1;
};

/// Several ranks may have read one counter. A part counts only if it was read on every node or
/// GPU. Empty if none was, or the window is too short.
RunDetails energy_of(const EnergyReadings& readings, const EnergyWindow& window);

/// Replaces all that `details` says of energy by what `from` says.
void take_energy(RunDetails& details, const RunDetails& from);

}  // namespace gpugap
