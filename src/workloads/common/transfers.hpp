#pragma once

#include "workloads/common/workload.hpp"

namespace gpugap {

/// Timed copies between the host and the device.
class Transfers {
 public:
  Transfers(const Context& context, Role role)
      : context_(context),
        to_device_(
            context.profile.declare({.name = "copy_to_device", .kind = Kind::copy, .role = role})),
        to_host_(
            context.profile.declare({.name = "copy_to_host", .kind = Kind::copy, .role = role})) {}

  Backend& host() const { return context_.host; }

  void upload(void* to, const void* host, std::size_t bytes) const {
    const auto timed = context_.profile.scope(to_device_, context_.device.clock());
    context_.device.upload(to, host, bytes);
  }

  void download(void* host, const void* from, std::size_t bytes) const {
    const auto timed = context_.profile.scope(to_host_, context_.device.clock());
    context_.device.download(host, from, bytes);
  }

 private:
  Context context_;
  RoutineId to_device_;
  RoutineId to_host_;
};

}  // namespace gpugap
