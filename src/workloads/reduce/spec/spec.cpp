#include "workloads/dense_specs.hpp"

namespace gpugap {

WorkloadSpec reduce_spec() {
  return {
      .name = "reduce",
      .summary = "the sum of an array",
      .keys = with_common_keys(
          {elements_key("the length of the array"),
           size_key("launches", "how many times a pass sums it", std::int64_t{1}),
           array_precision_key(),
           choice_key("data", {"resident", "host"}, "host copies the array to a GPU in every pass"),
           backend_key()}),
      .memory =
          [](const Parameters& run) {
            return dense_memory(run, own_array_bytes(run), own_array_bytes(run));
          },
      .effort = [](const Parameters& run) { return array_effort(run, 1); },
      .remedies = [](const Parameters&,
                     const Headroom&) { return std::vector{resident_data_remedy()}; }};
}

}  // namespace gpugap
