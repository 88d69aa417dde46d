#include "findings/evidence/overhead.hpp"

#include <algorithm>

namespace gpugap {

std::string list_of(const Subject& subject, const Routines& routines) {
  constexpr std::size_t most = 4;
  constexpr double worth_naming = 0.01;
  Names parts;
  for (const Routine* routine : routines) {
    if (subject.seconds(*routine) < worth_naming * subject.wall() && !parts.empty()) continue;
    if (parts.size() == most) break;
    parts.push_back(fmt::format("{} {}{}", brief_name(*routine),
                                format_seconds(subject.seconds(*routine)),
                                routine->calls ? " in " + counted(*routine->calls, "call") : ""));
  }
  return join(parts, ", ");
}

std::string called_from(const Routines& routines) {
  for (const Routine* routine : routines) {
    if (const auto callers = routine->details.get(facts::routine::callers);
        callers && !callers->empty())
      return fmt::format(" The calls come mostly from {}.", callers->front());
  }
  return "";
}

std::optional<Symptom> overhead(const Subject& subject, const Routines& routines,
                                double least_share, std::string_view what, double further_s) {
  const double seconds = std::min(subject.seconds(routines) + further_s, subject.wall());
  const double later_s = seconds - sum_of(routines, facts::routine::startup_s);
  if (routines.empty() || !subject.is_much(later_s, least_share)) return std::nullopt;
  return Symptom{.routine = routines.front(),
                 .time_s = seconds,
                 .lost_s = std::min(subject.loss_in(routines) + further_s, seconds),
                 .evidence = fmt::format("{} {} of the time: {}.{}", what, subject.percent(seconds),
                                         list_of(subject, routines), called_from(routines)),
                 .assumption = time_were_eliminated};
}

std::optional<Symptom> repeated_overhead(const Subject& subject, Kind kind, double least_share,
                                         std::string_view what_takes,
                                         std::string_view repeats_are) {
  const Routines parts = subject.parts_of(kind);
  if (subject.run.is_loop()) return overhead(subject, parts, least_share, what_takes);

  const std::int64_t repeats = sum_of(parts, facts::routine::repeat_calls);
  const double seconds = repeated_seconds(parts);
  if (repeats < several_calls || !subject.is_much(seconds, least_share)) return std::nullopt;
  const double paid_s =
      subject.baseline == nullptr ? 0 : repeated_seconds(Subject{*subject.baseline}.parts_of(kind));
  std::string what(repeats_are);
  for (const Routine* part : parts)
    what = part->details.get(facts::routine::repeats_are).value_or(what);
  return Symptom{
      .routine = parts.front(),
      .time_s = seconds,
      .lost_s = std::max(seconds - paid_s, 0.0),
      .evidence = fmt::format("{} {}. Including their release, they take {}, {} of the time: {}.{}",
                              repeats, what, format_seconds(seconds), subject.percent(seconds),
                              list_of(subject, parts), called_from(parts)),
      .assumption = time_were_eliminated};
}

double repeated_seconds(const Routines& calls) {
  const std::int64_t repeats = sum_of(calls, facts::routine::repeat_calls);
  double seconds = sum_of(calls, facts::routine::repeat_s);
  for (const Routine* call : calls) {
    if (call->details.holds(facts::routine::releases) && per_call(*call))
      seconds += *per_call(*call) * static_cast<double>(std::min(repeats, *call->calls));
  }
  return seconds;
}

}  // namespace gpugap
