#pragma once

#include <cusolverDn.h>

#include "backends/backend.hpp"
#include "backends/cuda/products.hpp"
#include "backends/cuda/runtime.hpp"

namespace gpugap {
namespace cuda {

/// `property` is the library's query, such as cufftGetProperty.
template <class Property>
Library identify(const char* key, const std::string& name, const Property& property) {
  std::string version;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int number = 0;
    property(part, &number);
    version += (version.empty() ? "" : ".") + std::to_string(number);
  }
  return {key, version, name + " " + version};
}

}  // namespace cuda

/// One GPU, and the stream that its work is queued on.
class CudaBackend final : public Backend, private DeviceClock {
 public:
  explicit CudaBackend(int device);

  DeviceClock* clock() override { return this; }
  void* native_stream() override { return stream(); }
  void synchronize() override;
  bool is_idle() override;
  RunDetails versions() override;
  double free_memory() override;
  Index bytes_beyond_cache(int /*ranks*/) override { return 640 << 20; }

  Buffer allocate(std::size_t bytes) override;
  Buffer allocate_pinned(std::size_t bytes) override;
  std::shared_ptr<void> register_host(void* start, std::size_t bytes) override;
  SharedMemory allocate_shared(std::size_t bytes) override;
  std::shared_ptr<std::byte> open_shared(const std::string& handle) override;
  void upload(void* to, const void* host, std::size_t bytes) override;
  void download(void* host, const void* from, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_blocks(const BlockCopy& blocks) override;
  void fill(void* to, unsigned char byte, std::size_t bytes) override;

  std::unique_ptr<FftPlan> plan_fft(const FftShape& shape, Direction direction) override;
  void gemm(const Gemm& product) override;
  Method last_gemm() override;
  std::unique_ptr<ConvPlan> plan_convolution(const ConvShape& shape) override;
  void copy_tensor(const Tensor& to, const Tensor& from) override;
  void reduce(Array values, Index count, double* result) override;
  bool is_fast_in(Precision precision, bool convolution) override;
  void solve(const EigenProblem& problem) override;

  void launch(Index rows, Index columns, const Kernel& kernel) override;
  double sum(Index count, const Summand& summand) override;

  void over_streams(Index streams, Index parts, const std::function<void(Index)>& work) override;
  Names kernels_of(const std::function<void()>& work) override;
  std::function<void()> record(const std::function<void()>& work) override;

 private:
  using Event = cuda::Owned<cudaEvent_t, cudaEventDestroy>;

  void restart() override;
  bool mark() noexcept override;
  std::vector<double> moments() override;

  cuda::Owned<cudaGraph_t, cudaGraphDestroy> capture(const std::function<void()>& work);
  void add_stream();
  cudaStream_t stream() const { return current_; }
  // Created on first use: each costs time and memory that an FFT case should not pay.
  cuda::Products& products();
  cusolverDnHandle_t solver();

  std::vector<cuda::Owned<cudaStream_t, cudaStreamDestroy>> streams_;
  cudaStream_t current_ = nullptr;  ///< The first, except inside over_streams().
  std::unique_ptr<cuda::Products> products_;
  cuda::Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Event order_, origin_;
  double origin_s_ = 0;       ///< On the host's clock.
  std::vector<Event> marks_;  ///< Kept for the next recording.
  std::size_t marks_set_ = 0;
  cuda::Workspace workspace_;
};

}  // namespace gpugap
