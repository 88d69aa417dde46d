#pragma once

#include <cuda.h>

#include "fixer/hook.hpp"

namespace gpugap::fix {

/// The driver's own function, past any hook. Null if the program has not loaded the driver.
void* driver_function(const char* name, std::atomic<void*>& known);

template <class... Parameters, class... Values>
CUresult call_driver(CUresult (*function)(Parameters...), Values... values) {
  return function == nullptr ? CUDA_ERROR_NOT_FOUND : function(values...);
}

/// By the name that the driver exports, with any suffix for per-thread streams.
const Hook* find_driver_hook(std::span<const Hook> hooks, std::string_view symbol);

/// A hook that goes by the first argument at most, which all versions of the function have.
constexpr Hook any_version(const char* name, Word (*take)(Call&)) {
  return {.name = name, .take = take, .suits_any_version = true};
}

/// While it lives, this thread's calls do not spoil another thread's graph capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { exchange(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { exchange(); }

 private:
  void exchange();

  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace gpugap::fix

#define GPUGAP_QUOTED(name) #name
/// Whether that call of the driver succeeds.
#define GPUGAP_DRIVER(name, ...)                                   \
  (call_driver([] {                                                \
     static constinit std::atomic<void*> address_in_driver;        \
     return reinterpret_cast<decltype(&(name))>(                   \
         driver_function(GPUGAP_QUOTED(name), address_in_driver)); \
   }() __VA_OPT__(, ) __VA_ARGS__) == CUDA_SUCCESS)
