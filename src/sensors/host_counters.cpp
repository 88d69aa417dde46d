#include "sensors/host_counters.hpp"

#include <fstream>

#include "results/energy.hpp"

namespace gpugap {
namespace {

template <class T>
std::optional<T> first_word_of(const std::filesystem::path& file) {
  T word{};
  return std::ifstream(file) >> word ? std::optional(word) : std::nullopt;
}

}  // namespace

std::optional<double> HostCounter::read() const { return first_word_of<double>(file); }

std::vector<HostCounter> find_host_counters(const std::filesystem::path& root) {
  const HostCounter cray{root / "sys/cray/pm_counters/energy", energy_part::node};
  if (cray.read()) return {cray};

  std::vector<HostCounter> counters;
  std::error_code ignored;
  for (const auto& zone :
       std::filesystem::directory_iterator(root / "sys/class/powercap", ignored)) {
    // AMD's have this name too. Those named intel-rapl-mmio repeat them.
    if (!zone.path().filename().string().starts_with("intel-rapl:")) continue;
    // A package includes its "core" and "uncore", and "psys" includes the packages.
    const std::string name = first_word_of<std::string>(zone.path() / "name").value_or("");
    if (!name.starts_with("package") && name != "dram") continue;
    counters.push_back({zone.path() / "energy_uj",
                        name == "dram" ? energy_part::memory : energy_part::cpu, 1e-6,
                        first_word_of<double>(zone.path() / "max_energy_range_uj").value_or(0)});
  }
  // One readable socket of two would be mistaken for the total.
  for (const std::string part : {energy_part::cpu, energy_part::memory}) {
    if (std::ranges::any_of(counters,
                            [&](auto& each) { return each.part == part && !each.read(); }))
      std::erase_if(counters, [&](auto& each) { return each.part == part; });
  }
  return counters;
}

}  // namespace gpugap
