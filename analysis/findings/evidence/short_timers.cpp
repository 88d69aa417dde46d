#include "findings/evidence/short_timers.hpp"

#include <algorithm>

#include "compare/attribution.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap {
namespace {

struct ShortCalls {
  const Routine* routine;
  double lost;
  Seconds baseline_per_call;
};

double longest_short_call_s(const Routine& routine) {
  if (routine.kind == Kind::eigensolver) return short_solve_s;
  return routine.kind == Kind::blas ? short_blas_s : short_timed_call_s;
}

/// Largest loss first. Without a CPU baseline, all of a routine's time counts.
std::vector<ShortCalls> find_short_calls(const Subject& subject, Role role) {
  std::vector<ShortCalls> found;
  for (const Routine& routine : subject.run.routines) {
    const Seconds each = per_call(routine);
    if (routine.role != role || routine.place == Place::host || routine.kind == Kind::exchange ||
        routine.calls < many_calls || !each || !steps_in(subject.run, &routine).empty()) {
      continue;
    }
    if (!subject.against_cpu()) {
      if (*each <=
          (routine.calls < very_many_calls ? short_timed_call_s : longest_short_call_s(routine)))
        found.push_back({&routine, subject.seconds(routine), std::nullopt});
    } else if (const Routine* counterpart = subject.in_baseline(routine);
               counterpart != nullptr && per_call(*counterpart)) {
      // A batched FFT call holds many of the CPU's, and pools multiply calls that are no slower.
      if (routine.kind == Kind::fft || *per_call(*counterpart) > longest_short_call_s(routine) ||
          *each < short_call_slowdown * *per_call(*counterpart))
        continue;
      const double slower = (*each - *per_call(*counterpart)) * static_cast<double>(*routine.calls);
      found.push_back(
          {&routine, std::min(slower, subject.loss(routine).value_or(0)), per_call(*counterpart)});
    }
  }
  std::erase_if(found, [](const ShortCalls& calls) { return calls.lost <= 0; });
  std::ranges::stable_sort(found, std::greater(), &ShortCalls::lost);
  return found;
}

std::string describe(const ShortCalls& calls) {
  return fmt::format(
      "{} {} in {} calls of {}{}", calls.routine->name, format_seconds(*calls.routine->seconds()),
      *calls.routine->calls, format_seconds(*per_call(*calls.routine)),
      calls.baseline_per_call ? " (CPU " + format_seconds(*calls.baseline_per_call) + ")" : "");
}

/// The library's own timer says more than those of its callers. Empty if there is none.
std::string describe_overlapping(const Subject& subject) {
  constexpr double worth_naming = 0.04;
  if (!subject.against_cpu()) return "";
  std::vector<ShortCalls> totals = find_short_calls(subject, Role::total);
  std::ranges::stable_partition(
      totals, [](const ShortCalls& calls) { return calls.routine->kind != Kind::other; });
  const auto telling = std::ranges::find_if(totals, [&](const ShortCalls& calls) {
    const Routine& timer = *calls.routine;
    return calls.lost >= worth_naming * subject.wall() &&
           !timer.details.holds(facts::routine::repeats_a_timer) &&
           (timer.place == Place::device || timer.kind != Kind::other);
  });
  return telling == totals.end() ? "" : " Overlapping these: " + describe(*telling) + ".";
}

}  // namespace

std::optional<Symptom> short_timed_calls(const Subject& subject) {
  constexpr std::size_t most_listed = 3;
  constexpr double worth_naming = 0.01;
  if (!subject.on_gpu()) return std::nullopt;
  const std::vector<ShortCalls> steps = find_short_calls(subject, Role::step);
  double lost = 0;
  double seconds = 0;
  double transforms_s = 0;
  const Routine* chief = nullptr;
  Names listed;
  for (const ShortCalls& calls : steps) {
    // Short batches of FFTs show that the work is small, but are what gains most from a GPU.
    if (calls.routine->kind == Kind::fft) {
      transforms_s += calls.lost;
      continue;
    }
    if (chief == nullptr) chief = calls.routine;
    lost += calls.lost;
    seconds += subject.seconds(*calls.routine);
    if (listed.size() < most_listed && calls.lost >= worth_naming * subject.wall())
      listed.push_back(describe(calls));
  }
  const bool enough =
      subject.against_cpu()
          ? subject.matters(lost)
          : subject.matters(lost) && lost + transforms_s >= short_calls_share * subject.wall();
  if (!enough || listed.empty()) return std::nullopt;
  return Symptom{.routine = chief,
                 .time_s = std::min(seconds, subject.wall()),
                 .lost_s = lost,
                 .evidence = "The calls are too short to use a GPU well: " + join(listed, "; ") +
                             "." + describe_overlapping(subject),
                 .best_case_s = subject.wall() - lost,
                 .assumption = subject.against_cpu() ? "these calls were as fast as on the CPU"
                                                     : "these calls took no time"};
}

}  // namespace gpugap
