#pragma once

#include "fixer/gpu/driver.hpp"

namespace gpugap::fix {

/// What the driver knows of an address. All zero for pageable memory.
struct Pointer {
  unsigned type = 0;
  unsigned is_managed = 0;
  unsigned long long buffer = 0;  ///< No two allocations of a process have the same.
  CUcontext context = nullptr;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  bool is_answered;

  explicit Pointer(Word address) {
    std::array asked{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_BUFFER_ID,        CU_POINTER_ATTRIBUTE_CONTEXT,
                     CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, asked.size()> answers{&type, &is_managed, &buffer, &context, &start, &bytes};
    is_answered = GPUGAP_DRIVER(cuPointerGetAttributes, unsigned{asked.size()}, asked.data(),
                                answers.data(), address);
  }
};

}  // namespace gpugap::fix
