// Every input is 1 + 2^-12, which TF32 rounds to 1. So each result says which math made it.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cudnn.h>

#include <cmath>

#include "scenarios.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

constexpr int side = 512;
constexpr float one = 1, zero = 0;

template <class T>
T* filled(std::size_t count) {
  const std::vector<T> host(count, T(1 + 1.0 / 4096));
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  check(cudaMemcpy(data, host.data(), count * sizeof(T), cudaMemcpyDefault));
  return data;
}

template <class T>
void tell(const char* what, T* result, double terms) {
  T value = 0;
  check(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDefault));
  check(cudaMemset(result, 0, sizeof value));
  const bool is_rounded = value == terms;
  expect(is_rounded || std::abs(value / terms - std::pow(1 + 1.0 / 4096, 2)) < 1e-4);
  std::printf("%s %s\n", what, is_rounded ? "rounded" : "full");
}

void products() {
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const auto* a = filled<float>(2 * side * side);
  auto* c = filled<float>(2 * side * side);
  const auto n = CUBLAS_OP_N;
  const auto real = CUDA_R_32F;
  const auto pedantic = CUBLAS_COMPUTE_32F_PEDANTIC;
  for (const cublasMath_t mode : {CUBLAS_DEFAULT_MATH, CUBLAS_PEDANTIC_MATH}) {
    cublasMath_t after{};
    check(cublasSetMathMode(blas, mode));
    check(cublasSgemm(blas, n, n, side, side, side, &one, a, side, a, side, &zero, c, side));
    tell("sgemm", c, side);
    check(cublasGetMathMode(blas, &after));
    expect(after == mode);
  }
  check(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH));
  check(cublasGemmEx(blas, n, n, side, side, side, &one, a, real, side, a, real, side, &zero, c,
                     real, side, pedantic, CUBLAS_GEMM_DEFAULT));
  tell("ex", c, side);
  check(cublasGemmStridedBatchedEx(blas, n, n, side, side, side, &one, a, real, side, 0, a, real,
                                   side, 0, &zero, c, real, side, side * side, 2,
                                   CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  tell("strided", c, side);
  const auto* wide = filled<double>(side * side);
  auto* wide_c = filled<double>(side * side);
  const double wide_one = 1;
  const double wide_zero = 0;
  check(cublasDgemm(blas, n, n, side, side, side, &wide_one, wide, side, wide, side, &wide_zero,
                    wide_c, side));
  tell("dgemm", wide_c, side);
  expect(cublasSgemm(blas, n, n, side, side, side, &one, a, 1, a, side, &zero, c, side) ==
         CUBLAS_STATUS_INVALID_VALUE);
}

void convolutions() {
  constexpr int batch = 16, channels = 128, width = 34, out_width = 32;
  cudnnHandle_t dnn = nullptr;
  cudnnTensorDescriptor_t in = nullptr;
  cudnnTensorDescriptor_t out = nullptr;
  cudnnFilterDescriptor_t filter = nullptr;
  cudnnConvolutionDescriptor_t layer = nullptr;
  check(cudnnCreate(&dnn));
  check(cudnnCreateTensorDescriptor(&in));
  check(cudnnCreateTensorDescriptor(&out));
  check(cudnnCreateFilterDescriptor(&filter));
  check(cudnnCreateConvolutionDescriptor(&layer));
  const auto nchw = CUDNN_TENSOR_NCHW;
  const auto real = CUDNN_DATA_FLOAT;
  check(cudnnSetTensor4dDescriptor(in, nchw, real, batch, channels, width, width));
  check(cudnnSetTensor4dDescriptor(out, nchw, real, batch, channels, out_width, out_width));
  check(cudnnSetFilter4dDescriptor(filter, real, nchw, channels, channels, 3, 3));
  check(cudnnSetConvolution2dDescriptor(layer, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, real));
  check(cudnnSetConvolutionMathType(layer, CUDNN_FMA_MATH));
  const auto* x = filled<float>(batch * channels * width * width);
  auto* result = filled<float>(batch * channels * width * width);
  void* space = filled<float>(64 * megabyte);
  const auto forward = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  const auto backward = CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
  std::size_t bytes = 0;
  check(cudnnGetConvolutionForwardWorkspaceSize(dnn, in, filter, layer, out, forward, &bytes));
  check(cudnnConvolutionForward(dnn, &one, in, x, filter, x, layer, forward, space, bytes, &zero,
                                out, result));
  tell("forward", result, 9 * channels);
  check(
      cudnnGetConvolutionBackwardDataWorkspaceSize(dnn, filter, out, layer, in, backward, &bytes));
  check(cudnnConvolutionBackwardData(dnn, &one, filter, x, out, x, layer, backward, space, bytes,
                                     &zero, in, result));
  tell("backward", result, channels);
  // Enough without tensor cores, and too little for them.
  check(cudnnConvolutionForward(dnn, &one, in, x, filter, x, layer, forward, space, megabyte, &zero,
                                out, result));
  tell("cramped", result, 9 * channels);
  cudnnMathType_t after{};
  check(cudnnGetConvolutionMathType(layer, &after));
  expect(after == CUDNN_FMA_MATH);
}

}  // namespace

int main(int argc, char** argv) {
  return run_scenario(argc, argv, {{"products", products}, {"convolutions", convolutions}});
}
