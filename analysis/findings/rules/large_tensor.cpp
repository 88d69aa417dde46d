#include "findings/rule.hpp"

namespace gpugap::large_tensor {

Rule rule() {
  return {
      .id = "large_tensor",
      .title = "A tensor is too large for the fast kernels",
      .meaning = "Past the range of 32-bit indices, the library falls back on a general kernel.",
      .remedy = "Split the batch over several calls.",
      .detection = "A case gains by the split.",
      .thresholds = {least_gain}};
}

}  // namespace gpugap::large_tensor
