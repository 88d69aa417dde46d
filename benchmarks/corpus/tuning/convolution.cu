// A convolution in half precision through cuDNN, with the default math type.
#include <cuda_fp16.h>
#include <cudnn.h>

#include "../common.hpp"

int main() {
  const int batch = 32, channels = 128, side = 128, taps = 4, out_side = side - taps + 1;
  cudnnHandle_t dnn = nullptr;
  cudnnTensorDescriptor_t in = nullptr, out = nullptr;
  cudnnFilterDescriptor_t filter = nullptr;
  cudnnConvolutionDescriptor_t layer = nullptr;
  check(cudnnCreate(&dnn));
  check(cudnnCreateTensorDescriptor(&in));
  check(cudnnCreateTensorDescriptor(&out));
  check(cudnnCreateFilterDescriptor(&filter));
  check(cudnnCreateConvolutionDescriptor(&layer));
  const auto nchw = CUDNN_TENSOR_NCHW;
  check(cudnnSetTensor4dDescriptor(in, nchw, CUDNN_DATA_HALF, batch, channels, side, side));
  check(
      cudnnSetTensor4dDescriptor(out, nchw, CUDNN_DATA_HALF, batch, channels, out_side, out_side));
  check(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_HALF, nchw, channels, channels, taps, taps));
  check(cudnnSetConvolution2dDescriptor(layer, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  const auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  std::size_t bytes = 0;
  check(cudnnGetConvolutionForwardWorkspaceSize(dnn, in, filter, layer, out, algorithm, &bytes));
  char* space = device_zeros<char>(bytes + 1);
  __half* x = device_copy(noise<__half>(batch * channels * side * side));
  __half* w = device_copy(noise<__half>(channels * channels * taps * taps));
  __half* y = device_zeros<__half>(batch * channels * out_side * out_side);
  const float one = 1, zero = 0;
  for (int pass = 0; pass < 250; ++pass)
    check(cudnnConvolutionForward(dnn, &one, in, x, filter, w, layer, algorithm, space, bytes,
                                  &zero, out, y));
  print_sum(y, 1 << 16);
}
