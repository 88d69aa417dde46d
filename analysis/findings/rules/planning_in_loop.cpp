#include "findings/evidence/overhead.hpp"

namespace gpugap::planning_in_loop {
namespace {

constexpr Limit least_share{0.05, Unit::share,
                            "minimum share of the run in creating and destroying repeated plans"};

std::optional<Symptom> look(const Subject& subject) {
  return repeated_overhead(subject, Kind::plan, least_share, "Making plans takes",
                           "plans are made for shapes that have already run");
}

}  // namespace

Rule rule() {
  return {.id = "planning_in_loop",
          .title = "Plans are created repeatedly",
          .meaning =
              "The program creates a new FFT or convolution plan for each use. Creating a plan can "
              "cost more than executing it.",
          .remedy = "Create each plan once and reuse it.",
          .detection =
              "In a case, every plan created inside a pass counts. In a whole program, plans for "
              "shapes that have already run count, together with their destruction.",
          .thresholds = {least_share, several_calls, least_known_gain},
          .look = look,
          .prove = saves_a_small_share};
}

}  // namespace gpugap::planning_in_loop
