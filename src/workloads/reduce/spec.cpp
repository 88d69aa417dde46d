#include "workloads/dense_specs.hpp"

namespace gpugap {

WorkloadSpec reduce_spec() {
  Key elements = size_key("elements", "the length of the array");
  elements.max = 0x1p48;
  return {.name = "reduce",
          .summary = "the sum of an array",
          .keys = with_common_keys(
              {elements, size_key("launches", "how many times a pass sums it", std::int64_t{1}),
               choice_key("precision", {"fp32", "fp64", "tf32", "fp16", "bf16"},
                          "of the array; a CPU holds the narrower ones as fp32"),
               choice_key("data", {"resident", "host"},
                          "host copies the array to a GPU in every pass")}),
          .object = [](const Parameters&) { return std::optional<Objection>(); },
          .memory =
              [](const Parameters& run) {
                const double bytes = element_bytes(run) *
                                     static_cast<double>(run.integer("elements")) /
                                     static_cast<double>(run.integer("ranks"));
                return dense_memory(run, bytes, bytes);
              },
          .remedies =
              [](const Parameters& run, const Headroom&) {
                std::vector<Remedy> list = first_dense_remedies(run, "");
                std::erase_if(list, [](const Remedy& remedy) {
                  return remedy.finding != "host_device_traffic";
                });
                return list;
              }};
}

}  // namespace gpugap
