#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

// What the CUDA programs of the corpus share. With the argument "cpu", each runs its CPU twin.

inline bool on_cpu(int argc, char** argv) { return argc > 1 && std::string_view(argv[1]) == "cpu"; }

/// For the status of any of NVIDIA's libraries.
inline void check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "a GPU call failed with status %d\n", status);
  std::exit(1);
}

/// Values between 0 and 1.
template <class T>
std::vector<T> noise(std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = T(float(i * 2654435761U % 1024) / 1024);
  return values;
}

template <class T>
T* device_zeros(std::size_t count) {
  T* array = nullptr;
  check(cudaMalloc(&array, count * sizeof(T)));
  check(cudaMemset(array, 0, count * sizeof(T)));
  return array;
}

template <class T>
void upload(T* to, const std::vector<T>& from) {
  check(cudaMemcpy(to, from.data(), from.size() * sizeof(T), cudaMemcpyHostToDevice));
}

template <class T>
void download(std::vector<T>& to, const T* from) {
  check(cudaGetLastError());
  check(cudaMemcpy(to.data(), from, to.size() * sizeof(T), cudaMemcpyDeviceToHost));
}

template <class T>
T* device_copy(const std::vector<T>& values) {
  T* array = device_zeros<T>(values.size());
  upload(array, values);
  return array;
}

/// So that two runs can be told to agree.
template <class T>
void print_sum(const T* device, std::size_t count) {
  std::vector<T> values(count);
  download(values, device);
  double sum = 0;
  for (const T value : values) sum += double(value);
  std::printf("%.17g\n", sum);
}

inline unsigned blocks_for(std::size_t threads) { return (threads + 255) / 256; }
