#include "findings/evidence/overhead.hpp"

namespace gpugap::pageable_memory {
namespace {

constexpr Limit least_share{0.1, Unit::share,
                            "minimum share of the run in large copies of pageable memory"};
constexpr CountLimit least_calls{
    3, Unit::count, "minimum number of copies, since pinning costs about as much as one copy"};
constexpr Limit large_bytes{256 << 10, Unit::bytes,
                            "minimum mean size of a copy; below it, the call overhead dominates"};

bool is_large_and_pageable(const Routine& call) {
  using namespace facts::routine;
  const auto between = [&](const char* source, const char* destination) {
    return call.details.get(from) == source && call.details.get(to) == destination;
  };
  return (between(pageable_host_memory, device_memory) ||
          between(device_memory, pageable_host_memory)) &&
         call.calls >= least_calls &&
         static_cast<double>(call.details.get(bytes).value_or(0)) >=
             large_bytes * static_cast<double>(*call.calls);
}

std::optional<Symptom> look(const Subject& subject) {
  const Routines copies = subject.calls_where(is_large_and_pageable);
  auto symptom = overhead(subject, copies, least_share, "Copies of pageable memory take");
  if (!symptom) return symptom;
  const auto bytes = static_cast<double>(sum_of(copies, facts::routine::bytes));
  symptom->evidence += fmt::format(" They move {} at {:.3g} GB/s.", format_bytes(bytes),
                                   1e-9 * bytes / *symptom->time_s);
  symptom->best_case_s = subject.wall() - *symptom->time_s / 2;
  symptom->adds_evidence = false;
  symptom->goes_with = {"host_device_traffic"};
  symptom->assumption = "copies of pinned memory were twice as fast";
  return symptom;
}

}  // namespace

Rule rule() {
  return {
      .id = "pageable_memory",
      .title = "Copies use pageable memory",
      .meaning =
          "The host arrays are in ordinary (pageable) memory. The driver stages each copy through "
          "a pinned buffer, which is well below the link's bandwidth.",
      .remedy =
          "Allocate the host's arrays with cudaMallocHost, or pin them once with cudaHostRegister.",
      .detection =
          "In a trace, large copies between pageable memory and the device take a large share of "
          "the time. In a case, a trial with pinned memory is faster.",
      .thresholds = {least_share, share_after_start, least_calls, large_bytes, least_gain},
      .look = look};
}

}  // namespace gpugap::pageable_memory
