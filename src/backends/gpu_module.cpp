#include "backends/gpu_module.hpp"

#include "support/error.hpp"

namespace gpugap {
namespace {

GpuProvider& load() {
  // Looking for the driver first spares a CPU node the loading of cuBLAS.
  if (std::filesystem::exists(module_path("cuda")) &&
      dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
    throw UnavailableError("no GPU: this node has no NVIDIA driver");
  }
  return *load_module<decltype(gpugap_gpu_provider)>("cuda", "CUDA", "gpugap_gpu_provider")();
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
