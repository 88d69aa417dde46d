#include "findings/evidence/overhead.hpp"

namespace gpugap::launch_bound {
namespace {

constexpr Limit empty_share{0.5, Unit::share, "the least share of a pass that empty launches take"};
constexpr Limit short_kernel_s{5e-6, Unit::seconds,
                               "the longest kernel that cannot hide its launch"};
constexpr Limit paced_kernel_s{10e-6, Unit::seconds, "the same, if the host sets the pace"};
constexpr Limit paced_share{
    0.7, Unit::share,
    "the host sets the pace if the GPU is busy for less of a kernel's cost than this"};

std::optional<Symptom> empty_launches_take_as_long(const Subject& subject) {
  const RunDetails& details = subject.run.details;
  const Count kernels = details.get(facts::kernels_per_pass);
  const double share = details.get(facts::launch_share).value_or(0);
  if (kernels < 2 || share < empty_share) return std::nullopt;
  const Routines steps = subject.of_kind(Kind::other);
  return Symptom{
      .routine = steps.empty() ? nullptr : steps.front(),
      .lost_s = share * subject.wall(),
      .evidence = fmt::format(
          "A pass has {} kernels of {}. With no work in it, each still takes {}{}.", *kernels,
          format_seconds(subject.wall() / static_cast<double>(*kernels)),
          format_seconds(details.get(facts::launch_s).value_or(0)),
          details.holds(facts::synchronizes_each_launch) ? ", its synchronisation included" : ""),
      .advice = "Synchronise less often, replay the launches as a CUDA graph, or fuse the kernels.",
      .assumption = "launching cost nothing"};
}

bool is_short_kernel(const Routine& call) {
  const bool host_paces_it = call.gpu_s < paced_share * call.wall_s.value_or(0);
  return call.kind == Kind::other &&
         is_shorter_than(call, host_paces_it ? paced_kernel_s : short_kernel_s);
}

std::optional<Symptom> look(const Subject& subject) {
  if (subject.run.details.has(facts::launch_share)) return empty_launches_take_as_long(subject);
  return short_call_overhead(subject, subject.calls_where(is_short_kernel),
                             "Kernels hardly longer than their launch take");
}

}  // namespace

Rule rule() {
  return {
      .id = "launch_bound",
      .title = "Kernels are shorter than their launch",
      .meaning = "A launch costs the host some microseconds, so the GPU waits for the next kernel.",
      .remedy = "Fuse these kernels, give each more work, or replay them as a CUDA graph.",
      .detection =
          "Empty launches, where they were timed, explain much of a pass. Otherwise, many "
          "short kernels take much of the run, or their loss matters.",
      .thresholds = {empty_share, many_calls, short_kernel_s, paced_kernel_s, paced_share,
                     short_calls_share, matters_if_behind, matters_otherwise, least_gain},
      .look = look};
}

}  // namespace gpugap::launch_bound
