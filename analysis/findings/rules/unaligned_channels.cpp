#include "findings/rule.hpp"

namespace gpugap::unaligned_channels {

Rule rule() {
  return {.id = "unaligned_channels",
          .title = "The channels are no multiple of 8",
          .meaning = "The fastest convolution kernels load aligned groups of channels.",
          .remedy = "Pad the channels with zeros.",
          .detection = "A case gains by the padding.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::unaligned_channels
