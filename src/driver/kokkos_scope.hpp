#pragma once

#include "workloads/common/workload.hpp"

namespace gpugap {

/// While this lives, Kokkos runs the bodies that the workload gives to `device`.
class KokkosScope {
 public:
  /// Collective. Throws Skip if there is no Kokkos, or it runs on the other sort of processor.
  KokkosScope(const Communicator& ranks, Backend& device, int threads);
  KokkosScope(const KokkosScope&) = delete;
  KokkosScope& operator=(const KokkosScope&) = delete;
  ~KokkosScope() { device_.use_loops(nullptr); }

  /// Adds the version and the execution space, and notes if that had other threads than the run.
  void describe(Run& run) const;

 private:
  Backend& device_;
  std::unique_ptr<Loops> loops_;
};

}  // namespace gpugap
