#pragma once

#include <cuda.h>
#include <cupti.h>

#include <string>

#include "preload/recorder.hpp"

// CUPTI and the driver are found at run time, so that the tracer loads where there is neither, and
// so that it uses the program's own CUPTI if that has one.
namespace gpugap::preload {

/// False, with the reason recorded, if there is no CUPTI for this driver.
bool load_cupti();

/// Null if neither CUPTI nor the driver has it.
void* cuda_function(const char* name);

std::string name_of(CUptiResult result);

template <class Result, class... Parameters, class... Values>
Result call_if_found(Result (*function)(Parameters...), Values... values) {
  constexpr int unknown_error = 999;  // In both libraries.
  const OwnCalls own;
  return function == nullptr ? static_cast<Result>(unknown_error) : function(values...);
}

}  // namespace gpugap::preload

#define GPUGAP_CUDA(name, ...)                                                                \
  call_if_found(                                                                              \
      [] {                                                                                    \
        static auto* const found = reinterpret_cast<decltype(&(name))>(cuda_function(#name)); \
        return found;                                                                         \
      }(),                                                                                    \
      __VA_ARGS__)
