#include "findings/rule.hpp"

namespace gpugap::unaligned_channels {

Rule rule() {
  return {.id = "unaligned_channels",
          .title = "The channels are not a multiple of 8",
          .meaning =
              "The fastest kernels for convolutions and matrix multiplications load aligned groups "
              "of 8 elements. Other channel counts or matrix sizes get a slower kernel.",
          .remedy = "Pad the channels, or the matrix dimensions, with zeros to a multiple of 8.",
          .detection = "In a case, a trial with padding is faster.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::unaligned_channels
