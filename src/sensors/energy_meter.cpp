#include "sensors/energy_meter.hpp"

#include "process/allocation.hpp"
#include "process/environment.hpp"
#include "sensors/periodic.hpp"

namespace gpugap {

EnergyMeter::EnergyMeter(const Names& gpus, const std::filesystem::path& root) {
  for (const std::string& uuid : gpus) {
    if (const auto device = nvml::Device::find(uuid); device && device->energy_j())
      gpus_.push_back({uuid, *device});
  }
  for (const HostCounter& counter : find_host_counters(root)) host_.push_back({counter});
}

void EnergyMeter::start(int own_processes) {
  for (OfGpu& gpu : gpus_) {
    gpu.is_shared = gpu.device.count_processes() > own_processes;
    gpu.start_j = gpu.device.energy_j();
  }
  for (OfHost& each : host_) each = {each.counter, each.counter.read()};
  // A socket's counter can wrap in under three minutes.
  if (std::ranges::any_of(host_, [](const OfHost& each) { return each.counter.wraps_at > 0; }))
    follower_ = read_periodically(std::chrono::seconds(20), [this] { follow_host(); });
}

void EnergyMeter::follow_host() {
  for (OfHost& each : host_) {
    const auto now = each.last ? each.counter.read() : std::nullopt;
    if (now) each.counted += *now - *each.last + (now < each.last ? each.counter.wraps_at : 0);
    each.last = now;
  }
}

EnergyReadings EnergyMeter::stop() {
  follower_ = {};
  follow_host();
  const std::string host = host_name();
  EnergyReadings readings;
  for (const OfGpu& gpu : gpus_) {
    if (const auto end_j = gpu.device.energy_j(); gpu.start_j && end_j > gpu.start_j)
      readings.push_back({host, energy_part::gpu, gpu.uuid, *end_j - *gpu.start_j, gpu.is_shared});
  }
  for (const auto& [counter, last, counted] : host_) {
    const auto spoils_part = [&part = counter.part](const OfHost& other) {
      return other.counter.part == part && !(other.last && other.counted > 0);
    };
    if (std::ranges::any_of(host_, spoils_part)) continue;
    readings.push_back({host, counter.part, counter.file, counted * counter.joules_per_count,
                        has_only_part_of_node()});
  }
  return readings;
}

}  // namespace gpugap
