#include "findings/evidence/overhead.hpp"

#include <algorithm>

#include "support/display.hpp"

namespace gpugap {
namespace {

constexpr const char* time_went_entirely = "that time went entirely";

std::string list_of(const Subject& subject, const Routines& routines) {
  constexpr std::size_t most = 6;
  constexpr double worth_naming = 0.01;
  constexpr std::size_t longest_name = 80;  // A kernel's can fill a page.
  Names parts;
  for (const Routine* routine : routines) {
    if (subject.seconds(*routine) < worth_naming * subject.wall() && !parts.empty()) continue;
    if (parts.size() == most) break;
    parts.push_back(fmt::format("{} {}{}", printable(routine->name.substr(0, longest_name)),
                                format_seconds(subject.seconds(*routine)),
                                routine->calls ? " in " + counted(*routine->calls, "call") : ""));
  }
  return join(parts, ", ");
}

}  // namespace

std::optional<Symptom> overhead(const Subject& subject, const Routines& routines,
                                double least_share, std::string_view what) {
  const double seconds = std::min(subject.seconds(routines), subject.wall());
  if (routines.empty() || seconds < least_share * subject.wall()) return std::nullopt;
  return Symptom{.routine = routines.front(),
                 .lost_s = seconds,
                 .evidence = fmt::format("{} {} of the time: {}.", what, subject.percent(seconds),
                                         list_of(subject, routines)),
                 .assumption = time_went_entirely};
}

std::optional<Symptom> repeated_overhead(const Subject& subject, Kind kind, double least_share,
                                         std::string_view what_takes,
                                         std::string_view repeats_are) {
  const Routines parts = subject.parts_of(kind);
  if (subject.run.is_loop()) return overhead(subject, parts, least_share, what_takes);

  const std::int64_t repeats = sum_of(parts, facts::routine::repeat_calls);
  double lost = sum_of(parts, facts::routine::repeat_s);
  for (const Routine* part : parts) {
    if (part->details.holds(facts::routine::releases) && per_call(*part))
      lost += *per_call(*part) * static_cast<double>(std::min(repeats, *part->calls));
  }
  if (repeats < several_calls || lost < least_share * subject.wall()) return std::nullopt;
  return Symptom{
      .routine = parts.front(),
      .lost_s = lost,
      .evidence = fmt::format("{} {}. With their release they take {}, {} of the time.", repeats,
                              repeats_are, format_seconds(lost), subject.percent(lost)),
      .assumption = time_went_entirely};
}

bool is_shorter_than(const Routine& call, double seconds) {
  return call.calls >= many_calls && call.gpu_s &&
         *call.gpu_s < seconds * static_cast<double>(*call.calls);
}

std::optional<Symptom> short_call_overhead(const Subject& subject, const Routines& calls,
                                           std::string_view what) {
  double share = short_calls_share;
  if (subject.against_cpu() && !calls.empty()) {
    const Routines outer = subject.ancestors(*calls[0]);
    const Routine& group = outer.empty() ? *calls[0] : *outer.back();
    if (subject.matters(std::min(subject.seconds(calls), subject.loss(group).value_or(0))))
      share = 0;
  }
  auto symptom = overhead(subject, calls, share, what);
  if (!symptom) return symptom;
  double count = 0;
  double gpu_s = 0;
  for (const Routine* call : calls) {
    count += static_cast<double>(*call->calls);
    gpu_s += *call->gpu_s;
  }
  symptom->evidence +=
      fmt::format(" Each costs {} and keeps the GPU busy for {}.",
                  format_seconds(*symptom->lost_s / count), format_seconds(gpu_s / count));
  return symptom;
}

}  // namespace gpugap
