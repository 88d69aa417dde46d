#include "findings/evidence/pacing.hpp"

#include <algorithm>

namespace gpugap {
namespace {

using namespace facts::routine;

bool synchronises(const Routine& call) {
  return call.kind == Kind::sync && call.place == Place::device && !call.details.holds(polls);
}

/// As a dot product does. A solver's many kernels are its own matter.
bool returns_scalar(const Routine& call) {
  constexpr std::int64_t most_launches = 4;
  return computes_on_gpu(call) && call.details.get(readbacks) > *call.calls / 2 &&
         call.details.get(launches) <= most_launches * *call.calls;
}

}  // namespace

bool copies_at_most(const Routine& call, double most_bytes) {
  constexpr double latency_s = 3e-6;
  constexpr double slowest_bytes_per_s = 10e9;
  if (const auto moved = call.details.get(bytes))
    return static_cast<double>(*moved) <= most_bytes * static_cast<double>(*call.calls);
  return gpu_s_per_call(call) <= latency_s + most_bytes / slowest_bytes_per_s;
}

bool copies_tiny_result(const Routine& call) {
  return call.kind == Kind::copy && call.details.get(from) == device_memory &&
         call.details.get(to) != device_memory && copies_at_most(call, tiny_result_bytes);
}

Pacing::Pacing(const Subject& subject)
    : subject_(subject), work_(subject.calls_where(computes_on_gpu)) {
  const Routines syncs = subject.calls_where(synchronises);
  waiting_ = subject.calls_where([](const Routine& call) {
    return synchronises(call) || copies_tiny_result(call) || returns_scalar(call);
  });
  // A copy and the synchronisation after it are one wait.
  waits_ = std::max(calls_in(syncs), calls_in(waiting_) - calls_in(syncs));
  // Where operations copy their scalars, those copies are a part of issuing them.
  calls_ = static_cast<double>(std::max(calls_in(work_), calls_in(subject.parts_of(Kind::copy))));
  for (const Routine& routine : subject.run.routines) {
    const Seconds own_s = routine.details.get(issuing_s);
    if (!own_s) continue;
    issuers_.push_back(&routine);
    idle_issuing_s_ += std::min(*own_s, routine.details.get(gpu_idle_s).value_or(0));
  }
  std::ranges::stable_sort(issuers_, std::greater(),
                           [](const Routine* each) { return each->details.get(issuing_s); });
}

bool Pacing::is_short(const Routine& call, double longest_s) const {
  if (!computes_on_gpu(call)) return false;
  const double cost_s = working_seconds(subject_, {&call}) / static_cast<double>(*call.calls) +
                        idle_issuing_s_ / std::max(calls_, 1.0);
  // A call that takes the host far longer than any launch does other work there.
  constexpr double longest_paced_s = 250e-6;
  return gpu_s_per_call(call) < longest_s ||
         (gpu_s_per_call(call) < paced_share * cost_s && gpu_s_per_call(call) < longest_paced_s);
}

Routines Pacing::short_kernels() const {
  return subject_.calls_where(
      [&](const Routine& call) { return is_kernel(call) && is_short(call, short_kernel_s); });
}

Routines Pacing::short_library_calls() const {
  return subject_.calls_where(
      [&](const Routine& call) { return !is_kernel(call) && is_short(call, costly_call_s); });
}

bool Pacing::is_mixed() const {
  constexpr std::int64_t rarest = 100;  // A kind has at least one call in so many.
  Routines kinds = short_kernels();
  for (const Routine* call : short_library_calls()) kinds.push_back(call);
  const std::int64_t all = calls_in(kinds);
  return std::ranges::count_if(kinds, [&](const Routine* call) {
           return rarest * *call->calls >= all;
         }) >= mixed_kinds;
}

std::optional<Symptom> Pacing::cost_of(Routines calls, std::string_view what) const {
  const auto count = static_cast<double>(calls_in(calls));
  if (calls.empty()) return std::nullopt;
  std::ranges::stable_sort(calls, std::greater(),
                           [&](const Routine* call) { return working_seconds(subject_, {call}); });
  const double issued_s = idle_issuing_s_ * std::min(count / std::max(calls_, 1.0), 1.0);
  const double seconds = std::min(working_seconds(subject_, calls) + issued_s, subject_.wall());
  const double lost_s = loss_on_gpu(subject_, calls, seconds);
  const bool loses = subject_.against_cpu() && subject_.is_behind() && subject_.matters(lost_s);
  if (!subject_.is_much(seconds) && !loses) return std::nullopt;

  double gpu_s = 0;
  for (const Routine* call : calls) gpu_s += call->gpu_s.value_or(0);
  std::string evidence = fmt::format(
      "{} {} of the time: {}. Each of the {:.0f} calls costs {} and keeps the GPU busy for {}.",
      what, subject_.percent(seconds), list_of(subject_, calls), count,
      format_seconds(seconds / count), format_seconds(gpu_s / count));
  evidence += issued_s > seconds / 10
                  ? fmt::format(" That includes {} of issuing them, mostly in {}.",
                                format_seconds(issued_s), issuers_[0]->name)
                  : called_from(calls);
  if (const auto tracing_s = subject_.run.details.get(facts::overhead_s); tracing_s > seconds / 10)
    evidence += fmt::format(" Tracing adds up to {} of it.", format_seconds(*tracing_s));
  return Symptom{.routine = calls.front(),
                 .time_s = seconds,
                 .lost_s = lost_s,
                 .evidence = evidence,
                 .assumption = time_were_eliminated,
                 .adds_evidence = false};
}

double Pacing::exposed_launches_s() const {
  double seconds = idle_issuing_s_;
  for (const Routine* call : work_) {
    if (std::ranges::count(waiting_, call) == 0)
      seconds += std::max(working_seconds(subject_, {call}) - *call->gpu_s, 0.0);
  }
  return seconds;
}

}  // namespace gpugap
