#pragma once

#include <optional>
#include <string_view>

#include "preload/gpu/activity.hpp"
#include "preload/gpu/libraries.hpp"

// The calls of CUDA's driver that the tracer follows. Every runtime and library ends up in them.
namespace gpugap::preload {

/// What a call asks of the device.
struct Request {
  CUstream stream = nullptr;
  std::array<std::int64_t, 3> grid{};
  std::array<std::int64_t, 3> block{};
  unsigned shared_bytes = 0;
  CUfunction function = nullptr;
  std::size_t bytes = 0;
  const char* from = nullptr;  ///< "device", "pinned" or "pageable".
  const char* to = nullptr;

  void describe(Shape& shape) const;
};

struct DriverCall {
  std::string_view prefix;  ///< Of the driver's name for it.
  const char* name;         ///< As the runtime spells it, which is how users know it.
  Group group;
  Use use = Use::work;
  std::optional<Work> work;
  Request (*read)(const void* parameters) = nullptr;
};

/// Null for a call that is not followed.
const DriverCall* driver_call_named(std::string_view name);

}  // namespace gpugap::preload
