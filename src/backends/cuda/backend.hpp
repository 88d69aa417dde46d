#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include "backends/backend.hpp"
#include "backends/cuda/runtime.hpp"

namespace gpugap {

/// One GPU, and one stream on it.
class CudaBackend final : public Backend, private DeviceClock {
 public:
  explicit CudaBackend(int device);

  DeviceClock* clock() override { return this; }
  void synchronize() override;
  Parameters libraries() override;
  double free_memory() override;

  Buffer allocate(std::size_t bytes) override;
  Buffer allocate_pinned(std::size_t bytes) override;
  SharedMemory allocate_shared(std::size_t bytes) override;
  std::shared_ptr<std::byte> open_shared(const std::string& handle) override;
  void upload(void* to, const void* host, std::size_t bytes) override;
  void download(void* host, const void* from, std::size_t bytes) override;
  void copy(void* to, const void* from, std::size_t bytes) override;
  void copy_blocks(const BlockCopy& blocks) override;
  void fill(void* to, unsigned char byte, std::size_t bytes) override;

  std::unique_ptr<FftPlan> plan_fft(const FftShape& shape, Direction direction) override;
  void gemm(const Gemm& product) override;
  void solve(const EigenProblem& problem) override;

  void launch(Index rows, Index columns, const Kernel& kernel) override;
  double sum(Index count, const Summand& summand) override;

 private:
  using Event = cuda::Owned<cudaEvent_t, cudaEventDestroy>;
  static constexpr std::size_t deepest_nesting = 16;

  void start() noexcept override;
  double stop() noexcept override;

  cudaStream_t stream() const { return stream_.get(); }
  // Created on first use: each costs time and memory that an FFT case should not pay.
  cublasHandle_t blas();
  cusolverDnHandle_t solver();

  cuda::Owned<cudaStream_t, cudaStreamDestroy> stream_;
  cuda::Owned<cublasHandle_t, cublasDestroy_v2> blas_;
  cuda::Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  std::vector<Event> starts_;
  Event end_;
  std::size_t depth_ = 0;
  cuda::Workspace workspace_;
};

}  // namespace gpugap
