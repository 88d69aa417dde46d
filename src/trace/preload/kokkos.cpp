#include <dlfcn.h>

#include <cstdlib>

#include "preload/call.hpp"
#include "preload/ranges.hpp"

// The tracer as a Kokkos Tools library. A kernel has its label on any device, so the two line up.
namespace gpugap::preload {
namespace {

constexpr char regions = 0;  // Its address is their domain.

void begin_kernel(const char* label, std::uint64_t* id) {
  const bool counts = recording() && self.call == nullptr;
  *id = counts ? begin_call(named_row(label, Group::kernel, Use::work), Family::kokkos) : 0;
}

/// Kokkos before 3.7 reads only a variable that later ones warn of.
[[gnu::constructor]] void serve_old_kokkos() {
  const char* tools = std::getenv("KOKKOS_TOOLS_LIBS");
  if (tools != nullptr && dlsym(RTLD_DEFAULT, "_ZN6Kokkos10initializeERiPPc") != nullptr &&
      dlsym(RTLD_DEFAULT, "_ZN6Kokkos10initializeERKNS_22InitializationSettingsE") == nullptr) {
    setenv("KOKKOS_PROFILE_LIBRARY", tools, 0);
  }
  dlerror();
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_request_tool_settings(std::uint32_t /*count*/, bool* fence_around_each_kernel) {
  *fence_around_each_kernel = false;
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  begin_kernel(label, id);
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  begin_kernel(label, id);
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t /*device*/, std::uint64_t* id) {
  begin_kernel(label, id);
}
void kokkosp_end_parallel_for(std::uint64_t id) { end_call(id); }
void kokkosp_end_parallel_reduce(std::uint64_t id) { end_call(id); }
void kokkosp_end_parallel_scan(std::uint64_t id) { end_call(id); }

void kokkosp_push_profile_region(const char* name) { push_range(&regions, name); }
void kokkosp_pop_profile_region() { pop_range(&regions); }
}
#pragma GCC visibility pop

}  // namespace gpugap::preload
