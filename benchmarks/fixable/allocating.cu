// A solver's step that allocates its temporaries: two on the device, and a pinned one for the
// result.
#include "mended.hpp"

constexpr std::size_t cells = 1 << 22, sampled = 1 << 16;

__global__ void smooth(float* to, const float* from) {
  const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = (from[(i + cells - 1) % cells] + from[i] + from[(i + 1) % cells]) / 3;
}

struct Temporaries {
  float *first = nullptr, *second = nullptr, *sample = nullptr;

  Temporaries() {
    check(cudaMalloc(&first, cells * sizeof(float)));
    check(cudaMalloc(&second, cells * sizeof(float)));
    check(cudaMallocHost(&sample, sampled * sizeof(float)));
  }
  ~Temporaries() {
    check(cudaFree(first));
    check(cudaFree(second));
    check(cudaFreeHost(sample));
  }
};

__attribute__((noinline)) float step(float* field, const Temporaries* kept) {
  const Temporaries* own = kept == nullptr ? new Temporaries : nullptr;
  const Temporaries& work = kept == nullptr ? *own : *kept;
  smooth<<<blocks_for(cells), 256>>>(work.first, field);
  smooth<<<blocks_for(cells), 256>>>(work.second, work.first);
  smooth<<<blocks_for(cells), 256>>>(field, work.second);
  check(cudaMemcpy(work.sample, field, sampled * sizeof(float), cudaMemcpyDeviceToHost));
  const float value = work.sample[100];
  delete own;
  return value;
}

int main(int argc, char** argv) {
  float* field = device_copy(noise<float>(cells));
  const Temporaries* kept = is_mended(argc, argv) ? new Temporaries : nullptr;
  double sum = 0;
  for (int i = 0; i < 5000; ++i) sum += step(field, kept);
  std::printf("%.12g\n", sum);
}
