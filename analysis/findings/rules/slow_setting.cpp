#include "findings/rule.hpp"

namespace gpugap::slow_setting {

Rule rule() {
  return {.id = "slow_setting",
          .title = "Another setting is faster",
          .meaning =
              "The job is faster with another value of a flag, an environment variable or an input "
              "key. No more specific finding explains why.",
          .remedy = "Use the setting that was measured to be faster.",
          .detection = "A trial of gpugap tune with that setting is faster.",
          .thresholds = {least_known_gain},
          .prove = saves_a_small_share};
}

}  // namespace gpugap::slow_setting
