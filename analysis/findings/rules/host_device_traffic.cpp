#include <algorithm>

#include "findings/evidence/pacing.hpp"

namespace gpugap::host_device_traffic {
namespace {

constexpr Limit least_share{0.2, Unit::share,
                            "in a case or a log, minimum share of the run in copies"};
constexpr Limit return_share{
    0.1, Unit::share,
    "copies count as going both ways if each direction has at least this share of the bytes"};

bool is_repeated_copy(const Routine& call) {
  const auto is_device = [&](const RoutineFact<std::string>& end) {
    return call.details.get(end) == device_memory;
  };
  return call.kind == Kind::copy && call.calls >= several_calls &&
         is_device(facts::routine::from) != is_device(facts::routine::to);
}

bool go_both_ways(const Routines& copies) {
  Routines uploads = copies;
  std::erase_if(uploads, [](const Routine* call) {
    return call->details.get(facts::routine::to) != device_memory;
  });
  const bool has_sizes = sum_of(copies, facts::routine::bytes) > 0;
  const auto amount = [&](const Routines& some) {
    double gpu_s = 0;
    for (const Routine* call : some) gpu_s += call->gpu_s.value_or(0);
    return has_sizes ? static_cast<double>(sum_of(some, facts::routine::bytes)) : gpu_s;
  };
  const double all = amount(copies);
  const double up = amount(uploads);
  return std::min(up, all - up) >= return_share * all;
}

double time_without_kernels(const Subject& subject) {
  double seconds = subject.working_s();
  for (const Routine* call : subject.calls_where(computes_on_gpu)) seconds -= *call->gpu_s;
  return seconds;
}

std::optional<Symptom> look(const Subject& subject) {
  constexpr const char* what = "Copies to and from the GPU take";
  if (!subject.has_calls())
    return overhead(subject, subject.of_kind(Kind::copy), least_share, what);
  const Routines copies = subject.calls_where(is_repeated_copy);
  double staging_s = 0;
  for (const Routine& routine : subject.run.routines)
    staging_s += routine.details.get(facts::routine::staging_s).value_or(0);
  auto symptom = overhead(subject, copies, real_share, what, staging_s);
  // Copies that run beside the kernels keep none waiting.
  if (!symptom || !subject.is_much(time_without_kernels(subject))) return std::nullopt;
  if (const std::int64_t moved = sum_of(copies, facts::routine::bytes); moved > 0)
    symptom->evidence += fmt::format(" They move {}.", format_bytes(static_cast<double>(moved)));
  if (staging_s > *symptom->time_s / 10)
    symptom->evidence += fmt::format(" The time includes {} of preparing the arrays on the host.",
                                     format_seconds(staging_s));
  symptom->symptom_of = {"gpu_oversubscribed"};
  if (copies_tiny_result(*copies[0])) symptom->symptom_of.emplace_back("sync_bound");
  symptom->adds_evidence = false;
  symptom->goes_with = {"exchange_bound"};
  if (go_both_ways(copies)) return symptom;
  symptom->goes_with = {"pageable_memory", "small_calls"};
  if (subject.run.details.holds(facts::time_is_partial))
    symptom->evidence +=
        " Nearly all go one way, and a summary does not show whether that is in a loop, or only "
        "once to load the data.";
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "host_device_traffic",
          .title = "Data go back and forth between host and GPU",
          .meaning =
              "Data are copied between host and GPU for each piece of work. The link to the GPU is "
              "far slower than the GPU's memory, so the copies can cost more than the work.",
          .remedy = "Keep the data on the device between calls.",
          .detection =
              "Copies between host and GPU, other than those of MPI exchanges, take a large share "
              "of the time. In a trace, only repeated copies count.",
          .thresholds = {least_share, real_share, share_after_start, several_calls, return_share,
                         least_gain},
          .look = look};
}

}  // namespace gpugap::host_device_traffic
