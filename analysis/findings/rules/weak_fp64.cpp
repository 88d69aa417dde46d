#include "findings/rule.hpp"

namespace gpugap::weak_fp64 {

Rule rule() {
  return {.id = "weak_fp64",
          .title = "The GPU is slow in double precision",
          .meaning =
              "Graphics and inference GPUs have few fp64 units, so double precision runs many "
              "times more slowly on them than single precision.",
          .remedy = "Use a GPU with full-rate fp64, or fp32 if it is accurate enough.",
          .detection =
              "In a case, the GPU's measured fp64 rate is under a sixth of its fp32 rate, and a "
              "trial in fp32 is faster.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::weak_fp64
