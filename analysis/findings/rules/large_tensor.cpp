#include "findings/rule.hpp"

namespace gpugap::large_tensor {

Rule rule() {
  return {.id = "large_tensor",
          .title = "A tensor is too large for the fast kernels",
          .meaning =
              "A tensor has more elements than 32-bit indices can address, so the library falls "
              "back to a slower, general kernel.",
          .remedy = "Split the batch over several calls.",
          .detection = "In a case, a trial with the batch split is faster.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::large_tensor
