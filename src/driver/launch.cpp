#include "driver/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cases/run_plan.hpp"
#include "driver/wire.hpp"
#include "platform/mpi_session.hpp"
#include "platform/peer_access.hpp"
#include "process/environment.hpp"
#include "process/launcher.hpp"
#include "results/facts.hpp"
#include "results/launch_survey.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workloads/common/limits.hpp"

namespace gpugap {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, first, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankResources, node, cpus, gpus, allotted, cores_near)

Launch::Launch(Team& everyone, GpuProvider* gpus) : everyone_(everyone), provider_(gpus) {
  try {
    if (provider_ != nullptr) own_gpus_ = provider_->list();
  } catch (const Error& error) {
    why_no_gpu_ = error.what();
  }
  RankResources own{.node = everyone.node_leader(),
                    .cpus = topology_.offered_cpus(),
                    .allotted = allotted_cpus()};
  for (const Gpu& gpu : own_gpus_)
    add_gpu(own, gpu.uuid, numa_node_of_device(gpu.pci_address), topology_);

  const Communicator all = everyone.all();
  resources_ = all_gather_records(all, own);
  nccl_hosts_ = all.all_gather(environment("NCCL_HOSTID"));
  why_no_gpu_ = all.broadcast(why_no_gpu_, 0);
  cuda_aware_ = all.max(own_gpus_.empty() || mpi_is_cuda_aware() ? 0 : 1) == 0;
  Names on_node;
  for (const RankResources& given : resources_) {
    if (given.node == own.node) on_node.insert(on_node.end(), given.gpus.begin(), given.gpus.end());
  }
  const bool cut_off =
      cuda_aware_ && !own.gpus.empty() && !gpus_out_of_reach(on_node, own.gpus).empty();
  peers_hidden_ = all.max(cut_off ? 1 : 0) > 0;
  // Rank 0's, so that all ranks place runs alike.
  const double threads = all.max(all.rank() == 0 ? threads_asked_for().value_or(0) : 0);
  if (threads > 0) default_threads_ = static_cast<int>(threads);
}

PlacementRequest Launch::request_for(const Parameters& parameters) const {
  PlacementRequest wanted{.gpu = parameters.is("device", "gpu"), .threads = default_threads_};
  if (counts_ranks_by_gpu(parameters)) wanted.per_gpu = narrow(parameters.integer("ranks_per_gpu"));
  if (parameters.is("ranks", "half")) {
    wanted.ranks = narrow(divide_up(std::ssize(resources_), 2));
    wanted.on_all_nodes = true;
  }
  if (const auto ranks = parameters.find_as<std::int64_t>("ranks")) wanted.ranks = narrow(*ranks);
  if (const auto count = parameters.find_as<std::int64_t>("threads"))
    wanted.threads = narrow(*count);
  return wanted;
}

PlacedRun Launch::place_run(const WorkloadSpec& spec, const Parameters& parameters) const {
  PlacementRequest wanted = request_for(parameters);
  PlacedRun placed{.parameters = parameters, .placement = place(resources_, wanted)};
  if (spec.max_ranks != nullptr && parameters.is("ranks", "auto") &&
      spec.max_ranks(parameters) < std::ssize(placed.placement.workers)) {
    wanted.ranks = narrow(spec.max_ranks(parameters));
    placed.placement = place(resources_, wanted);
  }
  const auto ranks_with_gpu =
      std::ranges::count_if(resources_, [](auto& given) { return !given.gpus.empty(); });
  if (follows_gpus(spec, parameters) && ranks_with_gpu > 0) {
    wanted.per_gpu = narrow(parameters.integer("ranks_per_gpu"));
    if (place(resources_, wanted).workers.size() == 1)
      wanted.per_gpu = narrow(at_least_a_pair(1, ranks_with_gpu));
    placed.placement = place(resources_, wanted);
  }
  const bool needs_gpus = needs_gpu(parameters);
  if (needs_gpus && ranks_with_gpu == 0) {
    placed.skipped = why_no_gpu_;
    return placed;
  }
  const Index ranks = std::ssize(placed.placement.workers);
  if (ranks == 0 && wanted.per_gpu > 0) {
    placed.skipped = fmt::format("the launch has fewer than {} ranks for each GPU", wanted.per_gpu);
    return placed;
  }
  if (ranks == 0) {
    placed.objection = {
        "ranks",
        fmt::format("ranks is {0}, but the launch has {1}{2}; start it with mpirun -n {0} or "
                    "srun -n {0}",
                    wanted.ranks.value_or(0), needs_gpus ? ranks_with_gpu : std::ssize(resources_),
                    needs_gpus ? " with a GPU" : "")};
    return placed;
  }
  placed.parameters["ranks"] = ranks;
  placed.parameters["threads"] = std::int64_t{placed.placement.threads};
  if (parameters.contains("exchange")) resolve_transport(spec, placed, "exchange");
  if (parameters.contains("transport")) resolve_transport(spec, placed, "transport");
  if (spec.resolve != nullptr) spec.resolve(placed.parameters);
  placed.objection = spec.object(placed.parameters);
  return placed;
}

std::string Launch::fastest_exchange(const WorkloadSpec& spec, const PlacedRun& placed) const {
  const Placement& placement = placed.placement;
  // Between GPUs, MPI knows the links better.
  if (spec.gains_by_sharing != nullptr && spec.gains_by_sharing(placed.parameters) &&
      placement.nodes == 1 && placement.gpus <= 1) {
    return "shared";
  }
  // Ranks that share a GPU time-slice it for every fragment that MPI copies, which is far slower.
  const bool own_gpus = placement.gpus == std::ssize(placement.workers);
  return cuda_aware_ && own_gpus && !hides_peers(placement) ? "device" : "alltoall";
}

std::string Launch::obstacle_to(const std::string& transport, const Placement& placement) const {
  if (transport == "device" && !cuda_aware_)
    return "needs a CUDA-aware MPI, and " + mpi_library() + " is not one as launched";
  if (transport == "device" && hides_peers(placement)) {
    return fmt::format("could abort, since the ranks of a node cannot reach each other's GPUs; {}",
                       how_to_share_gpus);
  }
  if (transport == "shared" && placement.nodes > 1) return "needs all ranks on one node";
  if (transport != "nccl") return "";
  std::set<std::pair<std::string, std::string>> taken;
  for (const Assignment& worker : placement.workers) {
    if (!taken.emplace(worker.gpu, nccl_hosts_[worker.rank]).second)
      return "needs a GPU for each rank";
  }
  return "";
}

void Launch::resolve_transport(const WorkloadSpec& spec, PlacedRun& placed,
                               const std::string& key) const {
  auto& transport = std::get<std::string>(placed.parameters[key]);
  const bool on_gpus = placed.placement.gpus > 0;
  if (transport == "auto") transport = fastest_exchange(spec, placed);
  // Plain MPI from host memory is the one value that the two keys spell differently.
  const char* plain_mpi = key == "exchange" ? "alltoall" : (on_gpus ? "staged" : "host");
  if (transport == "alltoall" || transport == "host" || (!on_gpus && transport != "shared"))
    transport = plain_mpi;
  if (key == "exchange" && placed.placement.workers.size() == 1) return;  // It never exchanges.
  if (const std::string obstacle = obstacle_to(transport, placed.placement); !obstacle.empty())
    placed.skipped = fmt::format("{} = \"{}\" {}", key, transport, obstacle);
}

Headroom Launch::headroom(const WorkloadSpec& spec, const PlacedRun& placed) const {
  return {.ranks = std::ssize(place(resources_, {.gpu = true}).workers),
          .gpus = placed.placement.gpus,
          .threads = std::max(placed.placement.cores_per_rank, placed.placement.threads),
          .fastest_exchange = fastest_exchange(spec, placed)};
}

const Gpu& Launch::own_gpu(const Assignment& assignment) const {
  return *std::ranges::find(own_gpus_, assignment.gpu, &Gpu::uuid);
}

Binding Launch::bind(const Assignment& assignment, int threads) const {
  topology_.bind(assignment.cpus, threads);
  Binding binding = topology_.binding();
  if (!assignment.gpu.empty()) {
    binding.gpu_name = own_gpu(assignment).name;
    binding.gpu_uuid = assignment.gpu;
  }
  return binding;
}

Backend& Launch::device(const Assignment& assignment) {
  if (assignment.gpu.empty()) return host_;
  // A rank is given the same GPU in every run.
  if (!gpu_) gpu_ = provider_->open(assignment.gpu);
  try {
    gpu_->synchronize();
  } catch (const Error& error) {
    // After some errors, CUDA fails every call until the process ends.
    throw UnavailableError(
        fmt::format("not run: an earlier run left the GPU unusable ({}); start it again with "
                    "--resume and --only",
                    error.what()));
  }
  return *gpu_;
}

void Launch::note_gpu_users(const Placement& placement) {
  for (const Assignment& worker : placement.workers) gpu_users_[worker.gpu].insert(worker.rank);
}

const nvml::Link& Launch::link(const Assignment& assignment) {
  if (!link_) link_ = link_when_awake(device(assignment), assignment.gpu);
  return *link_;
}

RunDetails Launch::machine() const {
  RunDetails machine{{facts::cpu_model, topology_.cpu_model()},
                     {facts::mpi_library, mpi_library()}};
  machine.annotate(slurm_job());
  if (!own_gpus_.empty()) machine.set(facts::mps, mps_is_on());
  return machine;
}

}  // namespace gpugap
