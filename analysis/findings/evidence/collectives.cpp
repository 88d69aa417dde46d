#include "findings/evidence/collectives.hpp"

#include "findings/evidence/overhead.hpp"
#include "findings/evidence/oversubscription.hpp"
#include "findings/remarks.hpp"

namespace gpugap {
namespace {

std::string fixed_per_call(const Run& run) {
  return format_seconds(
      fixed_seconds(run) /
      static_cast<double>(run.details.get(facts::collectives_per_pass).value_or(1)));
}

/// Of several hosts, those with no other ranks than these.
Names hosts_of_only(const Run& run, const RankSet& ranks) {
  std::map<std::string, bool> is_whole;
  for (int rank = 0; rank < std::ssize(run.bindings); ++rank)
    is_whole.try_emplace(run.bindings[rank].host, true).first->second &= ranks.contains(rank);
  Names hosts;
  for (const auto& [host, whole] : is_whole) {
    if (whole) hosts.push_back(host);
  }
  return hosts;
}

std::string where_they_are(const Run& run, const RankSet& ranks) {
  constexpr std::size_t most_named = 4;
  Names places;
  for (const int rank : ranks) {
    const Binding& binding = run.bindings[rank];
    const std::string place =
        binding.host +
        (binding.gpu_uuid.empty() || ranks.size() > 1 ? "" : " (" + binding.gpu_uuid + ")");
    if (std::ranges::count(places, place) == 0) places.push_back(place);
  }
  return places.size() > most_named ? counted(std::ssize(places), "node") : join(places, ", ");
}

}  // namespace

double fixed_seconds(const Run& run) {
  return run.details.get(facts::latency_share).value_or(0) * *run.wall_s;
}

std::optional<Symptom> staged_collectives(const Subject& subject, double least_share) {
  Routines copies;
  for (const Routine& routine : subject.run.routines) {
    if (routine.kind == Kind::copy) copies.push_back(&routine);
  }
  if (subject.run.ranks == 1) return std::nullopt;
  auto symptom = overhead(subject, copies, least_share, "Staging the data through the host takes");
  if (!symptom) return symptom;
  symptom->advice = "Keep the data on the GPUs, with a CUDA-aware MPI or with NCCL.";
  if (subject.run.ranks > subject.run.gpus) symptom->advice.add("Both need a GPU for each rank.");
  symptom->symptom_of = {"gpu_oversubscribed", "load_imbalance"};
  symptom->goes_with = {"small_calls"};
  return symptom;
}

std::optional<Symptom> short_collectives(const Subject& subject, double least_share) {
  const Run& run = subject.run;
  const double fixed_s = fixed_seconds(run);
  const bool are_many = run.details.get(facts::collectives_per_pass) > 1;
  const bool loses = subject.against_cpu() && subject.is_behind();
  // Ranks that share a GPU wait for their turn in every call, however large it is.
  if (fixed_s < least_share * subject.wall() || !(are_many || loses) ||
      (subject.on_gpu() && run.ranks > run.gpus && !are_many))
    return std::nullopt;
  Symptom symptom{
      .time_s = fixed_s,
      .evidence = fmt::format("A call costs {} whatever its size, which is {} of the time.",
                              fixed_per_call(run), subject.percent(fixed_s)),
      .advice = are_many ? "Pack the pieces into one buffer, and exchange them in one call."
                         : "Send more in each call. A small value that is already on the host is "
                           "faster to send from there."};
  symptom.goes_with = {"gpu_oversubscribed"};
  if (subject.baseline != nullptr)
    symptom.lost_s = std::max(fixed_s - fixed_seconds(*subject.baseline), 0.0);
  if (loses) {
    symptom.evidence +=
        fmt::format(" From host memory it costs {}.", fixed_per_call(*subject.baseline));
  }
  return symptom;
}

std::optional<Symptom> slow_in_pairs(const Subject& subject, double least_share) {
  const Run& run = subject.run;
  const RunDetails& details = run.details;
  RankSet slow;
  for (const std::int64_t rank : details.get(facts::slow_ranks).value_or(Integers())) {
    if (rank >= 0 && rank < std::ssize(run.bindings)) slow.insert(static_cast<int>(rank));
  }
  const Seconds lost_s = details.get(facts::imbalance_s);
  // Ranks that time-slice a core or a GPU differ by chance.
  if (slow.empty() || lost_s < least_share * subject.wall() || oversubscribed_cpus(run) ||
      lost_cpu_time(run) || (subject.on_gpu() && run.ranks > run.gpus))
    return std::nullopt;
  Symptom symptom{
      .time_s = lost_s,
      .evidence = fmt::format(
          "{} on {} {} slower than the others. To exchange {} {}, {} needs {} at best, and the "
          "median rank {}.",
          name_ranks(slow), where_they_are(run, slow), slow.size() == 1 ? "is" : "are",
          format_bytes(static_cast<double>(details.get(facts::probe_bytes).value_or(0))),
          details.get(facts::slow_reach).value_or(""), slow.size() == 1 ? "it" : "the slowest",
          format_seconds(details.get(facts::slow_exchange_s).value_or(0)),
          format_seconds(details.get(facts::usual_exchange_s).value_or(0))),
      .advice =
          "Check the cores, the GPUs' links and the network with gpugap doctor, launched in the "
          "same way.",
      .assumption = "every rank were as fast as the median"};
  if (const Names hosts = hosts_of_only(run, slow); !hosts.empty()) {
    symptom.evidence += fmt::format(" That is every rank on {}.", join(hosts, ", "));
    symptom.advice.add("Meanwhile, avoid it with sbatch {}.",
                       {setting::flag("--exclude", join(hosts, ","))});
  }
  return symptom;
}

}  // namespace gpugap
