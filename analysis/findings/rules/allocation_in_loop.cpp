#include "findings/evidence/overhead.hpp"

namespace gpugap::allocation_in_loop {
namespace {

constexpr Limit least_share{0.05, Unit::share, "the least share of the run in such allocations"};

std::optional<Symptom> look(const Subject& subject) {
  return repeated_overhead(subject, Kind::alloc, least_share, "Allocating and freeing take",
                           "allocations take the place of memory that was just freed");
}

}  // namespace

Rule rule() {
  return {.id = "allocation_in_loop",
          .title = "Memory is allocated again and again",
          .meaning =
              "Allocating device or pinned memory goes through the driver, and freeing it waits "
              "for the GPU.",
          .remedy =
              "Allocate the arrays once and reuse them, or take them from a pool such as "
              "cudaMallocAsync's.",
          .detection =
              "In a loop, every allocation counts. In a whole program, those that replace a freed "
              "block count, with their release.",
          .thresholds = {least_share, several_calls, least_known_gain},
          .look = look,
          .prove = saves_a_small_share};
}

}  // namespace gpugap::allocation_in_loop
