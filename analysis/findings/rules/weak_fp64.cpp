#include "findings/rule.hpp"

namespace gpugap::weak_fp64 {

Rule rule() {
  return {.id = "weak_fp64",
          .title = "The GPU is slow in double precision",
          .meaning = "Graphics and inference cards have few fp64 units.",
          .remedy = "Use a compute card, or fp32 if the answer allows it.",
          .detection =
              "A case on a GPU whose measured fp64 rate is under a sixth of its fp32 rate gains by "
              "fp32.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::weak_fp64
