#include "workloads/dense_specs.hpp"

#include "results/facts.hpp"

namespace gpugap {
namespace {

std::optional<Objection> object_to_launch(const Parameters& run) {
  if (!run.flag("graph")) return std::nullopt;
  if (run.flag("synchronize"))
    return Objection{"graph", "a CUDA graph cannot contain a synchronisation after each kernel"};
  if (run.is("backend", "kokkos")) return Objection{"graph", "a graph needs backend = \"native\""};
  return std::nullopt;
}

std::vector<Remedy> launch_remedies(const Parameters& run, const Headroom& headroom) {
  // Fusing large kernels also helps, but by sparing memory traffic, which is no launch's fault.
  if (run.flag("fuse") || run.integer("launches") == 1 ||
      headroom.details.get(facts::launch_share) < 0.2) {
    return {};
  }
  return {{.finding = "launch_bound",
           .changes = {{"synchronize", false}},
           .text = "Synchronise once at the end, not after each kernel."},
          {.finding = "launch_bound",
           .changes = {{"graph", true}},
           .text = "Capture the launches in a CUDA graph (cudaStreamBeginCapture) and replay it."},
          {.finding = "launch_bound",
           .changes = {{"fuse", true}, {"graph", false}},
           .text = "Fuse the kernels into one, where no element needs another's result."}};
}

}  // namespace

WorkloadSpec launch_spec() {
  return {
      .name = "launch",
      .summary = "many small kernels, or the same OpenMP loops",
      .keys = with_common_keys(
          {elements_key("the length of the array that each kernel updates"),
           size_key("launches", "the kernels in a pass", std::int64_t{1000}), array_precision_key(),
           flag_key("synchronize", Defines::way, false, "wait for the GPU after each kernel"),
           flag_key("graph", Defines::way, false, "replay the launches as one CUDA graph"),
           flag_key("fuse", Defines::way, false, "do all the updates in one kernel"),
           backend_key()}),
      .object = object_to_launch,
      .memory =
          [](const Parameters& run) {
            const double bytes = own_array_bytes(run);
            return MemoryNeed{.host = 2 * bytes, .device = run.is("device", "gpu") ? bytes : 0};
          },
      .effort = [](const Parameters& run) { return array_effort(run, 2); },
      .remedies = launch_remedies,
      .describe =
          [](Run& run) {
            if (run.parameters.is("synchronize", true))
              run.details.set(facts::synchronizes_each_launch, true);
          }};
}

}  // namespace gpugap
