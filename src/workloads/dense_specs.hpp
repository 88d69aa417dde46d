#pragma once

#include "workloads/specs.hpp"

// What the specs of conv, gemm, reduce, stream and launch have in common.
namespace gpugap {

Key elements_key(std::string help);
Key array_precision_key();
/// `own`, then precision, tensor_cores, data, allocate and the keys of every workload.
std::vector<Key> with_dense_keys(std::vector<Key> own);

/// On a CPU, where reduced precisions may run as fp32, this errs on the large side.
double element_bytes(const Parameters& run);
/// `arrays` on the device, `moved` of them also on the host if `data` says so, and room to measure
/// the limits.
MemoryNeed dense_memory(const Parameters& run, double arrays, double moved);
/// All of it on the run's device.
PassEffort on_own_device(const Parameters& run, const Effort& effort);
/// `launches` passes over `arrays` arrays of `elements`.
PassEffort array_effort(const Parameters& run, double arrays);
/// One rank's share of `elements`.
double own_array_bytes(const Parameters& run);
/// More ranks than that would idle, where threads would not.
std::int64_t one_rank_per_item(const Parameters& run);

Remedy resident_data_remedy();
/// Allocating once, resident data and tensor cores.
std::vector<Remedy> first_dense_remedies(const Parameters& run,
                                         const std::string& tensor_core_call);
/// fp32, on a device that was measured to be far slower at fp64.
void add_precision_remedy(const Headroom& headroom, std::vector<Remedy>& remedies);

}  // namespace gpugap
