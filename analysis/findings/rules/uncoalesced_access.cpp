#include <algorithm>

#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::uncoalesced_access {
namespace {

using namespace facts::routine;

constexpr Limit excess_sectors{2.5, Unit::factor,
                               "minimum ratio of the memory sectors accessed to those needed"};
constexpr Limit other_limit{0.6, Unit::share,
                            "a kernel is not reported if it is above this share of a limit that "
                            "coalescing would not lift, such as instruction throughput"};

/// The share of its time that it would still take, by its instructions and the bytes that it needs.
double floor_share(const Routine& kernel) {
  const RoutineDetails& details = kernel.details;
  const double moved = details.get(bytes_per_launch).value_or(0);
  const double useful =
      moved > 0 ? std::min(details.get(needed_bytes_per_launch).value_or(0) / moved, 1.0) : 0;
  return std::max({details.get(issue_share).value_or(0),
                   useful * details.get(bandwidth_share).value_or(0),
                   details.get(roof) == "compute" ? details.get(roofline_share).value_or(0) : 0,
                   1 / details.get(sectors_over_needed).value_or(1)});
}

std::optional<Symptom> look(const Subject& subject) {
  const Routines kernels = subject.calls_where([](const Routine& call) {
    return is_kernel(call) && is_costly(call) &&
           call.details.get(sectors_over_needed) >= excess_sectors.value &&
           floor_share(call) < other_limit;
  });
  const double seconds = working_seconds(subject, kernels);
  if (kernels.empty() || !subject.is_much(seconds)) return std::nullopt;
  double floor_s = 0;
  for (const Routine* kernel : kernels)
    floor_s += working_seconds(subject, {kernel}) * floor_share(*kernel);
  return Symptom{.routine = kernels.front(),
                 .time_s = seconds,
                 .lost_s = loss_on_gpu(subject, kernels, seconds),
                 .evidence = fmt::format("The warps of {} touch {:.1f} times the sectors that they "
                                         "need. Such kernels take {} of the time: {}.",
                                         brief_name(*kernels.front()),
                                         *kernels.front()->details.get(sectors_over_needed),
                                         subject.percent(seconds), list_of(subject, kernels)),
                 .best_case_s = subject.wall() - seconds + floor_s,
                 .assumption = "their time fell with the sectors, down to their other limits",
                 .goes_with = {"low_parallelism"}};
}

}  // namespace

Rule rule() {
  return {.id = "uncoalesced_access",
          .title = "A kernel's memory accesses are not coalesced",
          .meaning =
              "GPU memory is read in 32-byte sectors. If the threads of a warp access addresses "
              "that are far apart, each thread fetches a whole sector and uses only part of it.",
          .remedy =
              "Let threadIdx.x run along the contiguous index, and turn arrays of structures into "
              "structures of arrays.",
          .detection =
              "With gpugap trace --metrics bytes, hardware counters give the sectors that an "
              "expensive kernel accesses, and the bytes that it uses.",
          .thresholds = {excess_sectors, other_limit, costly_call_s, real_share, share_after_start},
          .look = look};
}

}  // namespace gpugap::uncoalesced_access
