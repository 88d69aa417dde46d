// A wrapper that plans for each transform.
#include <cufft.h>

#include "mended.hpp"

constexpr int side = 64, points = side * side * side;

__attribute__((noinline)) void transform(cufftDoubleComplex* to, cufftDoubleComplex* from,
                                         bool keeps_plan) {
  static cufftHandle plan = 0;
  if (plan == 0 || !keeps_plan) check(cufftPlan3d(&plan, side, side, side, CUFFT_Z2Z));
  check(cufftExecZ2Z(plan, from, to, CUFFT_FORWARD));
  if (!keeps_plan) check(cufftDestroy(plan));
}

int main(int argc, char** argv) {
  auto values = noise<double>(2 * points);
  auto* signal = reinterpret_cast<cufftDoubleComplex*>(device_copy(values));
  double* spectrum = device_zeros<double>(values.size());
  for (int i = 0; i < 4000; ++i)
    transform(reinterpret_cast<cufftDoubleComplex*>(spectrum), signal, is_mended(argc, argv));
  download(values, spectrum);
  std::printf("%.17g %.17g\n", values[0], values[16]);
}
