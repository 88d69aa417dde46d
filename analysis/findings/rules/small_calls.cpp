#include <algorithm>

#include "findings/evidence/collectives.hpp"
#include "findings/evidence/pacing.hpp"
#include "findings/evidence/short_timers.hpp"

namespace gpugap::small_calls {
namespace {

constexpr Limit longest_small_call_s{
    5e-3, Unit::seconds,
    "maximum GPU time of a library call that underfills the GPU and would gain from batching"};
constexpr CountLimit many_solves{100, Unit::count,
                                 "minimum number of library calls that underfill the GPU"};
constexpr Limit small_copy_bytes{32 << 10, Unit::bytes,
                                 "maximum size of a copy that is dominated by latency"};
constexpr Limit call_and_wait_s{
    40e-6, Unit::seconds,
    "in a case, maximum time of a call that is mostly launch and synchronisation"};
constexpr Limit latency_share{0.5, Unit::share,
                              "minimum share of latency in the time of a copy or a collective"};
constexpr Limit latencies_share{0.3, Unit::share,
                                "minimum share of a pass in the latency of copies"};
constexpr Limit short_step_s{
    1e-3, Unit::seconds,
    "maximum time of a short simulation step, in which launches and waits are a large share"};
constexpr Limit far_too_few{0.2, Unit::share,
                            "a simulation with longer steps must be slower than the CPU run, and "
                            "have under this share of the atoms needed to fill a GPU"};

/// Where data go both ways, keeping them on the GPU is the remedy. Tiny results are waits.
Routines small_copies_one_way(const Subject& subject) {
  constexpr std::int64_t far_more = 4;
  const auto small_to = [&](bool device) {
    return subject.calls_where([&](const Routine& call) {
      using namespace facts::routine;
      return call.kind == Kind::copy && call.details.has(to) &&
             (call.details.get(to) == device_memory) == device && !copies_tiny_result(call) &&
             copies_at_most(call, small_copy_bytes);
    });
  };
  Routines uploads = small_to(true);
  const Routines downloads = small_to(false);
  if (calls_in(uploads) > far_more * calls_in(downloads)) return uploads;
  return calls_in(downloads) > far_more * calls_in(uploads) ? downloads : Routines();
}

std::optional<Symptom> short_traced_calls(const Subject& subject) {
  const Pacing pacing(subject);
  const Routines quick = pacing.short_library_calls();
  Routines calls = subject.calls_where([&](const Routine& call) {
    return std::ranges::count(quick, &call) > 0 ||
           (computes_on_gpu(call) && !is_kernel(call) &&
            gpu_s_per_call(call) < longest_small_call_s && fill_of(subject, call) < poor_fill);
  });
  const bool many_solved = calls_in(calls) - calls_in(quick) >= many_solves;
  const bool mixed = pacing.is_mixed();
  for (const Routine* call : mixed ? pacing.short_kernels() : Routines()) calls.push_back(call);
  for (const Routine* call : small_copies_one_way(subject)) calls.push_back(call);
  if (!many_solved && subject.in_whole_run(calls_in(calls)) < many_calls) return std::nullopt;

  auto symptom = pacing.cost_of(
      calls, mixed ? "Small operations of many kinds take" : "Calls too small to fill a GPU take");
  if (!symptom) return symptom;
  const Kind kind = symptom->routine->kind;
  if (kind == Kind::copy && !mixed) {
    symptom->variant = "copies";
    symptom->advice = "Gather small pieces, and copy them in one call.";
  } else if (mixed) {
    symptom->advice = "Give each operation more data, fuse them, or replay them as a CUDA graph.";
  } else {
    symptom->variant = "library";
    symptom->advice = "Batch them into fewer calls, or do such small problems on the host.";
  }
  symptom->symptom_of = {"gpu_oversubscribed"};
  if (kind == Kind::copy && calls_in(calls) <= pacing.calls())
    symptom->symptom_of.emplace_back("launch_bound");
  if (std::ranges::count(pacing.waiting(), symptom->routine) > 0)
    symptom->symptom_of.emplace_back("sync_bound");
  if (pacing.waits_expose_launches()) symptom->goes_with = {"sync_bound"};
  return symptom;
}

/// A pass that is little more than its launches and the wait for them.
std::optional<Symptom> short_pass(const Subject& subject) {
  Routines steps = subject.top_steps_on(Place::device);
  std::erase_if(steps, [](const Routine* step) { return !computes_on_gpu(*step); });
  const double seconds = std::min(subject.seconds(steps), subject.wall());
  const auto calls = static_cast<double>(calls_in(steps));
  if (!subject.against_cpu() || !subject.is_behind() || seconds < subject.wall() / 2 ||
      subject.run.details.has(facts::launch_share) || seconds > call_and_wait_s * calls ||
      seconds <= *subject.baseline->wall_s)
    return std::nullopt;
  return Symptom{
      .routine = *std::ranges::max_element(steps, {}, &Routine::seconds),
      .time_s = seconds,
      .lost_s = seconds - *subject.baseline->wall_s,
      .evidence =
          fmt::format("A call takes {}, little more than launching it and waiting for it. The CPU "
                      "does the whole pass in {}.",
                      format_seconds(seconds / calls), format_seconds(*subject.baseline->wall_s)),
      .advice = "Keep work of this size on the CPU, or batch many such problems in one call."};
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
      .time_s = fixed_s,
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
  return Symptom{.time_s = lost,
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
  if (subject.has_calls()) return short_traced_calls(subject);
  if (details.has(facts::library_calls_per_pass)) return short_copies(subject);
  if (details.has(facts::collectives_per_pass)) return short_collectives(subject, latency_share);
  // Such programs time only their steps' phases, which are short on any GPU.
  if (details.has(facts::atoms_to_fill_a_gpu)) return too_few_atoms(subject);
  // Timers that wait for the GPU lengthen a loop's short calls, so only the whole pass can show
  // them.
  return subject.run.is_loop() ? short_pass(subject) : short_timed_calls(subject);
}

}  // namespace

Rule rule() {
  return {
      .id = "small_calls",
      .title = "Each call has too little work",
      .meaning =
          "Every call has a fixed cost, such as a kernel launch, a synchronisation or message "
          "latency. These calls do too little work to amortise it.",
      .remedy = "Do more work in each call.",
      .detection =
          "Many library calls, small kernels of different kinds or timed routines are short or "
          "underfill the GPU, and take a large share of the run or are slower than on the CPU. It "
          "is also reported if copies or collectives are dominated by latency, or if a simulation "
          "has too few atoms to fill a GPU.",
      .thresholds = {many_calls,         excerpt_stands_for_s, most_excerpts,     costly_call_s,
                     poor_fill,          longest_small_call_s, many_solves,       mixed_kinds,
                     small_copy_bytes,   real_share,           share_after_start, call_and_wait_s,
                     short_timed_call_s, short_call_slowdown,  short_blas_s,      short_solve_s,
                     very_many_calls,    short_calls_share,    latency_share,     latencies_share,
                     short_step_s,       far_too_few,          matters_if_behind, matters_otherwise,
                     least_gain},
      .look = look};
}

}  // namespace gpugap::small_calls
