#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpugap {

/// A file of the kernel's that counts energy.
struct HostCounter {
  std::filesystem::path file;
  std::string part;
  double joules_per_count = 1;
  double wraps_at = 0;  ///< 0 if it never does.

  std::optional<double> read() const;
};

/// Cray's counter of the whole node, or else RAPL's of each socket and its memory. Leaves out
/// those that this user may not read, and those that another counter includes.
std::vector<HostCounter> find_host_counters(const std::filesystem::path& root);

}  // namespace gpugap
