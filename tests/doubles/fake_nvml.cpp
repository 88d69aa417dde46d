// Stands in for libnvidia-ml.so.1. The environment steers it:
//   FAKE_NVML_MHZ      the clock, of 2000
//   FAKE_NVML_REASONS  the bits of the throttle reasons
//   FAKE_NVML_LIMIT_W  the power limit, of 700
//   FAKE_NVML_LANES    the PCIe 5 link's, of 16
//   FAKE_NVML_GPUS     how many the node has
//   FAKE_NVML_ASLEEP   the link has one lane; the fake GPU unsets it with its first copy
//   FAKE_NVML_CONFINED it finds only FAKE_GPU_UUIDS, as under a cgroup
//   FAKE_NVML_WATTS    what each GPU draws; without it there is no energy counter
//   FAKE_NVML_PROCESSES how many compute on each
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

template <class T>
int answer(T* into, std::int64_t fallback, const char* variable = "", std::int64_t unit = 1) {
  const char* text = std::getenv(variable);
  *into = static_cast<T>((text == nullptr ? fallback : std::strtoll(text, nullptr, 0)) * unit);
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-named-parameter): the names are NVML's.
extern "C" {
int nvmlInit_v2() { return 0; }
int nvmlDeviceGetCount_v2(unsigned* count) { return answer(count, 1, "FAKE_NVML_GPUS"); }
int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  constexpr int not_found = 6;
  *device = nullptr;
  const char* own = std::getenv("FAKE_GPU_UUIDS");
  const bool confined = std::getenv("FAKE_NVML_CONFINED") != nullptr && own != nullptr;
  return confined && std::strstr(own, uuid) == nullptr ? not_found : 0;
}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, std::uintptr_t* device) {
  return answer(device, index);
}
int nvmlDeviceGetUUID(std::uintptr_t device, char* uuid, unsigned length) {
  std::snprintf(uuid, length, "GPU-%zu", device);
  return 0;
}
int nvmlDeviceGetTotalEnergyConsumption(void*, std::uint64_t* millijoules) {
  constexpr int not_supported = 3;
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  answer(millijoules, 0, "FAKE_NVML_WATTS", now / std::chrono::milliseconds(1));
  return *millijoules > 0 ? 0 : not_supported;
}
int nvmlDeviceGetComputeRunningProcesses_v3(void*, unsigned* count, void*) {
  constexpr int insufficient_size = 7;
  answer(count, 0, "FAKE_NVML_PROCESSES");
  return *count > 0 ? insufficient_size : 0;
}
int nvmlDeviceGetClockInfo(void*, int type, unsigned* mhz) {
  return type == 1 ? answer(mhz, 2000, "FAKE_NVML_MHZ") : answer(mhz, 3200);
}
int nvmlDeviceGetMaxClockInfo(void*, int, unsigned* mhz) { return answer(mhz, 2000); }
int nvmlDeviceGetCurrentClocksThrottleReasons(void*, std::uint64_t* bits) {
  return answer(bits, 0, "FAKE_NVML_REASONS");
}
int nvmlDeviceGetPerformanceState(void*, unsigned* state) { return answer(state, 0); }
int nvmlDeviceGetEnforcedPowerLimit(void*, unsigned* limit) {
  return answer(limit, 700, "FAKE_NVML_LIMIT_W", 1000);
}
int nvmlDeviceGetPowerManagementDefaultLimit(void*, unsigned* limit) {
  return answer(limit, 700'000);
}
int nvmlDeviceGetMaxPcieLinkGeneration(void*, unsigned* generation) {
  return answer(generation, 5);
}
int nvmlDeviceGetCurrPcieLinkWidth(void*, unsigned* lanes) {
  return answer(lanes, std::getenv("FAKE_NVML_ASLEEP") == nullptr ? 16 : 1, "FAKE_NVML_LANES");
}
int nvmlDeviceGetMaxPcieLinkWidth(void*, unsigned* lanes) { return answer(lanes, 16); }
}
// NOLINTEND(readability-identifier-naming,readability-named-parameter)
