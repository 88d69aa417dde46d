#pragma once

#include "cases/spec.hpp"

namespace gpugap::calls {

/// Calls that do the same work in the same way, such as a forward and an inverse transform.
struct Shape {
  const WorkloadSpec* spec;
  Parameters keys;
  bool on_gpu;
  std::string name;
  std::int64_t calls = 0;
  double seconds = 0;
  Names comments;  ///< For its case.
};

}  // namespace gpugap::calls
