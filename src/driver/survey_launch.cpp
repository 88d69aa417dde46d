#include "driver/survey_launch.hpp"

#include <cstdlib>
#include <fstream>
#include <set>

#include "driver/network_check.hpp"
#include "driver/wire.hpp"
#include "platform/mpi_session.hpp"
#include "platform/peer_access.hpp"
#include "platform/survey.hpp"
#include "process/environment.hpp"
#include "sensors/nvml.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workloads/common/limits.hpp"

namespace gpugap {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuView, uuid, name, numa_node, socket)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankView, host, node, threads, cpus, numa_nodes, sockets, gpus,
                                   gpus_in_node, gpus_allotted, why_no_gpu, hidden_peers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkCheck, generation, lanes, most_lanes, limit, to_device,
                                   to_host, error)

namespace {

bool is_loaded(std::string_view library) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (contains(line, library)) return true;
  }
  return false;
}

bool has_gpus_allotted() {
  const std::string visible = environment("CUDA_VISIBLE_DEVICES");
  return parse_integer(environment("SLURM_GPUS_ON_NODE")) > 0 ||
         !environment("SLURM_STEP_GPUS").empty() ||
         !(visible.empty() || visible.starts_with('-') || visible == "NoDevFiles");
}

/// Collective.
Names hidden_peers_of(const RankView& own, Team& everyone) {
  Names sees;
  for (const GpuView& gpu : own.gpus) sees.push_back(gpu.uuid);
  Names on_node;
  for (const Names& seen : all_gather_records(everyone.all().split(own.node), sees))
    on_node.insert(on_node.end(), seen.begin(), seen.end());
  return sees.empty() ? Names() : gpus_out_of_reach(on_node, sees);
}

RankView look_around(Team& everyone, GpuProvider& provider, LaunchSurvey& survey) {
  const Topology topology;
  RankView own{.host = host_name(),
               .node = everyone.node_leader(),
               .threads = threads_asked_for().value_or(1),
               .cpus = topology.offered_cpus(),
               .gpus_in_node = nvml::count_devices().value_or(0),
               .gpus_allotted = has_gpus_allotted()};
  try {
    for (const Gpu& gpu : provider.list())
      own.gpus.push_back({gpu.uuid, gpu.name, numa_node_of_device(gpu.pci_address).value_or(-1)});
  } catch (const Error& error) {
    survey.why_no_gpu = own.why_no_gpu = error.what();
  }
  own.hidden_peers = hidden_peers_of(own, everyone);
  locate(own, topology);
  survey.cpu_model = topology.cpu_model();
  survey.has_nvml = nvml::count_devices().has_value();
  return own;
}

/// Collective. A rank with no UUID only keeps in step.
LinkCheck check_link(const Communicator& ranks, GpuProvider& provider, const std::string& uuid) {
  constexpr std::size_t bytes = 64 << 20;
  LinkCheck check;
  std::unique_ptr<Backend> gpu;
  Buffer pinned = no_buffer();
  Buffer memory = no_buffer();
  const auto together = [&](const auto& step) {
    ranks.wait();
    try {
      if (!uuid.empty() && check.error.empty()) step();
    } catch (const Error& error) {
      check.error = error.what();
    }
  };
  together([&] {
    gpu = provider.open(uuid);
    pinned = gpu->allocate_pinned(bytes);
    memory = gpu->allocate(bytes);
  });
  together([&] {
    check.to_device =
        bytes / best_seconds(*gpu, [&] { gpu->upload(memory.get(), pinned.get(), bytes); });
  });
  together([&] {
    check.to_host =
        bytes / best_seconds(*gpu, [&] { gpu->download(pinned.get(), memory.get(), bytes); });
  });
  together([&] {
    const nvml::Link link = link_when_awake(*gpu, uuid);
    check.generation = static_cast<int>(link.generation);
    check.lanes = static_cast<int>(link.lanes);
    check.most_lanes = static_cast<int>(link.most_lanes);
    check.limit = link.bytes_per_second();
  });
  return check;
}

}  // namespace

MpiFacts look_at_mpi() {
  MpiFacts mpi{.library = mpi_library(),
               .cray_switch = environment("MPICH_GPU_SUPPORT_ENABLED") == "1",
               .cray_library = is_loaded("libmpi_gtl_cuda")};
  // With the switch and no library, Cray's MPI would abort before the doctor could say why.
  if (!mpi.cray_library) unsetenv("MPICH_GPU_SUPPORT_ENABLED");
  return mpi;
}

LaunchSurvey survey_launch(Team& everyone, GpuProvider& provider, MpiFacts mpi) {
  mpi.takes_device_pointers = mpi_is_cuda_aware();
  LaunchSurvey survey{.mpi = std::move(mpi)};
  const Communicator all = everyone.all();
  survey.ranks = gather_records(all, look_around(everyone, provider, survey));
  choose_gpus(survey.ranks);

  // The first rank on each GPU measures its link.
  Names measured;
  std::set<std::string> taken;
  for (const RankView& rank : survey.ranks)
    measured.push_back(taken.insert(rank.gpu).second ? rank.gpu : "");
  const Names plan = from_wire<Names>({all.broadcast(to_wire(measured), 0)})[0];
  const auto checks = gather_records(all, check_link(all, provider, plan.at(all.rank())));
  for (std::size_t rank = 0; rank < checks.size(); ++rank) {
    if (!measured[rank].empty()) survey.links[measured[rank]] = checks[rank];
  }
  survey.network = check_network(everyone);
  return survey;
}

}  // namespace gpugap
