#pragma once

#include <dlfcn.h>

#include "backends/backend.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace gpugap {

inline std::filesystem::path module_path(const std::string& name) {
  return private_folder() / ("libgpugap_" + name + ".so");
}

/// A module's entry point. Throws, naming the `library` that it is for, if there is none.
template <class Entry>
Entry* load_module(const std::string& name, const std::string& library, const char* symbol) {
  if (!std::filesystem::exists(module_path(name))) throw NotBuiltError(library);
  void* module = dlopen(module_path(name).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, symbol);
  if (entry == nullptr) throw UnavailableError(library + " does not load: " + dlerror());
  return reinterpret_cast<Entry*>(entry);
}

/// Loads the CUDA module on first use, so that CPU nodes need no CUDA library.
GpuProvider& cuda_module();

}  // namespace gpugap

/// The module's entry point.
extern "C" gpugap::GpuProvider* gpugap_gpu_provider();
