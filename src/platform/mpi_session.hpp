#pragma once

#include <string>

namespace gpugap {

/// MPI, from start to end of the process. If the launcher does not suit the library, the process
/// says so and ends.
class MpiSession {
 public:
  /// Told of threads, Open MPI takes locks that make a small message up to twice as slow.
  explicit MpiSession(bool works_in_threads);
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();
};

std::string mpi_library();

/// Whether this MPI, as launched, takes device pointers.
bool mpi_is_cuda_aware();

}  // namespace gpugap
