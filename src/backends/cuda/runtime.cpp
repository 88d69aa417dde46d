#include "backends/cuda/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"
#include "timing/clock.hpp"

namespace gpugap::cuda {

double free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<double>(free);
}

Buffer allocate(std::size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, std::max<std::size_t>(bytes, 1));
  if (status == cudaErrorMemoryAllocation) {
    fail("cudaMalloc",
         fmt::format("{} more of device memory are needed, and {} are free",
                     format_bytes(static_cast<double>(bytes)), format_bytes(free_bytes())));
  }
  check(status, "cudaMalloc");
  return {static_cast<std::byte*>(memory), [](std::byte* owned) { cudaFree(owned); }};
}

std::optional<std::size_t> fastest_of(std::size_t count, cudaStream_t stream,
                                      const std::function<bool(std::size_t)>& launch) {
  constexpr double search_limit_s = 4;
  constexpr double timing_s = 0.02;
  const auto seconds_each = [&](std::size_t candidate, int calls) {
    const double start = steady_seconds();
    for (int call = 0; call < calls; ++call) {
      if (!launch(candidate)) return HUGE_VAL;
    }
    check(cudaStreamSynchronize(stream), "a candidate of the search");
    return (steady_seconds() - start) / calls;
  };
  std::optional<std::size_t> best;
  double best_s = HUGE_VAL;
  const double deadline = steady_seconds() + search_limit_s;
  for (std::size_t candidate = 0; candidate < count && (!best || steady_seconds() < deadline);
       ++candidate) {
    // The first call loads the kernel, which takes a fraction of a second at most.
    double seconds = seconds_each(candidate, 1);
    if (seconds < 0.3) seconds = seconds_each(candidate, 1);
    if (seconds < std::min(2 * best_s, timing_s))
      seconds = seconds_each(candidate, std::min(static_cast<int>(timing_s / seconds), 200));
    if (seconds < best_s) {
      best = candidate;
      best_s = seconds;
    }
  }
  return best;
}

}  // namespace gpugap::cuda
