#pragma once

#include <span>

#include "sampler/process.hpp"

namespace gpugap::sampler {

/// The top of a thread's stack, as it was when its registers were taken.
struct StackCopy {
  Address start = 0;
  std::span<const std::byte> bytes;
};

/// As far as it can be followed. What lies outside the copy is read from the process as it is now.
Stack unwind(Process& process, const Registers& registers, const StackCopy& copy);

}  // namespace gpugap::sampler
