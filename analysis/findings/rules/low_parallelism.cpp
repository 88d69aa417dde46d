#include <fmt/ranges.h>

#include <algorithm>

#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::low_parallelism {
namespace {

constexpr Limit near_its_roof{
    0.5, Unit::share,
    "a kernel is not reported if hardware counters put it above this share of its roofline"};

std::string describe_launch(const Routine& kernel) {
  const auto grid = kernel.details.get(facts::routine::grid);
  const auto block = kernel.details.get(facts::routine::block);
  if (!grid || !block) return "";
  return fmt::format(" {} has a grid of {} and blocks of {}.", brief_name(kernel),
                     fmt::join(*grid, "x"), fmt::join(*block, "x"));
}

std::optional<Symptom> look(const Subject& subject) {
  const Routines calls = subject.calls_where([&](const Routine& call) {
    return is_costly(call) && call.gpu_s > *call.wall_s / 2 && fill_of(subject, call) < poor_fill &&
           call.details.get(facts::routine::roofline_share) < near_its_roof.value;
  });
  const double seconds = working_seconds(subject, calls);
  if (calls.empty() || !subject.is_much(seconds)) return std::nullopt;
  double filled_s = 0;
  for (const Routine* call : calls)
    filled_s += working_seconds(subject, {call}) * fill_of(subject, *call);
  Symptom symptom{.routine = calls.front(),
                  .time_s = seconds,
                  .lost_s = loss_on_gpu(subject, calls, seconds),
                  .evidence = fmt::format("Kernels with {:.2g}% of the threads needed to keep this "
                                          "GPU busy take {} of the time: {}.{}",
                                          100 * filled_s / seconds, subject.percent(seconds),
                                          list_of(subject, calls), describe_launch(*calls.front())),
                  .best_case_s = subject.wall() - seconds + filled_s,
                  .assumption = "the work could be spread over the whole GPU"};
  if (!is_kernel(*calls.front())) {
    symptom.variant = "library";
    symptom.advice = "Batch these calls, run them concurrently in streams, or do them on the host.";
    symptom.symptom_of = {"small_calls"};
  }
  return symptom;
}

}  // namespace

Rule rule() {
  return {.id = "low_parallelism",
          .title = "A kernel has too few threads",
          .meaning =
              "A GPU needs tens of thousands of threads to hide its latencies. This kernel has few "
              "blocks, or few threads per block, so most of the GPU is idle.",
          .remedy =
              "Launch a thread for each element, in blocks of 128 to 256, and several blocks for "
              "each multiprocessor.",
          .detection =
              "In a trace, the grid and block sizes of an expensive kernel fill little of the GPU, "
              "even counting concurrent kernels in other streams.",
          .thresholds = {poor_fill, costly_call_s, near_its_roof, real_share, share_after_start},
          .look = look};
}

}  // namespace gpugap::low_parallelism
