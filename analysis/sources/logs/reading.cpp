#include "sources/logs/reading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/log_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

constexpr std::int64_t largest_count = 1 << 30;
constexpr std::size_t longest_name = 64;

bool is_figure(std::string_view word) {
  Scanner scanner(word);
  return (scanner.number() || (word.size() > 1 && scanner.take_overflow())) && scanner.at_end();
}

}  // namespace

void append_run(Runs& runs, Run run) {
  if (runs.size() >= max_runs_per_log) {
    throw FormatError(fmt::format("more than the limit of {} runs in one log", max_runs_per_log));
  }
  runs.push_back(std::move(run));
}

Routine& routine_named(Run& run, std::string_view name) {
  name = name.substr(0, longest_name);
  const auto same = std::ranges::find(run.routines, name, &Routine::name);
  if (same != run.routines.end()) return *same;
  if (run.routines.size() >= max_routines_per_run) {
    throw FormatError(
        fmt::format("more than the limit of {} timers in one run", max_routines_per_run));
  }
  return run.routines.emplace_back(Routine{.name = std::string(name)});
}

void refuse_decimal_comma(std::string_view line) {
  for (auto at = line.find(',', 1); at < line.size() - 1; at = line.find(',', at + 1)) {
    if (is_digit(line[at - 1]) && is_digit(line[at + 1])) {
      throw FormatError(
          "these times have a comma in them, and are not as the program printed them: " +
          collapse_spaces(line.substr(0, 120)));
    }
  }
}

Row::Row(std::string_view line) {
  for (Scanner scanner(line); !scanner.at_end();) {
    const std::string_view word = scanner.word();
    if (is_figure(word)) {
      figures.push_back(word);
    } else if (figures.empty()) {
      name.append(name.empty() ? "" : " ").append(word);
    } else {
      break;
    }
  }
}

std::optional<double> Row::number(std::size_t at) const {
  return at < figures.size() ? Scanner(figures[at]).number() : std::nullopt;
}

Count Row::integer(std::size_t at) const {
  return at < figures.size() ? parse_integer(figures[at]) : std::nullopt;
}

void apply_traits(Run& run, std::span<const Trait> traits) {
  for (Routine& routine : run.routines) {
    const auto trait =
        std::ranges::find_if(traits, [&](const Trait& each) { return each.matches(routine.name); });
    if (trait == traits.end()) continue;
    routine.kind = trait->kind;
    if (run.device == Device::gpu) routine.place = trait->place;
  }
}

void mark_movable(Routine& routine) {
  routine.place = Place::host;
  routine.details.set(facts::routine::movable, true);
}

void describe_work(Run& run, Names work, Names identifying, Names noted) {
  std::erase_if(work, [&](const std::string& key) { return !run.parameters.contains(key); });
  run.work_keys = std::move(work);
  run.details.set(facts::identifying_keys, std::move(identifying));
  run.details.set(facts::noted_keys, std::move(noted));
}

void count_cores(Run& run) {
  for (Count* count : {&run.ranks, &run.threads, &run.nodes, &run.cores, &run.gpus}) {
    if (*count < 1 || *count > largest_count) count->reset();
  }
  if (run.ranks && run.threads) run.cores = *run.ranks * *run.threads;
  if (run.ranks == 1) run.nodes = 1;
  if (run.device == Device::cpu && !run.details.has(facts::device_not_shown)) run.gpus = 0;
}

void count_gpus(Run& run, Count visible) {
  if (run.device != Device::gpu || !run.ranks) return;
  if (run.ranks == run.nodes || run.ranks <= visible) {
    run.gpus = run.ranks;
  } else if (visible > 1 && visible < largest_count && run.nodes) {
    run.gpus = std::min(*run.ranks, *visible * *run.nodes);
  }
}

void note_imbalance(Run& run, const std::string& routine, double mean_s, double slowest_s) {
  if (slowest_s - mean_s <= run.details.get(facts::imbalance_s).value_or(0)) return;
  run.details.set(facts::imbalance_s, slowest_s - mean_s);
  run.details.set(facts::imbalance_in, routine);
}

void store_iteration(std::vector<double>& times, Seconds seconds) {
  if (seconds && times.size() < max_stored_iterations) times.push_back(*seconds);
}

void mark_incomplete(Run& run) {
  run.status = Status::incomplete;
  run.reason = run.wall_s ? "its table of times is cut short"
                          : "it ends before the total: the job was killed, or the log is cut short";
}

void add_caveat(Run& run, std::string caveat) {
  run.details.append(facts::caveats, std::move(caveat));
}

std::string formula_of(const std::map<std::string, std::int64_t>& atoms_of_species) {
  Names parts;
  for (const auto& [species, count] : atoms_of_species) {
    const bool ends_in_digit = species.find_last_of("0123456789") + 1 == species.size();
    parts.push_back(fmt::format("{}{}{}", species, ends_in_digit ? ":" : "", count));
  }
  return join(parts, " ");
}

}  // namespace gpugap
