#include <algorithm>

#include "findings/evidence/overhead.hpp"
#include "findings/evidence/short_timers.hpp"

namespace gpugap::small_calls {
namespace {

constexpr Limit short_library_call_s{20e-6, Unit::seconds,
                                     "the longest GPU time of a short library call"};
constexpr Limit latency_share{0.5, Unit::share,
                              "the least share of a copy that is its fitted latency"};
constexpr Limit latencies_share{0.3, Unit::share, "the least share of a pass in those latencies"};
constexpr Limit short_step_s{
    1e-3, Unit::seconds,
    "the longest short step of a simulation; tens of launches and waits are much of it"};
constexpr Limit far_too_few{0.2, Unit::share,
                            "a run with longer steps must lose to the CPU, and have under this "
                            "share of the atoms that fill a GPU"};

std::optional<Symptom> short_library_calls(const Subject& subject) {
  const Routines calls = subject.calls_where([](const Routine& call) {
    return (call.kind == Kind::fft || call.kind == Kind::blas || call.kind == Kind::conv) &&
           is_shorter_than(call, short_library_call_s);
  });
  auto symptom = short_call_overhead(subject, calls, "Library calls too small to fill a GPU take");
  if (symptom) {
    symptom->advice =
        "Batch them into fewer calls. gpugap replay on this trace writes a case to try that with.";
  }
  return symptom;
}

std::optional<Symptom> short_copies(const Subject& subject) {
  const Run& run = subject.run;
  // Ranks that share a GPU wait for their turn in every call, however large it is.
  if (subject.on_gpu() && run.ranks > run.gpus) return std::nullopt;
  const double latency_s = run.details.get(facts::latency_s).value_or(0);
  const auto calls = static_cast<double>(*run.details.get(facts::library_calls_per_pass));
  const double fixed_s = std::min(latency_s * calls, subject.wall());
  if (run.details.get(facts::latency_share) < latency_share ||
      fixed_s < latencies_share * subject.wall())
    return std::nullopt;
  const auto copy = std::ranges::find_if(run.routines, [&](const Routine& routine) {
    return run.details.get(facts::work_kind) == name_of(routine.kind);
  });
  return Symptom{
      .routine = copy == run.routines.end() ? nullptr : &*copy,
      .lost_s = fixed_s,
      .evidence = fmt::format(
          "A copy costs {} whatever its size, which is {} of the time. Copies reach half of the "
          "bandwidth only at {}.",
          format_seconds(latency_s), subject.percent(fixed_s),
          format_bytes(run.details.get(facts::half_rate_bytes).value_or(0))),
      .advice = "Gather small pieces, and copy them in one call.",
      .assumption = "the calls cost nothing"};
}

std::optional<Symptom> too_few_atoms(const Subject& subject) {
  const Run& run = subject.run;
  const std::int64_t enough = *run.details.get(facts::atoms_to_fill_a_gpu);
  const Count atoms = run.parameters.get(keys::atoms);
  const Count steps = run.parameters.get(keys::steps);
  if (!subject.on_gpu() || !atoms || !(steps > 0)) return std::nullopt;
  const std::int64_t each = *atoms / std::max<std::int64_t>(run.gpus.value_or(1), 1);
  const double step_s = subject.wall() / static_cast<double>(*steps);
  Seconds lost;
  if (subject.against_cpu()) lost = subject.wall() - *subject.baseline->wall_s;
  // A costly potential fills a GPU with few atoms, so their number alone proves nothing.
  const double filled = static_cast<double>(each) / static_cast<double>(enough);
  const bool starved = step_s < short_step_s ? filled < 1 : lost && filled < far_too_few;
  if (!starved || (lost && *lost < matters_if_behind * subject.wall())) return std::nullopt;
  return Symptom{.lost_s = lost,
                 .evidence = fmt::format(
                     "A GPU has {}{}, and a step takes {}. It is inferred that this is too "
                     "little work for one: for {}, gpugap expects {} atoms or more.",
                     run.gpus ? "" : "at most ", counted(each, "atom"), format_seconds(step_s),
                     run.program, enough),
                 .advice = {"Give each GPU more atoms.", {setting::fewer(setting::Layout::gpus)}},
                 .assumption = "it were as fast as on the CPU"};
}

/// By the most direct evidence that the run has.
std::optional<Symptom> look(const Subject& subject) {
  const RunDetails& details = subject.run.details;
  if (subject.has_calls()) return short_library_calls(subject);
  if (details.has(facts::library_calls_per_pass)) return short_copies(subject);
  // Such programs time only their steps' phases, which are short on any GPU.
  if (details.has(facts::atoms_to_fill_a_gpu)) return too_few_atoms(subject);
  // Timers that wait for the GPU lengthen a loop's short calls. Only a remedy can show them.
  return subject.run.is_loop() ? std::nullopt : short_timed_calls(subject);
}

}  // namespace

Rule rule() {
  return {
      .id = "small_calls",
      .title = "Each call has too little work for a GPU",
      .meaning =
          "Every call pays for launches and waits, and these calls are too small to repay that.",
      .remedy = "Do more work in each call.",
      .detection =
          "Many library calls or timed routines are short, and take much of the run or lose "
          "to the CPU; or copies are mostly latency; or a simulation has fewer atoms than fill a "
          "GPU.",
      .thresholds = {many_calls, short_library_call_s, short_timed_call_s, short_call_slowdown,
                     short_calls_share, latency_share, latencies_share, short_step_s, far_too_few,
                     matters_if_behind, matters_otherwise, least_gain},
      .look = look};
}

}  // namespace gpugap::small_calls
