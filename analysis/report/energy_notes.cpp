#include "report/energy_notes.hpp"

#include <fmt/format.h>

#include <array>

#include "report/cells.hpp"
#include "results/energy.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::string format_joules(double joules) {
  constexpr std::array units{"uJ", "mJ", "J", "kJ", "MJ", "GJ"};
  std::size_t unit = 0;
  double amount = 1e6 * joules;
  while (amount >= 999.5 && unit + 1 < units.size()) {
    amount /= 1000;
    ++unit;
  }
  return fmt::format("{:.3g} {}", amount, units.at(unit));
}

std::string amount_of(const Run& run) {
  const char* span = run.is_loop() ? " a pass" : "";
  if (run.details.has(facts::cut_to)) span = " with the start-up";
  return fmt::format("{}{} at {:.0f} W, counting {}", energy_cell(run), span,
                     run.details.get(facts::mean_power_w).value_or(0), energy_parts_of(run));
}

}  // namespace

std::string energy_cell(const Run& run) {
  const auto joules = run.details.get(facts::energy_j);
  return joules && run.is_timed() ? format_joules(*joules) : "-";
}

std::string energy_parts_of(const Run& run) {
  const Names parts = run.details.get(facts::energy_parts).value_or(Names());
  const auto has = [&](const char* part) { return std::ranges::count(parts, part) > 0; };
  if (has(energy_part::node)) return run.nodes > 1 ? "the whole nodes" : "the whole node";
  Names words;
  if (has(energy_part::gpu))
    words.push_back(counted(run.details.get(facts::energy_gpus).value_or(1), "GPU"));
  if (has(energy_part::cpu)) words.emplace_back("all CPU sockets");
  if (has(energy_part::memory)) words.emplace_back("the host's memory");
  if (parts == Names{energy_part::gpu}) return words[0] + " and not the host";
  const bool lacks_gpu = run.device == Device::gpu && !has(energy_part::gpu);
  return join(words, " and ") + (lacks_gpu ? ", and no GPU" : "");
}

std::string energy_caveats(const Run& run) {
  std::string text;
  if (run.details.holds(facts::gpu_was_shared))
    text += fmt::format(" {} shared a GPU with other processes, whose energy is included.", run.id);
  if (run.details.holds(facts::node_was_shared))
    text += fmt::format(" {} had only a part of a node, and the rest of it is included.", run.id);
  return text;
}

std::string energy_in_words(const Run& run) {
  if (!run.details.has(facts::energy_j) || !run.is_timed()) return "";
  return amount_of(run) + "." + energy_caveats(run);
}

std::string energy_in_words(const Verdict& verdict) {
  Names amounts;
  std::string caveats;
  for (const Run* run : {verdict.candidate, verdict.baseline}) {
    if (!run->details.has(facts::energy_j)) continue;
    amounts.push_back(fmt::format("{} uses {}.", run->id, amount_of(*run)));
    caveats += energy_caveats(*run);
  }
  if (amounts.empty()) return "";
  if (!verdict.energy_ratio)
    return fmt::format("{} Not compared: {}.{}", join(amounts, " "), verdict.why_no_energy_ratio,
                       caveats);
  return fmt::format("{} the baseline's. {}{}", ratio_cell(*verdict.energy_ratio),
                     join(amounts, " "), caveats);
}

}  // namespace gpugap
