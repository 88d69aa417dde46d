#include "fixer/gpu/driver.hpp"

#include <dlfcn.h>

namespace gpugap::fix {

void* driver_function(const char* name, std::atomic<void*>& known) {
  if (known.load(std::memory_order_relaxed) == nullptr) {
    if (void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) known = dlsym(driver, name);
    dlerror();
  }
  return known.load(std::memory_order_relaxed);
}

const Hook* find_driver_hook(std::span<const Hook> hooks, std::string_view symbol) {
  if (!symbol.starts_with("cu")) return nullptr;
  if (symbol.ends_with("_ptds") || symbol.ends_with("_ptsz")) symbol.remove_suffix(5);
  if (const Hook* hook = find_hook(hooks, symbol)) return hook;
  const Hook* hook = find_hook(hooks, symbol.substr(0, symbol.find("_v")));
  return hook != nullptr && hook->suits_any_version ? hook : nullptr;
}

void RelaxedCapture::exchange() {
  static_cast<void>(GPUGAP_DRIVER(cuThreadExchangeStreamCaptureMode, &mode_));
}

}  // namespace gpugap::fix
