#include "findings/evidence/overhead.hpp"

namespace gpugap::planning_in_loop {
namespace {

constexpr Limit least_share{0.05, Unit::share, "the least share of the run in such plans"};

std::optional<Symptom> look(const Subject& subject) {
  return repeated_overhead(subject, Kind::plan, least_share, "Making plans takes",
                           "plans are made for shapes that have already run");
}

}  // namespace

Rule rule() {
  return {.id = "planning_in_loop",
          .title = "Plans are made again and again",
          .meaning =
              "A plan for a transform or a convolution can cost more than using it, and the "
              "program makes one for each use.",
          .remedy = "Create each plan once and reuse it.",
          .detection =
              "In a loop, every plan counts. In a whole program, those for shapes that have "
              "already run count, with their release.",
          .thresholds = {least_share, several_calls, least_known_gain},
          .look = look,
          .prove = saves_a_small_share};
}

}  // namespace gpugap::planning_in_loop
