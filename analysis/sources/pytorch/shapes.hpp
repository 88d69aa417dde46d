#pragma once

#include "sources/pytorch/chrome_trace.hpp"

namespace gpugap::pytorch {

/// The sizes of a GEMM, a convolution or an FFT as a case's keys: "m=8 n=8 k=8 ...". Empty
/// for any other operator, or if some of them were not recorded.
std::string shape_of(const TraceEvent& call);

}  // namespace gpugap::pytorch
