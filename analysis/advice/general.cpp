#include "advice/advisors.hpp"

namespace gpugap {
namespace {

CodeAdvice on_pageable_memory(const Run& /*run*/) {
  return {.further = "PyTorch: pin_memory(). The transfer workload measures what that gains here."};
}

CodeAdvice on_far_gpu(const Run& /*run*/) {
  return {.further = "The transfer workload measures what that gains here."};
}

}  // namespace

const Advisor& general_advisor() {
  static const Advisor advisor{
      .on = {{"pageable_memory", on_pageable_memory}, {"numa_misplaced", on_far_gpu}}};
  return advisor;
}

}  // namespace gpugap
