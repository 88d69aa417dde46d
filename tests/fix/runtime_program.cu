// With a static CUDA runtime, and kernels that are still running when the fix acts.
#include <cuda.h>

#include <algorithm>
#include <atomic>

#include "scenarios.hpp"

namespace {

__global__ void fill_late(int* values, std::size_t count, int value, long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += gridDim.x * blockDim.x)
    values[i] = value;
}

/// Its launch reserves gigabytes.
__global__ void use_local_memory(int* result, int index) {
  volatile int table[16384];
  for (int i = 0; i < 16384; ++i) table[i] = i;
  *result = table[index];
}

constexpr long long some_milliseconds = 10'000'000;

int* allocate(std::size_t count) {
  int* values = nullptr;
  check(cudaMalloc(&values, count * sizeof(int)));
  return values;
}

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

bool holds_only(const int* values, std::size_t count, int value, cudaStream_t stream) {
  std::vector<int> seen(count);
  check(cudaMemcpyAsync(seen.data(), values, count * sizeof(int), cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return std::size_t(std::count(seen.begin(), seen.end(), value)) == count;
}

std::size_t free_bytes() {
  std::size_t left = 0, all = 0;
  check(cudaMemGetInfo(&left, &all));
  return left;
}

void a_late_kernel_spoils_no_reused_block() {
  in_threads(4, [](int thread) {
    cudaStream_t slow = new_stream(), quick = new_stream();
    for (int turn = 0; turn < 10; ++turn) {
      int* old = allocate(megabyte);
      fill_late<<<8, 256, 0, slow>>>(old, megabyte, -1, some_milliseconds);
      check(cudaFree(old));
      int* fresh = allocate(megabyte);
      fill_late<<<8, 256, 0, quick>>>(fresh, megabyte, thread, 0);
      check(cudaStreamSynchronize(slow));
      expect(holds_only(fresh, megabyte, thread, quick));
      check(cudaFree(fresh));
    }
  });
}

void captures_race_with_frees() {
  int* result = allocate(1);
  fill_late<<<1, 1>>>(result, 1, 0, 0);
  check(cudaDeviceSynchronize());
  std::atomic<bool> is_over = false;
  in_threads(3, [&](int thread) {
    while (thread > 0 && !is_over) check(cudaFree(allocate(1000)));
    if (thread > 0) return;
    cudaStream_t stream = new_stream();
    for (int turn = 0; turn < 200; ++turn) {
      cudaGraph_t graph = nullptr;
      cudaGraphExec_t runnable = nullptr;
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
      fill_late<<<1, 1, 0, stream>>>(result, 1, turn, 0);
      check(cudaStreamEndCapture(stream, &graph));
      check(cudaGraphInstantiate(&runnable, graph));
      check(cudaGraphLaunch(runnable, stream));
      expect(holds_only(result, 1, turn, stream));
    }
    is_over = true;
  });
}

void the_device_is_reset() {
  std::vector<int> host(64 * megabyte);
  for (int turn = 0; turn < 4; ++turn) {
    int* values = allocate(host.size());
    fill_late<<<64, 256>>>(values, host.size(), turn, 0);
    check(cudaMemcpy(host.data(), values, host.size() * sizeof(int), cudaMemcpyDeviceToHost));
    expect(host.front() == turn && host.back() == turn);
    check(cudaFree(values));
    if (turn == 1) check(cudaDeviceReset());
  }
}

void a_fault_is_reported_by_the_free() {
  int* values = allocate(1);
  fill_late<<<1, 1>>>(nullptr, 1, 0, some_milliseconds);
  expect(cudaFree(values) == cudaErrorIllegalAddress);
}

/// Leaves 512 MB, and a freed eighth of the GPU. Returns an amount that needs that eighth.
std::size_t crowd_the_gpu() {
  const std::size_t eighth = free_bytes() / 8;
  allocate((free_bytes() - eighth - 512 * megabyte) / sizeof(int));
  check(cudaFree(allocate(eighth / sizeof(int))));
  return eighth / 2;
}

void a_stream_pool_gets_the_memory() {
  void* block = nullptr;
  check(cudaMallocAsync(&block, crowd_the_gpu(), new_stream()));
}

void a_launch_gets_the_memory() {
  int* result = allocate(1);
  // Room for the local memory of every thread that the GPU can hold.
  int* room = allocate(free_bytes() / 4 / sizeof(int) - 16 * megabyte);
  allocate((free_bytes() - 512 * megabyte) / sizeof(int));
  check(cudaFree(room));
  use_local_memory<<<1, 1>>>(result, 77);
  check(cudaGetLastError());
  expect(holds_only(result, 1, 77, nullptr));
}

void an_allocation_during_a_capture_gets_the_memory() {
  const std::size_t bytes = crowd_the_gpu();
  cudaStream_t stream = new_stream();
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  allocate(bytes / sizeof(int));
  check(cudaStreamEndCapture(stream, &graph));
}

void copies_keep_their_place_among_kernels() {
  constexpr std::size_t count = 16 * megabyte;
  in_threads(2, [](int thread) {
    int* values = allocate(count);
    std::vector<int> host(count);
    // The default stream is ordered with this one, unless each thread has its own.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    cudaStream_t ordered = nullptr;
#else
    cudaStream_t ordered = new_stream(cudaStreamDefault);
#endif
    cudaStream_t apart = new_stream();
    for (int turn = thread; turn < 16; turn += 2) {
      fill_late<<<64, 256, 0, ordered>>>(values, count, turn, some_milliseconds);
      check(cudaMemcpy(host.data(), values, count * sizeof(int), cudaMemcpyDeviceToHost));
      expect(std::size_t(std::count(host.begin(), host.end(), turn)) == count);
      fill_late<<<64, 256, 0, apart>>>(values, count, -1, some_milliseconds);
      check(
          cudaMemcpyAsync(values, host.data(), count * sizeof(int), cudaMemcpyHostToDevice, apart));
      expect(holds_only(values, count, turn, apart));
    }
  });
}

void another_context_is_still_copying_from_it() {
  cudaStream_t stream = new_stream();
  int* arrived = allocate(megabyte);
  CUcontext first = nullptr, second = nullptr;
  check(cuCtxGetCurrent(&first));
  check(cuCtxCreate(&second, nullptr, 0, 0));
  for (int turn = 1; turn < 5; ++turn) {
    CUdeviceptr source = 0;
    check(cuCtxSetCurrent(second));
    check(cuMemAlloc(&source, 4 * megabyte));
    check(cuMemsetD32(source, turn, megabyte));
    check(cuCtxSynchronize());
    check(cuCtxSetCurrent(first));
    fill_late<<<1, 1, 0, stream>>>(arrived, 1, 0, 5 * some_milliseconds);
    check(cuMemcpyAsync(CUdeviceptr(arrived), source, 4 * megabyte, stream));
    check(cuCtxSetCurrent(second));
    check(cuMemFree(source));
    check(cuMemAlloc(&source, 4 * megabyte));
    check(cuMemsetD32(source, 0, megabyte));
    check(cuMemFree(source));
    check(cuCtxSetCurrent(first));
    expect(holds_only(arrived, megabyte, turn, stream));
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"late_kernel", a_late_kernel_spoils_no_reused_block},
                       {"captures", captures_race_with_frees},
                       {"reset", the_device_is_reset},
                       {"fault", a_fault_is_reported_by_the_free},
                       {"short_pool", a_stream_pool_gets_the_memory},
                       {"short_launch", a_launch_gets_the_memory},
                       {"short_capture", an_allocation_during_a_capture_gets_the_memory},
                       {"copy_order", copies_keep_their_place_among_kernels},
                       {"cross_context", another_context_is_still_copying_from_it}});
}
