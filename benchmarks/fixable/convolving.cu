// The layer of inputs/conv_tensor_cores.toml, over four streams, with cuDNN's default math.
#include <cuda_fp16.h>
#include <cudnn.h>

#include "mended.hpp"

constexpr int batch = 128, channels = 128, side = 128, taps = 4, out_side = side - taps + 1;
constexpr auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;

__global__ void fill(__half* values) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = __half(float(i * 2654435761U >> 22U) / 1023 - 0.5F);
}

__half* filled(std::size_t count) {
  __half* values = device_zeros<__half>(count);
  fill<<<blocks_for(count), 256>>>(values);
  return values;
}

int main(int argc, char** argv) {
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
  if (is_mended(argc, argv)) check(cudnnSetConvolutionMathType(layer, CUDNN_TENSOR_OP_MATH));
  std::size_t bytes = 0;
  check(cudnnGetConvolutionForwardWorkspaceSize(dnn, in, filter, layer, out, algorithm, &bytes));
  const __half* x = filled(batch * channels * side * side);
  const __half* w = filled(channels * channels * taps * taps);
  struct Lane {
    cudaStream_t stream;
    char* space;
    __half* y;
  };
  std::vector<Lane> lanes(4);
  for (Lane& lane : lanes) {
    check(cudaStreamCreate(&lane.stream));
    lane.space = device_zeros<char>(bytes + 1);
    lane.y = device_zeros<__half>(batch * channels * out_side * out_side);
  }
  const float one = 1, zero = 0;
  for (int pass = 0; pass < 300; ++pass) {
    const Lane& lane = lanes[pass % lanes.size()];
    check(cudnnSetStream(dnn, lane.stream));
    check(cudnnConvolutionForward(dnn, &one, in, x, filter, w, layer, algorithm, lane.space, bytes,
                                  &zero, out, lane.y));
  }
  std::vector<__half> first(1 << 16);
  download(first, lanes[0].y);
  double sum = 0;
  for (const __half value : first) sum += std::abs(float(value));
  std::printf("%.9g\n", sum);
}
