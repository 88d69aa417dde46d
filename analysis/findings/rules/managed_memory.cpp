#include <algorithm>

#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::managed_memory {
namespace {

constexpr Limit least_bytes{1 << 20, Unit::bytes,
                            "minimum amount of managed memory allocated or migrated"};

std::optional<Symptom> look(const Subject& subject) {
  using namespace facts::routine;
  const auto managed_bytes = [&](Kind kind) {
    return static_cast<double>(sum_of(subject.calls_where([&](const Routine& call) {
      return call.kind == kind && call.details.holds(manages_memory);
    }),
                                      bytes));
  };
  const double allocated = managed_bytes(Kind::alloc);
  const Routines calls = subject.calls_where(computes_on_gpu);
  const double seconds = working_seconds(subject, calls);
  const bool wins = subject.baseline != nullptr && !subject.is_behind();
  const double migrated = subject.run.details.get(facts::migrated_bytes).value_or(0);
  const double amount = std::max(allocated, migrated);
  if (amount < least_bytes || managed_bytes(Kind::copy) >= amount / 2 || wins || calls.empty() ||
      !subject.is_much(seconds))
    return std::nullopt;
  return Symptom{
      .routine = calls.front(),
      .time_s = seconds,
      .lost_s = loss_on_gpu(subject, calls, seconds),
      .evidence = fmt::format(
          "The program {} {} of managed memory, and prefetches little or none. On-demand page "
          "migration is included in the times of {}, and cannot be separated from them.",
          migrated > allocated ? "moves" : "has", format_bytes(amount), list_of(subject, calls)),
      .goes_with = {"low_parallelism", "uncoalesced_access", "launch_bound", "small_calls"}};
}

}  // namespace

Rule rule() {
  return {.id = "managed_memory",
          .title = "The program uses managed memory",
          .meaning =
              "Managed (unified) memory migrates between host and GPU on demand, one page fault at "
              "a time, and the kernel stalls on each fault.",
          .remedy =
              "Call cudaMemPrefetchAsync before each phase, avoid host access to those arrays "
              "inside the loop, or copy explicitly.",
          .detection =
              "A trace shows cudaMallocManaged, or a profile shows on-demand migration; less than "
              "half of that memory is prefetched; and, if there is a baseline, the run is slower "
              "than it. The time reported is that of the kernels, so it is an upper bound.",
          .thresholds = {least_bytes, real_share, share_after_start},
          .look = look};
}

}  // namespace gpugap::managed_memory
