#include "backends/cuda/backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/cudnn_module.hpp"
#include "backends/gpu_module.hpp"
#include "results/facts.hpp"
#include "support/error.hpp"

namespace gpugap {
namespace {

using cuda::check;

template <class Query>
std::string cuda_version(const Query& query) {
  int version = 0;
  query(&version);
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// As nvidia-smi prints it.
std::string format_uuid(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < sizeof(uuid.bytes); ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

class CudaProvider final : public GpuProvider {
 public:
  std::vector<Gpu> list() override {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
      throw UnavailableError(fmt::format("the driver supports CUDA {}, and gpugap was built for {}",
                                         cuda_version(cudaDriverGetVersion),
                                         cuda_version(cudaRuntimeGetVersion)));
    }
    if (status == cudaErrorNoDevice) throw UnavailableError("no GPU is visible to this job");
    check(status, "cudaGetDeviceCount");
    std::vector<Gpu> gpus;
    for (int device = 0; device < count; ++device) {
      cudaDeviceProp properties{};
      check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
      gpus.push_back({format_uuid(properties.uuid), static_cast<const char*>(properties.name),
                      fmt::format("{:04x}:{:02x}:{:02x}.0", properties.pciDomainID,
                                  properties.pciBusID, properties.pciDeviceID)});
    }
    return gpus;
  }

  std::unique_ptr<Backend> open(const std::string& uuid) override {
    const std::vector<Gpu> gpus = list();
    const auto index = std::ranges::find(gpus, uuid, &Gpu::uuid) - gpus.begin();
    return std::make_unique<CudaBackend>(static_cast<int>(index));
  }
};

}  // namespace

CudaBackend::CudaBackend(int device) {
  check(cudaSetDevice(device), "cudaSetDevice");
  add_stream();
  current_ = streams_[0].get();
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "cudaEventCreate");
    return Event(event);
  };
  order_ = make_event();
  origin_ = make_event();
}

void CudaBackend::add_stream() {
  cudaStream_t created = nullptr;
  check(cudaStreamCreate(&created), "cudaStreamCreate");
  streams_.emplace_back(created);
}

void CudaBackend::over_streams(Index streams, Index parts, const std::function<void(Index)>& work) {
  while (std::ssize(streams_) < streams) add_stream();
  const auto follow = [&](Index later, Index earlier) {
    check(cudaEventRecord(order_.get(), streams_[earlier].get()), "cudaEventRecord");
    check(cudaStreamWaitEvent(streams_[later].get(), order_.get()), "cudaStreamWaitEvent");
  };
  for (Index side = 1; side < streams; ++side) follow(side, 0);
  std::exception_ptr error;
  try {
    for (Index part = 0; part < parts; ++part) {
      current_ = streams_[part % streams].get();
      work(part);
    }
  } catch (const VendorError&) {
    error = std::current_exception();
  }
  current_ = streams_[0].get();
  for (Index side = 1; side < streams; ++side) follow(0, side);
  if (error) std::rethrow_exception(error);
}

bool CudaBackend::is_fast_in(Precision /*precision*/, bool /*convolution*/) { return true; }

std::unique_ptr<ConvPlan> CudaBackend::plan_convolution(const ConvShape& shape) {
  static auto* const plan =
      load_module<decltype(gpugap_plan_convolution)>("cudnn", "cuDNN", "gpugap_plan_convolution");
  static const Library cudnn = cuda::identify(
      "cudnn", "cuDNN",
      load_module<decltype(gpugap_cudnn_property)>("cudnn", "cuDNN", "gpugap_cudnn_property"));
  note_use(cudnn);
  return std::unique_ptr<ConvPlan>(plan(shape, current_));
}

void CudaBackend::synchronize() { check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize"); }

bool CudaBackend::is_idle() {
  const cudaError_t status = cudaStreamQuery(stream());
  if (status != cudaErrorNotReady) check(status, "cudaStreamQuery");
  if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();
  return status == cudaSuccess;
}

RunDetails CudaBackend::versions() {
  return {{facts::cuda_driver, cuda_version(cudaDriverGetVersion)},
          {facts::cuda_runtime, cuda_version(cudaRuntimeGetVersion)}};
}

void CudaBackend::restart() {
  synchronize();
  check(cudaEventRecord(origin_.get(), stream()), "cudaEventRecord");
  synchronize();
  origin_s_ = steady_seconds();
  marks_set_ = 0;
}

bool CudaBackend::mark() noexcept {
  // On a GPU that others share, even an event waits for a time slice, which the host does not.
  if (cudaStreamQuery(stream()) != cudaErrorNotReady) return false;
  if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();
  if (marks_set_ == marks_.size()) {
    cudaEvent_t event = nullptr;
    if (cudaEventCreate(&event) != cudaSuccess) return false;
    marks_.emplace_back(event);
  }
  cudaEventRecord(marks_[marks_set_++].get(), stream());
  return true;
}

std::vector<double> CudaBackend::moments() {
  synchronize();
  const double latest_s = steady_seconds();
  std::vector<double> moments;
  double moment = origin_s_;
  // From mark to mark, since a float holds only seven digits.
  for (std::size_t i = 0; i < marks_set_; ++i) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, (i == 0 ? origin_ : marks_[i - 1]).get(),
                               marks_[i].get()),
          "cudaEventElapsedTime");
    moment += milliseconds * 1e-3;
    moments.push_back(std::min(moment, latest_s));
  }
  return moments;
}

}  // namespace gpugap

gpugap::GpuProvider* gpugap_gpu_provider() {
  static gpugap::CudaProvider provider;
  return &provider;
}
