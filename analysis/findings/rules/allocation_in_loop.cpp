#include "findings/evidence/overhead.hpp"

namespace gpugap::allocation_in_loop {
namespace {

constexpr Limit least_share{0.05, Unit::share,
                            "minimum share of the run in repeated allocations and frees"};

std::optional<Symptom> look(const Subject& subject) {
  return repeated_overhead(subject, Kind::alloc, least_share, "Allocating and freeing take",
                           "allocations replace memory that was just freed");
}

}  // namespace

Rule rule() {
  return {.id = "allocation_in_loop",
          .title = "Memory is allocated repeatedly",
          .meaning =
              "The program allocates and frees device or pinned memory inside its loop. Each "
              "allocation goes through the driver, and each free waits for the GPU.",
          .remedy =
              "Allocate the arrays once and reuse them, or take them from a pool such as "
              "cudaMallocAsync's.",
          .detection =
              "In a case, every allocation inside a pass counts. In a whole program, allocations "
              "that replace a freed block count, together with their frees.",
          .thresholds = {least_share, several_calls, least_known_gain},
          .look = look,
          .prove = saves_a_small_share};
}

}  // namespace gpugap::allocation_in_loop
