#include "findings/rule.hpp"

namespace gpugap::awkward_size {

Rule rule() {
  return {.id = "awkward_size",
          .title = "A size does not suit the library",
          .meaning =
              "FFT libraries are fastest for lengths with only small prime factors. A length with "
              "a large prime factor needs a slower algorithm.",
          .remedy = "Round each length up to one with no prime factor above 7.",
          .detection = "In a case, a trial with the rounded size is faster.",
          .thresholds = {least_gain}};
}

}  // namespace gpugap::awkward_size
