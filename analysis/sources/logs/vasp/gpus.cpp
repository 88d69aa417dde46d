#include "sources/logs/vasp/gpus.hpp"

#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::vasp {

void describe_gpus(Run& run, const Gpus& gpus, std::string_view platform) {
  run.details.set(gpu_port, name_of(gpus.port));
  if (gpus.port != Port::offload || contains(platform, "LinuxNV"))
    run.details.set(facts::gpu_vendor, nvidia_gpu);
  if (!gpus.model.empty()) run.details.set(facts::gpu_model, gpus.model);
  // "Offloading initialized" may count a node's GPUs or the job's.
  const bool of_a_node = gpus.port != Port::offload || run.nodes == 1;
  if (of_a_node) run.details.set(gpus_seen, gpus.seen);
  if (of_a_node || run.ranks <= gpus.seen) count_gpus(run, gpus.seen);
}

bool may_hide_gpus(const Run& run, std::string_view platform) {
  constexpr std::int64_t most_gpus_in_a_node = 8;
  constexpr std::int64_t most_cuda_ranks = 64;
  const Parameters& values = run.parameters;
  if (values.get(input::ncore) > 1) return false;
  const auto version = major_minor(run.version);
  // OpenACC needs NVIDIA's compiler, and a GPU for each rank.
  const bool other_compiler =
      version < MajorMinor(6, 5) && (contains(platform, "IFC") || contains(platform, "GNU"));
  const bool few_ranks = !run.nodes || run.ranks <= most_gpus_in_a_node * *run.nodes;
  // The CUDA port shared a GPU among several ranks, and needed LREAL.
  const bool suits_cuda = version >= MajorMinor(5, 4) && version < MajorMinor(6, 3) &&
                          run.ranks <= most_cuda_ranks && values.get(input::lreal) != false &&
                          values.get(input::gamma) != true;
  return (version >= MajorMinor(6, 0) && few_ranks && !other_compiler) || suits_cuda;
}

}  // namespace gpugap::vasp
