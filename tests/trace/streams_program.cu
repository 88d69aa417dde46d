#include <chrono>
#include <cmath>
#include <cstdlib>
#include <string>

// Ways of keeping a GPU busy or idle for a known time: streams_program WHAT [MICROSECONDS].
__device__ long long nanoseconds() {
  long long time = 0;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(time));
  return time;
}

__device__ void stay(int microseconds) {
  for (const long long end = nanoseconds() + 1000LL * microseconds; nanoseconds() < end;) {
  }
}

__global__ void step(int microseconds) { stay(microseconds); }
__global__ void beside(int microseconds) { stay(microseconds); }
__global__ void late() {}

namespace {

volatile double sink = 0;

void work_for(double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  while (std::chrono::steady_clock::now() < end) {
    for (int i = 0; i < 1000; ++i) sink = std::sqrt(sink + i);
  }
}

}  // namespace

[[gnu::noinline]] void left_on_host() {
  work_for(0.03);
  sink = 0;
}

[[gnu::noinline]] void behind_the_gpu() {
  work_for(0.02);
  sink = 0;
}

[[gnu::noinline]] void all_on_host() {
  work_for(0.004);
  sink = 0;
}

int main(int argc, char** argv) {
  const std::string what = argc > 1 ? argv[1] : "";
  const int microseconds = argc > 2 ? std::atoi(argv[2]) : 0;
  if (what == "cpu") {
    for (int i = 0; i < 50; ++i) all_on_host();
    return 0;
  }
  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  if (cudaStreamCreate(&first) != cudaSuccess) return 77;
  cudaStreamCreate(&second);
  if (what == "look") late<<<1, 1>>>();
  for (int i = 0; what == "serial" && i < 50; ++i) {
    for (int done = 0; done < 20'000; done += microseconds) step<<<1, 32, 0, first>>>(microseconds);
    if (microseconds >= 1000) behind_the_gpu();
    cudaStreamSynchronize(first);
    left_on_host();
  }
  for (int done = 0; what == "overlap" && done < 1'000'000; done += microseconds) {
    step<<<1, 32, 0, first>>>(microseconds);
    beside<<<66, 256, 0, second>>>(microseconds / 2);
  }
  if (what == "late") {
    for (int i = 0; i < 10; ++i) step<<<1, 32, 0, first>>>(100'000);
    late<<<1, 1, 0, first>>>();
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
