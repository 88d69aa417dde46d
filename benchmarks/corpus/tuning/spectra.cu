// A wrapper that plans, transforms and destroys, called once for each signal.
#include <cufft.h>
#include <fftw3.h>

#include "../common.hpp"

constexpr int side = 64;

void transform(cufftComplex* data) {
  cufftHandle plan = 0;
  check(cufftPlan3d(&plan, side, side, side, CUFFT_C2C));
  check(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
  check(cufftDestroy(plan));
}

int main(int argc, char** argv) {
  auto signal = noise<float>(2 * side * side * side);
  const int signals = 1200;
  if (on_cpu(argc, argv)) {
    auto spectrum = signal;
    const auto complex = [](std::vector<float>& v) {
      return reinterpret_cast<fftwf_complex*>(v.data());
    };
    fftwf_plan plan = fftwf_plan_dft_3d(side, side, side, complex(signal), complex(spectrum),
                                        FFTW_FORWARD, FFTW_ESTIMATE);
    for (int i = 0; i < signals; ++i) fftwf_execute(plan);
  } else {
    float* data = device_copy(signal);
    for (int i = 0; i < signals; ++i) transform(reinterpret_cast<cufftComplex*>(data));
    upload(data, signal);
    transform(reinterpret_cast<cufftComplex*>(data));
    download(signal, data);
    std::printf("%.9g\n", signal[2]);
  }
}
