// Each result, of 256 MB, is copied into a std::vector.
#include "mended.hpp"

constexpr std::size_t count = 1 << 26;

__global__ void advance(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

int main(int argc, char** argv) {
  float* values = device_zeros<float>(count);
  std::vector<float> result(count);
  if (is_mended(argc, argv)) check(cudaHostRegister(result.data(), count * sizeof(float), 0));
  double sum = 0;
  for (std::size_t i = 0; i < 120; ++i) {
    advance<<<blocks_for(count), 256>>>(values);
    download(result, values);
    sum += result[i * 500'009 % count];
  }
  std::printf("%.12g\n", sum);
}
