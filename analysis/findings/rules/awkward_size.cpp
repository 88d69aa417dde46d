#include "findings/rule.hpp"

namespace gpugap::awkward_size {

Rule rule() {
  return {.id = "awkward_size",
          .title = "A size does not suit the library",
          .meaning = "An FFT length with a large prime factor takes a slower path.",
          .remedy = "Round the size up to one that suits it.",
          .detection = "A case gains by the rounded size.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::awkward_size
