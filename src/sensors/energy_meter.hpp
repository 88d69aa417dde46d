#pragma once

#include <thread>

#include "results/energy.hpp"
#include "sensors/host_counters.hpp"
#include "sensors/nvml.hpp"

namespace gpugap {

/// Reads energy counters at the two ends of a window.
class EnergyMeter {
 public:
  /// Of these GPUs and this host, it takes those that it can read.
  explicit EnergyMeter(const Names& gpus, const std::filesystem::path& root = "/");
  EnergyMeter(const EnergyMeter&) = delete;
  EnergyMeter& operator=(const EnergyMeter&) = delete;

  bool has_counters() const { return !gpus_.empty() || !host_.empty(); }
  /// A GPU that has more than `own_processes` now is shared.
  void start(int own_processes = 0);
  /// Without the counters that failed or stood still.
  EnergyReadings stop();

 private:
  struct OfGpu {
    std::string uuid;
    nvml::Device device;
    std::optional<double> start_j;
    bool is_shared = false;
  };
  struct OfHost {
    HostCounter counter;
    std::optional<double> last;  ///< Absent once a reading has failed.
    double counted = 0;
  };
  void follow_host();

  std::vector<OfGpu> gpus_;
  std::vector<OfHost> host_;
  std::jthread follower_;
};

}  // namespace gpugap
