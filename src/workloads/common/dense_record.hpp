#pragma once

#include "workloads/common/workload.hpp"

// What the dense workloads (conv, gemm, reduce) check and record alike.
namespace gpugap {

/// Positions in an output to check: both ends, and seeded ones between. Fewer where each is costly.
std::vector<Index> sample_positions(Index size, double terms_each);

/// The error that rounding explains in a sum of products, relative to its typical size.
double tolerance_of(Precision precision, double terms, const Method& method);

/// Collective. `differences` are this rank's, from direct sums of `terms` products of seeded
/// values.
Check check_samples(const Context& context, const std::vector<double>& differences, double terms,
                    double own_tolerance);

/// Adds the method, the kernels, and whether they or the library say that tensor cores were used.
void record_method(const Method& method, const Names& kernels, RunDetails& details);

}  // namespace gpugap
