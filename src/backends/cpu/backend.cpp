#include "backends/cpu/backend.hpp"

namespace gpugap {

Parameters CpuBackend::libraries() { return {{"fftw", fft_library()}, {"blas", blas_library()}}; }

}  // namespace gpugap
