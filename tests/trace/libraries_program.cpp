#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>
#ifdef GPUGAP_HAVE_CUDNN
#include <cudnn.h>
#endif

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

// Uses CUDA's libraries, well or badly. The first argument says how.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// Its header cannot be included beside the newer one.
void legacy_product(char, char, int, int, int, double, const double*, int, const double*, int,
                    double, double*, int) asm("cublasDgemm");

namespace {

constexpr std::size_t bytes = 64 << 20;

template <class Status>
void check(Status status) {
  if (static_cast<int>(status) == 0) return;
  std::printf("failed with %d\n", static_cast<int>(status));
  std::exit(1);
}

template <class T = double>
T* on_device() {
  void* data = nullptr;
  check(cudaMalloc(&data, bytes));
  check(cudaMemset(data, 0, bytes));
  return static_cast<T*>(data);
}

void transforms(int plans, int runs) {
  auto* data = on_device<cufftDoubleComplex>();
  for (int i = 0; i < plans; ++i) {
    cufftHandle plan = 0;
    check(cufftPlan3d(&plan, 128, 96, 64, CUFFT_Z2Z));
    for (int run = 0; run < runs; ++run) check(cufftExecZ2Z(plan, data, data, CUFFT_FORWARD));
    check(cudaDeviceSynchronize());
    check(cufftDestroy(plan));
  }
}

void products(int count, int m, int n, int k) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle));
  const double* a = on_device();
  double* c = on_device();
  const double one = 1;
  for (int i = 0; i < count; ++i)
    check(cublasDgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, k, a, k, &one, c, m));
}

#if CUDART_VERSION >= 13000
void newer_calls() {
  cublasHandle_t handle = nullptr;
  cudaStream_t stream = nullptr;
  check(cublasCreate(&handle));
  check(cudaStreamCreate(&stream));
  double* a = on_device();
  double* c = on_device();
  const double one = 1;
  check(cublasDgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 30, 20, 10, &one, a, 30, a, 10, &one, c,
                       30));
  check(cublasDswap(handle, 100, a, 1, c, 1));
  legacy_product('T', 'n', 40, 20, 10, 1, a, 10, a, 10, 1, c, 40);
  const std::array<void*, 2> to{c, c + 1000};
  const std::array<const void*, 2> from{a, a + 1000};
  const std::array<std::size_t, 2> sizes{100, 200};
  cudaMemcpyAttributes order{.srcAccessOrder = cudaMemcpySrcAccessOrderStream};
  std::size_t first = 0;
  check(cudaMemcpyBatchAsync(to.data(), from.data(), sizes.data(), 2, &order, &first, 1, stream));
}
#else
void newer_calls() { std::exit(77); }
#endif

void copies(int pageable, int pinned) {
  double* device = on_device();
  std::vector<char> heap(bytes, 1);
  void* locked = nullptr;
  check(cudaMallocHost(&locked, bytes));
  for (int i = 0; i < pageable; ++i)
    check(cudaMemcpy(heap.data(), device, bytes, cudaMemcpyDefault));
  for (int i = 0; i < pinned; ++i)
    check(cudaMemcpyAsync(device, locked, bytes, cudaMemcpyHostToDevice));
}

void convolutions() {
#ifdef GPUGAP_HAVE_CUDNN
  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t in = nullptr;
  cudnnTensorDescriptor_t out = nullptr;
  cudnnFilterDescriptor_t filter = nullptr;
  cudnnConvolutionDescriptor_t window = nullptr;
  check(cudnnCreate(&handle));
  check(cudnnCreateTensorDescriptor(&in));
  check(cudnnCreateTensorDescriptor(&out));
  check(cudnnCreateFilterDescriptor(&filter));
  check(cudnnCreateConvolutionDescriptor(&window));
  check(cudnnSetTensor4dDescriptor(in, CUDNN_TENSOR_NCHW, CUDNN_DATA_HALF, 8, 16, 32, 40));
  check(cudnnSetTensor4dDescriptor(out, CUDNN_TENSOR_NCHW, CUDNN_DATA_HALF, 8, 24, 16, 19));
  check(cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_HALF, CUDNN_TENSOR_NCHW, 24, 16, 3, 4));
  check(cudnnSetConvolution2dDescriptor(window, 1, 0, 2, 2, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  const float one = 1;
  const double* x = on_device();
  double* y = on_device();
  double* work = on_device();
  for (int i = 0; i < 4; ++i) {
    check(cudnnConvolutionForward(handle, &one, in, x, filter, x, window,
                                  CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM, work, bytes,
                                  &one, out, y));
  }
#endif
}

}  // namespace

int main(int argc, char** argv) {
  const std::string what = argc > 1 ? argv[1] : "";
  if (what == "all") {
    transforms(1, 9);
    copies(2, 3);
    convolutions();
    products(1000, 2048, 1024, 2000);
  }
  if (what == "newer") newer_calls();
  if (what == "replan") transforms(500, 1);
  if (what == "small") products(200'000, 8, 8, 8);
  if (what == "pageable") copies(100, 0);
  for (int i = 0; what == "allocate" && i < 2000; ++i) check(cudaFree(on_device()));
  check(cudaDeviceSynchronize());
}
