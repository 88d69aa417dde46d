#pragma once

#include <thread>

#include "platform/team.hpp"
#include "results/details.hpp"
#include "sensors/nvml.hpp"

namespace gpugap {

/// Reads a GPU's clocks from a thread of its own: between samples the GPU is idle, and says so.
class ClockWatch {
 public:
  struct Span {
    double start, end;
  };

  /// With no device it watches nothing, but still takes part in finish().
  explicit ClockWatch(std::optional<nvml::Device> device);

  /// Collective. The details of the GPU whose clock was lowest over these samples, and the samples
  /// in which any GPU was throttled. Empty if no rank could read its GPU.
  RunDetails finish(const Communicator& ranks, const std::vector<Span>& samples);

 private:
  struct Timed : nvml::Reading {
    double at;
  };

  std::vector<Timed> readings_of(Span sample) const;

  std::optional<nvml::Device> device_;
  std::vector<Timed> readings_;
  std::jthread thread_;
};

}  // namespace gpugap
