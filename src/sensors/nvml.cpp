#include "sensors/nvml.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include "process/environment.hpp"
#include "results/facts.hpp"
#include "sensors/blocked_signals.hpp"
#include "support/text.hpp"

namespace gpugap::nvml {
namespace {

// The few declarations that are needed, since some CUDA toolkits come without nvml.h.
constexpr int success = 0;
constexpr int sm_clock = 1, memory_clock = 2;

void* library() {
  static void* const started = []() -> void* {
    const BlockedSignals blocked;  // It starts a thread.
    void* loaded = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    void* start = loaded == nullptr ? nullptr : dlsym(loaded, "nvmlInit_v2");
    return start != nullptr && reinterpret_cast<int (*)()>(start)() == success ? loaded : nullptr;
  }();
  return started;
}

/// Absent if there is no such function.
template <class... Arguments>
std::optional<int> call(const char* name, Arguments... arguments) {
  void* symbol = library() == nullptr ? nullptr : dlsym(library(), name);
  if (symbol == nullptr) return std::nullopt;
  return reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...);
}

/// Most queries give their answer through a last argument.
template <class Answer = unsigned, class... Arguments>
std::optional<Answer> ask(const char* query, Arguments... arguments) {
  Answer answer{};
  return call(query, arguments..., &answer) == success ? std::optional(answer) : std::nullopt;
}

std::optional<double> watts(const char* query, void* device) {
  const auto milliwatts = ask(query, device);
  return milliwatts ? std::optional(*milliwatts / 1e3) : std::nullopt;
}

/// Since Ampere, the plain query gives the mean of the last second, which is longer than many runs.
std::optional<double> present_watts(void* device) {
  struct {
    unsigned id = 186, scope = 0;  // NVML_FI_DEV_POWER_INSTANT
    std::int64_t time = 0, latency = 0;
    int type = 0, status = 0;
    unsigned milliwatts = 0, rest_of_value = 0;
  } field;
  if (call("nvmlDeviceGetFieldValues", device, 1, &field) == success && field.status == success)
    return field.milliwatts / 1e3;
  return watts("nvmlDeviceGetPowerUsage", device);
}

}  // namespace

double Link::bytes_per_second() const {
  constexpr std::array bits_per_lane{2.5e9 * 8 / 10,   5e9 * 8 / 10,     8e9 * 128 / 130,
                                     16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
  if (generation < 1 || generation > std::ssize(bits_per_lane)) return 0;
  return bits_per_lane.at(generation - 1) * lanes / 8;
}

std::optional<Device> Device::find(const std::string& uuid) {
  const auto handle = ask<void*>("nvmlDeviceGetHandleByUUID", uuid.c_str());
  return handle ? std::optional(Device(*handle)) : std::nullopt;
}

std::optional<Reading> Device::read() const {
  const auto clock = ask("nvmlDeviceGetClockInfo", handle_, sm_clock);
  auto reasons = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons", handle_);
  if (!reasons) reasons = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons", handle_);
  if (!clock || !reasons) return std::nullopt;
  return Reading{.clock_mhz = static_cast<double>(*clock),
                 .memory_clock_mhz = ask("nvmlDeviceGetClockInfo", handle_, memory_clock),
                 .power_state = ask("nvmlDeviceGetPerformanceState", handle_),
                 .power_w = present_watts(handle_),
                 .reasons = *reasons};
}

std::optional<double> Device::max_clock_mhz() const {
  return ask("nvmlDeviceGetMaxClockInfo", handle_, sm_clock);
}

std::optional<double> Device::power_limit_w() const {
  return watts("nvmlDeviceGetEnforcedPowerLimit", handle_);
}

std::optional<double> Device::default_power_limit_w() const {
  return watts("nvmlDeviceGetPowerManagementDefaultLimit", handle_);
}

std::optional<Link> Device::link() const {
  // Not the current generation, which falls while the GPU idles.
  const auto generation = ask<int>("nvmlDeviceGetMaxPcieLinkGeneration", handle_);
  const auto lanes = ask<int>("nvmlDeviceGetCurrPcieLinkWidth", handle_);
  if (!generation || !lanes) return std::nullopt;
  return Link{*generation, *lanes,
              ask<int>("nvmlDeviceGetMaxPcieLinkWidth", handle_).value_or(*lanes)};
}

std::optional<double> Device::energy_j() const {
  const auto millijoules = ask<std::uint64_t>("nvmlDeviceGetTotalEnergyConsumption", handle_);
  return millijoules ? std::optional(static_cast<double>(*millijoules) / 1e3) : std::nullopt;
}

std::optional<int> Device::count_processes() const {
  constexpr int no_room_for_them = 7;
  int count = 0;
  const auto status = call("nvmlDeviceGetComputeRunningProcesses_v3", handle_, &count, nullptr);
  return status == success || status == no_room_for_them ? std::optional(count) : std::nullopt;
}

std::optional<int> count_devices() { return ask<int>("nvmlDeviceGetCount_v2"); }

Names list_devices() {
  Names uuids(count_devices().value_or(0));
  for (int index = 0; index < std::ssize(uuids); ++index) {
    std::array<char, 96> uuid{};
    if (const auto handle = ask<void*>("nvmlDeviceGetHandleByIndex_v2", index))
      call("nvmlDeviceGetUUID", *handle, uuid.data(), unsigned{uuid.size()});
    uuids[index] = uuid.data();
  }
  return uuids;
}

Names list_visible_devices() {
  Names all = list_devices();
  if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) return all;
  const std::string list = environment("CUDA_VISIBLE_DEVICES");
  Names visible;
  for (const std::string_view entry : split(list, ',')) {
    const auto named = std::ranges::find_if(all, [&](const std::string& uuid) {
      return entry.starts_with("GPU-") ? uuid.starts_with(entry)
                                       : parse_integer(entry) == &uuid - all.data();
    });
    if (named == all.end()) return {};
    visible.push_back(*named);
  }
  return visible;
}

Names name_reasons(std::uint64_t reasons) {
  constexpr std::array by_bit{
      "",        "clock_setting",    power_cap_reason, "hardware_slowdown", "sync_boost",
      "thermal", "hardware_thermal", "power_brake",    "display_clock"};
  Names names;
  for (std::size_t bit = 1; bit < by_bit.size(); ++bit) {
    if ((reasons >> bit & 1U) != 0) names.emplace_back(by_bit.at(bit));
  }
  return names;
}

}  // namespace gpugap::nvml
