#include "workloads/dense_specs.hpp"

namespace gpugap {

WorkloadSpec stream_spec() {
  Key precision = array_precision_key();
  precision.fallback = "fp64";
  return {.name = "stream",
          .summary = "copy, scale, add, triad and dot over three arrays",
          .keys = with_common_keys(
              {elements_key("the length of each array"),
               size_key("launches", "how many times a pass runs the five kernels", std::int64_t{1}),
               precision, backend_key()}),
          .memory =
              [](const Parameters& run) { return dense_memory(run, 3 * own_array_bytes(run), 0); },
          .effort = [](const Parameters& run) { return array_effort(run, 12); }};
}

}  // namespace gpugap
