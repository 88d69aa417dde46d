#include "platform/nvml.hpp"

#include <dlfcn.h>

#include <array>

#include "results/facts.hpp"

namespace gpugap::nvml {
namespace {

// The few declarations that are needed, since some CUDA toolkits come without nvml.h.
constexpr int success = 0;
constexpr int sm_clock = 1, memory_clock = 2;

void* library() {
  static void* const started = []() -> void* {
    void* loaded = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    void* start = loaded == nullptr ? nullptr : dlsym(loaded, "nvmlInit_v2");
    return start != nullptr && reinterpret_cast<int (*)()>(start)() == success ? loaded : nullptr;
  }();
  return started;
}

/// Every query gives its answer through a last argument.
template <class Answer = unsigned, class... Arguments>
std::optional<Answer> ask(const char* query, Arguments... arguments) {
  void* symbol = library() == nullptr ? nullptr : dlsym(library(), query);
  Answer answer{};
  if (symbol == nullptr ||
      reinterpret_cast<int (*)(Arguments..., Answer*)>(symbol)(arguments..., &answer) != success)
    return std::nullopt;
  return answer;
}

std::optional<double> watts(const char* query, void* device) {
  const auto milliwatts = ask(query, device);
  return milliwatts ? std::optional(*milliwatts / 1e3) : std::nullopt;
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
                 .power_w = watts("nvmlDeviceGetPowerUsage", handle_),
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

std::optional<int> count_devices() { return ask<int>("nvmlDeviceGetCount_v2"); }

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
