#include "results/facts.hpp"
#include "workloads/specs.hpp"
#include "workloads/transfer/spec/route.hpp"

namespace gpugap {
namespace {

using transfer::Route;

std::optional<Objection> object_to_transfer(const Parameters& run) {
  if (!run.is("peer", "self") && !run.is("method", "auto"))
    return Objection{"method", "copies to a peer go through MPI, so method must be auto"};
  return object_to_size("count", {run.integer("bytes"), run.integer("count")}, 1);
}

MemoryNeed transfer_memory(const Parameters& run) {
  const Route route(run);
  const auto total = static_cast<double>(route.bytes * route.count);
  // Beside the two ends: what measures the limits, and for a peer two staging buffers.
  const double probes =
      2 * std::max(run.flag("merge") ? total : static_cast<double>(route.bytes), 0x1p26);
  const double ends_on_device = (route.from == "device" ? 1 : 0) + (route.to == "device" ? 1 : 0);
  if (!run.is("device", "gpu")) return {.host = 2 * total + probes};
  return {.host = (2 - ends_on_device) * total + probes,
          .device = ends_on_device * total + (ends_on_device == 2 ? 0x1p31 : probes)};
}

void add_pinning(const Route& route, std::vector<Remedy>& list) {
  const std::string side = route.to == "device" ? "from" : "to";
  list.push_back({.finding = "pageable_memory",
                  .changes = {{side, "registered"}},
                  .text = "Register the pageable buffer once, with cudaHostRegister.",
                  .alternative = true});
  list.push_back({.finding = "pageable_memory",
                  .changes = {{"method", "pipelined"}},
                  .text = "Copy in chunks through two pinned buffers, with threads moving one "
                          "while the GPU moves the other.",
                  .alternative = true});
  list.push_back({.finding = "pageable_memory",
                  .changes = {{side, "pinned"}, {"method", "auto"}},
                  .text = "Take the host buffer from cudaMallocHost. PyTorch: pin_memory=True."});
}

std::vector<Remedy> transfer_remedies(const Parameters& run, const Headroom& headroom) {
  const Route route(run);
  const bool faults = Route::is_pageable(route.to) && route.bytes >= Route::returned_bytes;
  std::vector<Remedy> list{
      {.finding = faults ? "first_touch" : "allocation_in_loop",
       .changes = {{"allocate", "once"}},
       .text = faults ? "Allocate the destination once and reuse it, to avoid page faults."
                      : "Allocate the destination once and reuse it."}};
  const double fixed_share = headroom.details.get(facts::latency_share).value_or(0);
  if (route.count > 1 && fixed_share > 0.15) {
    list.push_back({.finding = "small_calls",
                    .changes = {{"merge", true}},
                    .text = "Store the pieces contiguously, and copy them in one call."});
  }
  // Where the calls cost more than their bytes, faster memory is not the cure.
  if (route.peer != "self" || fixed_share > 0.3) return list;
  if (route.crosses_link() && (Route::is_pageable(route.from) || Route::is_pageable(route.to)))
    add_pinning(route, list);
  // An allocation that a slow copy hid may show once the copy is fast.
  list.push_back(list.front());
  list.back().round = 1;
  if (route.stays_on_host() && headroom.threads > 1) {
    list.push_back(
        {.finding = "too_few_host_cores",
         .changes = {{"method", "threaded"}},
         .text = "One core cannot saturate the memory bandwidth: split the copy among threads."});
  }
  if (headroom.details.get(facts::ranks_far_from_gpu) > 0 && route.crosses_link()) {
    list.push_back({.finding = "numa_misplaced",
                    .changes = {{"numa", "gpu"}},
                    .text = "Put the host buffer on the GPU's NUMA node, or better the whole rank: "
                            "srun --gpu-bind=closest."});
  }
  return list;
}

void describe_transfer(Run& run) {
  const Parameters& keys = run.parameters;
  if (!keys.is("method", "memcpy") && !keys.is("method", "threaded")) {
    run.details.set(facts::library_calls_per_pass,
                    keys.is("merge", true) ? 1 : keys.find_as<std::int64_t>("count").value_or(1));
  }
  // The pages of a small block come back from malloc.
  if (keys.find_as<std::int64_t>("bytes") < Route::returned_bytes) return;
  for (Routine& routine : run.routines) {
    if (routine.name == "first_touch") routine.details.set(facts::routine::faults_in_pages, true);
  }
}

Value device_for(const Parameters& run) { return Route(run).needs_gpu() ? "gpu" : "cpu"; }

}  // namespace

WorkloadSpec transfer_spec() {
  const Names memories{"heap", "vector", "pinned", "registered", "device"};
  Key bytes = size_key("bytes", "the size of one copy, on each rank");
  bytes.max = 0x1p48;
  bytes.takes_units = true;
  std::vector<Key> keys = with_common_keys(
      {bytes, size_key("count", "the copies in a pass", std::int64_t{1}),
       choice_key("from", memories,
                  "the source's kind of memory; heap is malloc, vector is std::vector, pinned is "
                  "cudaMallocHost, registered is malloc with cudaHostRegister"),
       choice_key("to", memories, "the destination's kind of memory, as for from"),
       choice_key("method", {"auto", "memcpy", "cuda_memcpy", "threaded", "pipelined"},
                  "auto is cuda_memcpy if an end is device, and else memcpy; threaded is memcpy in "
                  "threads; pipelined goes in chunks through pinned memory, in threads"),
       choice_key("allocate", {"once", "every_call"}, "when the destination is allocated"),
       flag_key("merge", Defines::way, false, "make all the copies in one call"),
       choice_key("peer", {"self", "same_node", "other_node"},
                  "whose memory the destination is; all ranks send at once, in a ring"),
       exchange_key(),
       choice_key("numa", {"local", "gpu"},
                  "put host memory on the NUMA node of the rank's cores, or of its GPU")});
  Key& device = *std::ranges::find(keys, "device", &Key::name);
  device.derive = device_for;
  return {.name = "transfer",
          .summary = "copies between kinds of memory; device is gpu by default where they need one",
          .keys = keys,
          .object = object_to_transfer,
          .memory = transfer_memory,
          .remedies = transfer_remedies,
          .remedies_on_cpu = true,
          .describe = describe_transfer};
}

}  // namespace gpugap
