#include "findings/evidence/oversubscription.hpp"

#include "compare/scaling.hpp"
#include "results/statistics.hpp"
#include "support/cpus.hpp"

namespace gpugap {

std::optional<std::string> oversubscribed_cpus(const Run& run) {
  std::map<std::string, std::map<std::string, std::int64_t>> ranks_by_host_and_cpus;
  for (const Binding& binding : run.bindings) ++ranks_by_host_and_cpus[binding.host][binding.cpus];
  const std::int64_t threads = run.threads.value_or(1);
  std::optional<std::string> text;
  const auto look = [&](const std::string& host, std::int64_t ranks, std::int64_t cpus) {
    if (text || cpus == 0 || ranks * threads <= cpus) return;
    text =
        fmt::format("On {}, {} of {} {} only {}.", host, counted(ranks, "rank"),
                    counted(threads, "thread"), ranks == 1 ? "has" : "share", counted(cpus, "CPU"));
  };
  for (const auto& [host, ranks_by_cpus] : ranks_by_host_and_cpus) {
    std::set<std::int64_t> all_cpus;
    std::int64_t all_ranks = 0;
    for (const auto& [list, ranks] : ranks_by_cpus) {
      const std::set<std::int64_t> cpus = parse_cpu_list(list);
      look(host, ranks, std::ssize(cpus));
      all_cpus.insert(cpus.begin(), cpus.end());
      all_ranks += cpus.empty() ? 0 : ranks;
    }
    look(host, all_ranks, std::ssize(all_cpus));
  }
  return text;
}

const Run* fastest_other_layout(const Subject& subject, bool (*fits_hardware)(const Run&)) {
  const Run& run = subject.run;
  if (subject.all == nullptr || !run.is_specified()) return nullptr;
  const Parameters own = apart_from_launch(run);
  const Run* fastest = nullptr;
  for (const Run& other : *subject.all) {
    if (other.is_timed() && other.program == run.program && other.nodes == run.nodes &&
        other.gpus == run.gpus && (other.ranks != run.ranks || other.threads != run.threads) &&
        (fastest == nullptr || other.wall_s < fastest->wall_s) && apart_from_launch(other) == own &&
        fits_hardware(other)) {
      fastest = &other;
    }
  }
  return fastest;
}

std::optional<Symptom> weighed_against(const Run& other, const Subject& subject, Symptom symptom) {
  const double lost = subject.wall() - *other.wall_s;
  if (!beats(other, subject.run) || lost < least_layout_gain * subject.wall()) return std::nullopt;
  symptom.time_s = lost;
  symptom.evidence +=
      fmt::format(" It takes {}, and {}, with {} of {}, only {}.", format_seconds(subject.wall()),
                  other.id, counted(other.ranks.value_or(1), "rank"),
                  counted(other.threads.value_or(1), "thread"), format_seconds(*other.wall_s));
  symptom.assumption = "it were as fast as that run";
  return symptom;
}

}  // namespace gpugap
