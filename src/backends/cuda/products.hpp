#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include <map>

#include "backends/convolution.hpp"
#include "backends/cuda/runtime.hpp"

namespace gpugap::cuda {

/// GEMMs: cuBLAS's own choice, or the fastest of cuBLASLt's candidates.
class Products {
 public:
  Products();
  ~Products();

  void multiply(const Gemm& product, cudaStream_t stream);
  const Method& last_method() const { return method_; }

 private:
  class Searched;

  Owned<cublasHandle_t, cublasDestroy_v2> handle_;
  cudaStream_t stream_ = nullptr;
  Buffer workspace_;
  std::map<std::vector<Index>, std::unique_ptr<Searched>> searched_;
  Method method_;
};

}  // namespace gpugap::cuda
