#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/parameters.hpp"

// NVIDIA's management library, loaded where it exists. gpugap only ever reads from it.
namespace gpugap::nvml {

struct Reading {
  double clock_mhz = 0;
  std::optional<double> memory_clock_mhz, power_state, power_w;
  std::uint64_t reasons = 0;  ///< Why the clock is not higher, as NVML's bits.
};

struct Link {
  int generation = 0, lanes = 0, most_lanes = 0;

  /// Each way, less the line code. Packet headers take about a tenth more.
  double bytes_per_second() const;
};

/// A value is absent if this GPU or its driver does not report it.
class Device {
 public:
  static std::optional<Device> find(const std::string& uuid);

  std::optional<Reading> read() const;
  std::optional<double> max_clock_mhz() const;
  std::optional<double> power_limit_w() const;
  std::optional<double> default_power_limit_w() const;
  std::optional<Link> link() const;
  /// Since the driver was loaded. Reading it takes some milliseconds.
  std::optional<double> energy_j() const;
  /// Those that compute on it.
  std::optional<int> count_processes() const;

 private:
  explicit Device(void* handle) : handle_(handle) {}

  void* handle_;
};

/// The node's GPUs that the job's cgroup allows, whatever CUDA_VISIBLE_DEVICES says.
std::optional<int> count_devices();
/// Their UUIDs.
Names list_devices();
/// Those of them that CUDA_VISIBLE_DEVICES leaves. None if it names one that is not there.
Names list_visible_devices();

/// Being idle is not throttling, and is left out.
Names name_reasons(std::uint64_t reasons);

}  // namespace gpugap::nvml
