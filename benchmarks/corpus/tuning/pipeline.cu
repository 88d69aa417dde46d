// Healthy: chunks stream through pinned memory, while the kernels of others run.
#include "../common.hpp"

__global__ void iterate(float* x) {
  float value = x[blockIdx.x * blockDim.x + threadIdx.x];
  for (int k = 0; k < 3000; ++k) value = 3.7F * value * (1 - value);
  x[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

int main() {
  const int n = 1 << 22, lanes = 3;
  const std::size_t bytes = n * sizeof(float);
  const auto values = noise<float>(n);
  std::vector<float*> host(lanes), device(lanes);
  std::vector<cudaStream_t> streams(lanes);
  for (int lane = 0; lane < lanes; ++lane) {
    check(cudaMallocHost(&host[lane], bytes));
    std::copy(values.begin(), values.end(), host[lane]);
    device[lane] = device_zeros<float>(n);
    check(cudaStreamCreate(&streams[lane]));
  }
  for (int chunk = 0; chunk < 1800; ++chunk) {
    const int lane = chunk % lanes;
    check(cudaStreamSynchronize(streams[lane]));
    check(cudaMemcpyAsync(device[lane], host[lane], bytes, cudaMemcpyHostToDevice, streams[lane]));
    iterate<<<blocks_for(n), 256, 0, streams[lane]>>>(device[lane]);
    check(cudaMemcpyAsync(host[lane], device[lane], bytes, cudaMemcpyDeviceToHost, streams[lane]));
  }
  check(cudaDeviceSynchronize());
  print_sum(device[0], 1 << 16);
}
