#include "backends/gpu_module.hpp"

#include <dlfcn.h>

#include "support/files.hpp"

namespace gpugap {
namespace {

GpuProvider& load() {
  const std::filesystem::path path = private_folder() / "libgpugap_cuda.so";
  if (!std::filesystem::exists(path)) throw std::runtime_error("gpugap was built without CUDA");
  // Looking for the driver first spares a CPU node the loading of cuBLAS.
  if (dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
    throw std::runtime_error("no GPU: this node has no NVIDIA driver");
  }
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "gpugap_gpu_provider");
  if (entry == nullptr) {
    throw std::runtime_error(std::string("the CUDA back end does not load: ") + dlerror());
  }
  return *reinterpret_cast<decltype(&gpugap_gpu_provider)>(entry)();
}

class LazyProvider final : public GpuProvider {
 public:
  std::vector<Gpu> list() override { return load().list(); }
  std::unique_ptr<Backend> open(const std::string& uuid) override { return load().open(uuid); }
};

}  // namespace

GpuProvider& cuda_module() {
  static LazyProvider provider;
  return provider;
}

}  // namespace gpugap
