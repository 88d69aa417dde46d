#pragma once

#include <functional>

#include "fixer/gpu/driver.hpp"

// What the fixes must know of the program's CUDA contexts.
namespace gpugap::fix {

/// One life of a context: after a reset, the same handle is another one.
struct Context {
  CUcontext handle;
  unsigned long long id;
  CUdevice device;
  std::uint64_t gpu;  ///< The same in all processes.
  std::size_t gpu_bytes;
  std::atomic<bool> has_ended;
};

/// Null if there is none, or the driver is older than CUDA 12.
const Context* current_context();
bool has_several_contexts();
bool has_peer_access();
bool is_capturing();

/// Makes a context the current one, while it lives.
class ScopedContext {
 public:
  explicit ScopedContext(const Context& context);
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
  ~ScopedContext();

  bool holds() const { return holds_; }

 private:
  bool holds_;
};

/// Waits for the context's work, as freeing its memory would. If it cannot, it says why.
std::optional<Outcome> wait_for(const Context& context);

using Contexts = std::function<bool(const Context&)>;
/// Lets go of what a fix keeps in those contexts.
using GiveBack = void(const Contexts&);
/// No context ends while this runs.
void give_back(const Contexts& which);
/// Waits for another thread's give_back().
void wait_for_giving_back();

namespace contexts {
const Hook* hook_for(std::string_view symbol);
}
namespace pool {
GiveBack give_back;
}
namespace cufft_plans {
GiveBack give_back;
}

}  // namespace gpugap::fix
