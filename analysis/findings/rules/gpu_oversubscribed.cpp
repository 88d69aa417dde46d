#include <algorithm>

#include "findings/evidence/collectives.hpp"
#include "findings/evidence/overhead.hpp"
#include "findings/evidence/oversubscription.hpp"

namespace gpugap::gpu_oversubscribed {
namespace {

using setting::Layout;

constexpr CountLimit harmless_ranks{
    2, Unit::count,
    "up to this many ranks per GPU are accepted, unless a run with one rank per GPU is faster"};
constexpr CountLimit most_gpus_in_a_node{
    8, Unit::count,
    "a program's own oversubscription warning counts only with more ranks per node than this"};
constexpr Limit gpu_steps_share{0.2, Unit::share,
                                "minimum share of the run in routines on the GPU"};
constexpr Limit turns_share{0.6, Unit::share,
                            "minimum share of the run in the log timers, or the collective "
                            "latency, that include waiting for the shared GPU"};

Advice one_rank_per_gpu() {
  return {"Run one rank per GPU.", {setting::launch(Layout::ranks_per_gpu, std::int64_t{1})}};
}

/// A program's own warning is not enough: it is also printed when each rank is shown only its own
/// GPU.
std::optional<std::string> sign_of_sharing(const Run& run) {
  if (!run.ranks || !run.nodes) return std::nullopt;
  if (run.gpus > 0 && *run.ranks > harmless_ranks * *run.gpus) {
    return fmt::format("{} ranks share {}, judging by the number of GPUs that each rank sees.",
                       *run.ranks, counted(*run.gpus, "GPU"));
  }
  if (!run.gpus && run.details.has(facts::warned_of_gpu_sharing) &&
      *run.ranks > most_gpus_in_a_node * *run.nodes) {
    return fmt::format(
        "The log warns of GPU oversubscription, and has {} ranks on {}. It is inferred that they "
        "share GPUs, since nodes have {} at most.",
        *run.ranks, counted(*run.nodes, "node"), most_gpus_in_a_node.value);
  }
  return std::nullopt;
}

std::optional<Symptom> inferred_sharing(const Subject& subject) {
  const auto sign = sign_of_sharing(subject.run);
  const Routines ported = subject.top_steps_on(Place::device);
  const double seconds = subject.seconds(ported);
  if (!sign || seconds < gpu_steps_share * subject.wall()) return std::nullopt;
  Symptom symptom{
      .routine = *std::ranges::max_element(ported, {}, &Routine::seconds),
      .evidence = fmt::format(
          "{} Steps on the GPU take {}, {} of the run. The log does not say whether MPS was on.",
          *sign, format_seconds(seconds), subject.percent(seconds)),
      .advice = one_rank_per_gpu()};
  if (subject.baseline == nullptr) return symptom;

  double lost = 0;
  for (const Routine* step : ported) lost += subject.loss(*step).value_or(0);
  if (!subject.matters(lost)) return std::nullopt;
  symptom.time_s = seconds;
  symptom.lost_s = lost;
  symptom.best_case_s = subject.wall() - lost;
  symptom.assumption = "those steps were as fast as in the baseline";
  return symptom;
}

/// A program that is made for one rank on a GPU, and says that it has more, needs no rows to show
/// it.
std::optional<Symptom> warned_sharing(const Subject& subject, std::int64_t sharing) {
  if (!subject.run.details.holds(facts::warned_of_gpu_sharing)) return std::nullopt;
  Symptom symptom{.evidence = fmt::format("The log warns that {} ranks share a GPU.", sharing),
                  .advice = one_rank_per_gpu()};
  if (subject.is_behind() && subject.baseline->gpus == subject.run.gpus &&
      subject.baseline->ranks <= subject.baseline->gpus)
    symptom.time_s = subject.wall() - *subject.baseline->wall_s;
  return symptom;
}

/// A few ranks on a GPU are often the fastest way, so their number alone proves nothing.
std::optional<Symptom> reported_sharing(const Subject& subject) {
  const Run& run = subject.run;
  const std::int64_t sharing = *run.details.get(facts::ranks_per_gpu);
  const bool is_needless = run.details.holds(facts::needs_no_host_ranks);
  if (sharing <= (is_needless ? 1 : harmless_ranks.value)) return std::nullopt;
  const Routines rows = subject.marked(facts::routine::waits_for_turns);
  const double seconds = subject.seconds(rows);
  if (seconds < turns_share * subject.wall()) return warned_sharing(subject, sharing);
  return Symptom{.routine = rows.front(),
                 .time_s = seconds,
                 .lost_s = subject.loss_in(rows),
                 .evidence = fmt::format(
                     "The log puts {} ranks on a GPU{}. The timers in which they wait for it, and "
                     "for each other, take {} of the run, the GPU's own work included: {}.",
                     sharing, is_needless ? " that does the whole step" : "",
                     subject.percent(seconds), list_of(subject, rows)),
                 .advice = one_rank_per_gpu()};
}

/// The exchange is a finding of its own, with other remedies.
void leave_out_the_exchange(const Subject& subject, Symptom& symptom) {
  constexpr double worth_naming = 0.05;
  const double exchange_s = subject.seconds(subject.of_kind(Kind::exchange));
  if (exchange_s < worth_naming * subject.wall()) return;
  symptom.evidence +=
      fmt::format(" Its exchange takes {}, which is not counted here.", format_seconds(exchange_s));
  symptom.best_case_s = subject.wall() - *symptom.time_s;
  symptom.time_s =
      symptom.time_s > exchange_s ? Seconds(*symptom.time_s - exchange_s) : std::nullopt;
}

/// A rank's turn shows as waiting beyond its own work, or lengthens its kernels if they are long.
std::optional<Symptom> waiting_for_turns(const Subject& subject, Symptom symptom) {
  const Run& run = subject.run;
  Routines steps = subject.top_steps_on(Place::device);
  std::erase_if(steps, [](const Routine* step) { return step->kind == Kind::setup; });
  const double seconds = std::min(subject.seconds(steps), subject.wall());
  const double busy_s = *run.details.get(facts::gpu_busy_s);
  // Ranks cannot all keep one GPU busy at once, so the excess is others' work inside this one's.
  const double own_s = std::min(busy_s, subject.working_s() * static_cast<double>(*run.gpus) /
                                            static_cast<double>(*run.ranks));
  if (!subject.is_much(seconds - own_s, gpu_steps_share)) return std::nullopt;
  symptom.evidence += fmt::format(
      " This rank spends {} in CUDA's calls, for at most {} of its own work on the GPU.",
      format_seconds(seconds), format_seconds(own_s));
  symptom.time_s = seconds - own_s;
  symptom.lost_s = std::min(subject.loss_in(steps), seconds - own_s);
  return symptom;
}

/// A collective needs a turn of every rank, however small it is.
std::optional<Symptom> turns_in_each_call(const Subject& subject, Symptom symptom) {
  symptom.time_s = fixed_seconds(subject.run);
  if (symptom.time_s < turns_share * subject.wall()) return std::nullopt;
  symptom.evidence +=
      fmt::format(" The fixed cost per call is {} of the time, and includes waiting for the GPU.",
                  subject.percent(*symptom.time_s));
  return symptom;
}

std::optional<Symptom> observed_sharing(const Subject& subject) {
  const Run& run = subject.run;
  if (!(run.gpus > 0) || run.ranks <= run.gpus) return std::nullopt;
  const auto mps = run.details.get(facts::mps);
  Symptom symptom{.evidence = fmt::format(
                      "{} ranks share {}{}.", *run.ranks, counted(*run.gpus, "GPU"),
                      !mps ? "" : (*mps ? ", under MPS" : " without MPS, so they time-slice it")),
                  .advice = one_rank_per_gpu()};
  if (run.details.has(facts::collectives_per_pass))
    return mps == true ? std::nullopt : turns_in_each_call(subject, symptom);
  if (mps != true) symptom.advice.add("If work on the host needs more ranks, start NVIDIA MPS.");
  if (const Run* better = fastest_other_layout(
          subject, [](const Run& other) { return other.ranks <= other.gpus; })) {
    auto weighed = weighed_against(*better, subject, symptom);
    if (weighed) leave_out_the_exchange(subject, *weighed);
    return weighed;
  }

  const double seconds = subject.seconds(subject.top_steps_on(Place::device));
  if (mps == true || *run.ranks <= harmless_ranks * *run.gpus) return std::nullopt;
  if (run.details.has(facts::gpu_busy_s)) return waiting_for_turns(subject, symptom);
  if (seconds < gpu_steps_share * subject.wall()) return std::nullopt;
  symptom.evidence += fmt::format(
      " Steps on the GPU take {} of the run. No run with one rank per GPU shows what that costs.",
      subject.percent(seconds));
  return symptom;
}

std::optional<Symptom> look(const Subject& subject) {
  if (!subject.on_gpu()) return std::nullopt;
  if (subject.run.coverage.sees_bindings) return observed_sharing(subject);
  return subject.run.details.has(facts::ranks_per_gpu) ? reported_sharing(subject)
                                                       : inferred_sharing(subject);
}

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const std::string sharing = node.gpu_sharing();
  if (sharing.empty() || node.gpus_idle() == 0) return {};
  return {{.evidence = fmt::format("{}, while no rank uses {} of the node's {}.", sharing,
                                   node.gpus_idle(), node.gpus_present()),
           .advice = {"Do not set one CUDA_VISIBLE_DEVICES for all ranks: use srun {}. If the "
                      "other GPUs are not this job's, ask for them." +
                          binding_caveat(),
                      {setting::flag("--gpus-per-task", std::int64_t{1})}}}};
}

}  // namespace

Rule rule() {
  return {.id = "gpu_oversubscribed",
          .title = "Too many ranks share a GPU",
          .meaning =
              "Several ranks submit work to the same GPU. Without NVIDIA MPS they time-slice it, "
              "and each rank waits for the others' kernels.",
          .remedy = "Run one rank per GPU, or start NVIDIA MPS.",
          .detection =
              "The GPU bindings show the sharing; or a log states it, and the timers that include "
              "the waiting take most of the run; or it is inferred from the program's GPU count, "
              "and must then also cause a loss against the baseline, if there is one. gpugap "
              "doctor reports it when ranks share one GPU while another is idle.",
          .thresholds = {harmless_ranks, most_gpus_in_a_node, gpu_steps_share, turns_share,
                         least_layout_gain, matters_if_behind, matters_otherwise},
          .look = look,
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_oversubscribed
