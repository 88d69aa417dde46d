#pragma once

#include <string_view>

#include "support/text.hpp"

// What libraries' names for their kernels give away.
namespace gpugap::profile {

/// Of the work that follows a convolution. PyTorch's addition of equal shapes is "vectorized", and
/// one that broadcasts is not.
inline bool adds_bias(std::string_view name) {
  return name == "cudnnAddTensor" ||
         (contains(name, "CUDAFunctor_add") && !contains(name, "vectorized"));
}

inline bool rounds_fp32(std::string_view name) {
  return contains(name, "tf32") || contains(name, "tensorop");
}

}  // namespace gpugap::profile
