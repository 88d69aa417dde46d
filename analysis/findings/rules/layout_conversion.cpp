#include "findings/rule.hpp"

namespace gpugap::layout_conversion {
namespace {

Proof prove(const Measured& measured) {
  if (!measured.before->details.holds(facts::converts_layout)) return saves_a_real_share(measured);
  return {saves_a_small_share(measured).holds,
          "The library launches kernels that convert the layout."};
}

}  // namespace

Rule rule() {
  return {
      .id = "layout_conversion",
      .title = "The library converts the data's layout",
      .meaning =
          "Its fast kernels need another layout, so it transposes the tensors around every call.",
      .remedy = "Keep the data in that layout throughout.",
      .detection =
          "A case gains by the other layout. The names of its kernels can show the cause too.",
      .thresholds = {least_gain, least_known_gain},
      .prove = prove};
}

}  // namespace gpugap::layout_conversion
