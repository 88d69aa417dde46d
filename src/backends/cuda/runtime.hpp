#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <optional>

#include <string>
#include <type_traits>

#include "backends/operations.hpp"
#include "support/error.hpp"

namespace gpugap::cuda {

[[noreturn]] inline void fail(const char* call, const std::string& cause,
                              CallSite site = CallSite()) {
  cudaGetLastError();  // An error that is not sticky must not be blamed on the next variant.
  throw VendorError(call, cause, site);
}

inline void check(cudaError_t status, const char* call, CallSite site = CallSite()) {
  if (status != cudaSuccess) fail(call, cudaGetErrorString(status), site);
}

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

/// Owns a library's handle, which is a pointer.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

Buffer allocate(std::size_t bytes);
double free_bytes();

/// Times candidates for a few seconds at most. `launch` queues one, or returns false if it cannot
/// run.
std::optional<std::size_t> fastest_of(std::size_t count, cudaStream_t stream,
                                      const std::function<bool(std::size_t)>& launch);

/// Device memory that only grows.
class Workspace {
 public:
  std::byte* at_least(std::size_t bytes) {
    if (bytes > bytes_ || !buffer_) {
      buffer_.reset();
      buffer_ = allocate(bytes);
      bytes_ = bytes;
    }
    return buffer_.get();
  }

 private:
  Buffer buffer_ = no_buffer();
  std::size_t bytes_ = 0;
};

}  // namespace gpugap::cuda
