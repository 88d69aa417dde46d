// A simulation that writes its whole field as text every few steps.
#include "stencil.hpp"

__attribute__((noinline)) void write_snapshot(const std::vector<float>& u) {
  std::FILE* file = std::fopen("snapshot.txt", "w");
  if (file == nullptr) std::exit(1);
  for (const float value : u) std::fprintf(file, "%.6e\n", value);
  std::fclose(file);
}

int main(int argc, char** argv) {
  const int n = 512;
  const bool cpu = on_cpu(argc, argv);
  auto u = noise<float>(n * n);
  auto next = u;
  float* in = cpu ? nullptr : device_copy(u);
  float* out = cpu ? nullptr : device_copy(u);
  for (int frame = 0; frame < 40; ++frame) {
    for (int step = 0; step < 1000; ++step) {
      cpu ? diffuse_on_host(u, next, n) : diffuse<<<blocks_for(n * n), 256>>>(in, out, n, n);
      u.swap(next);
      std::swap(in, out);
    }
    if (!cpu) download(u, in);
    write_snapshot(u);
  }
  std::printf("%.9g\n", u[n * n / 2 + n / 2]);
}
