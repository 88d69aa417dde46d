#include "platform/topology.hpp"

#include <hwloc.h>
#include <omp.h>

#include <fstream>

#include "process/environment.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap empty_bitmap() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

Bitmap set_of(const std::vector<Cpu>& cpus) {
  Bitmap set = empty_bitmap();
  for (const Cpu& cpu : cpus) hwloc_bitmap_set(set.get(), cpu.id);
  return set;
}

/// The system's numbers for the objects that hold any of these hardware threads.
std::vector<int> holders(hwloc_topology_t topology, hwloc_obj_type_t type,
                         hwloc_const_cpuset_t set) {
  std::vector<int> numbers;
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr) {
    if (hwloc_bitmap_intersects(object->cpuset, set) != 0)
      numbers.push_back(static_cast<int>(object->os_index));
  }
  return numbers;
}

Bitmap bound_cpus(hwloc_topology_t topology) {
  Bitmap set = empty_bitmap();
  if (hwloc_get_cpubind(topology, set.get(), HWLOC_CPUBIND_THREAD) != 0) {
    hwloc_bitmap_copy(set.get(), hwloc_topology_get_allowed_cpuset(topology));
  }
  return set;
}

std::vector<Cpu> cpus_in(hwloc_topology_t topology, const Bitmap& set) {
  std::vector<Cpu> cpus;
  hwloc_obj_t thread = nullptr;
  while ((thread = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, thread)) != nullptr) {
    if (hwloc_bitmap_isset(set.get(), thread->os_index) == 0) continue;
    const auto* core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, thread);
    cpus.push_back({.core = static_cast<int>((core != nullptr ? core : thread)->logical_index),
                    .id = static_cast<int>(thread->os_index)});
  }
  return cpus;
}

}  // namespace

Topology::Topology(const std::string& synthetic) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0)
    throw VendorError("hwloc_topology_init", "hwloc cannot start");
  topology_.reset(topology, hwloc_topology_destroy);
  // With the whole machine in view, ranks in different cgroups number the cores alike.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  if (!synthetic.empty()) hwloc_topology_set_synthetic(topology, synthetic.c_str());
  if (hwloc_topology_load(topology) != 0)
    throw VendorError("hwloc_topology_load", "hwloc cannot read this node");
}

std::vector<Cpu> Topology::offered_cpus() const {
  const Bitmap set = bound_cpus(topology_.get());
  // Under OMP_PROC_BIND the runtime has already narrowed this thread to the first place.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) hwloc_bitmap_set(set.get(), id);
  }
  return cpus_in(topology_.get(), set);
}

void Topology::bind(const std::vector<Cpu>& cpus, int threads) const {
  const Bitmap set = set_of(cpus);
  hwloc_set_cpubind(topology_.get(), set.get(), HWLOC_CPUBIND_PROCESS);
  omp_set_dynamic(0);
  omp_set_num_threads(threads);
  // The runtime may bind the threads that it starts to the places that it saw at start-up.
#pragma omp parallel
  hwloc_set_cpubind(topology_.get(), set.get(), HWLOC_CPUBIND_THREAD);
}

Binding Topology::binding() const {
  const Bitmap set = bound_cpus(topology_.get());
  std::string list(hwloc_bitmap_list_snprintf(nullptr, 0, set.get()), '\0');
  hwloc_bitmap_list_snprintf(list.data(), list.size() + 1, set.get());
  Binding binding{
      .host = host_name(), .cpus = list, .cores = count_cores(cpus_in(topology_.get(), set))};

  const std::vector<int> nodes = holders(topology_.get(), HWLOC_OBJ_NUMANODE, set.get());
  if (nodes.size() == 1) binding.numa_node = nodes[0];
  return binding;
}

std::string Topology::cpu_model() const {
  hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* model =
      package == nullptr ? nullptr : hwloc_obj_get_info_by_name(package, "CPUModel");
  return model == nullptr ? "" : std::string(trim(model));
}

std::vector<Cpu> Topology::cpus(const std::string& list) const {
  const Bitmap set = empty_bitmap();
  hwloc_bitmap_list_sscanf(set.get(), list.c_str());
  return cpus_in(topology_.get(), set);
}

std::vector<int> Topology::numa_nodes_of(const std::vector<Cpu>& cpus) const {
  return holders(topology_.get(), HWLOC_OBJ_NUMANODE, set_of(cpus).get());
}

std::vector<int> Topology::sockets_of(const std::vector<Cpu>& cpus) const {
  return holders(topology_.get(), HWLOC_OBJ_PACKAGE, set_of(cpus).get());
}

std::optional<int> Topology::socket_of_numa_node(int numa_node) const {
  const auto* node = hwloc_get_numanode_obj_by_os_index(topology_.get(), numa_node);
  if (node == nullptr) return std::nullopt;
  const std::vector<int> sockets = holders(topology_.get(), HWLOC_OBJ_PACKAGE, node->cpuset);
  return sockets.size() == 1 ? std::optional(sockets[0]) : std::nullopt;
}

std::shared_ptr<void> Topology::place_memory(int numa_node) const {
  constexpr int flags = HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET;
  const std::shared_ptr<hwloc_bitmap_s> before = empty_bitmap();
  hwloc_membind_policy_t policy{};
  const Bitmap wanted = empty_bitmap();
  hwloc_bitmap_set(wanted.get(), numa_node);
  if (hwloc_get_membind(topology_.get(), before.get(), &policy, flags) != 0 ||
      hwloc_set_membind(topology_.get(), wanted.get(), HWLOC_MEMBIND_BIND, flags) != 0)
    return nullptr;
  return {before.get(), [topology = topology_, before, policy](void* /*unused*/) {
            hwloc_set_membind(topology.get(), before.get(), policy, flags);
          }};
}

std::optional<int> numa_node_of_device(const std::string& pci_address,
                                       const std::filesystem::path& root) {
  int node = -1;
  std::ifstream file(root / "sys/bus/pci/devices" / pci_address / "numa_node");
  return file >> node && node >= 0 ? std::optional(node) : std::nullopt;
}

}  // namespace gpugap
