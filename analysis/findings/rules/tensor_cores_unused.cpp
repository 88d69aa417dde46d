#include "findings/rule.hpp"

namespace gpugap::tensor_cores_unused {
namespace {

Proof prove(const Measured& measured) {
  if (measured.before->details.get(facts::tensor_cores_used) != false)
    return saves_a_real_share(measured);
  return {saves_a_small_share(measured).holds, "Its kernels use no tensor cores."};
}

}  // namespace

Rule rule() {
  return {.id = "tensor_cores_unused",
          .title = "The tensor cores are not used",
          .meaning =
              "Most of a GPU's rate in reduced precision is in its tensor cores, and the library "
              "was not allowed to use them.",
          .remedy = "Allow tensor-op math, or a precision that has it.",
          .detection = "A case gains by them. The names of its kernels can show the cause too.",
          .thresholds = {least_gain, least_known_gain},
          .prove = prove};
}

}  // namespace gpugap::tensor_cores_unused
