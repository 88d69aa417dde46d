#pragma once

#include "results/run.hpp"

// How pw.x distributes its work, and what another layout would cost.
namespace gpugap::qe {

struct Division {
  std::int64_t ranks = 1;
  std::int64_t threads = 1;
  std::int64_t pools = 1;
  std::int64_t diagonalising = 1;

  std::int64_t ranks_in_pool() const { return ranks / pools; }
  bool operator==(const Division&) const = default;
};

/// Absent if the log does not give it, or if images or band groups divide the ranks further.
std::optional<Division> division_of(const Run& run);

/// Every pool holds its own grids and wave functions. True if pw.x printed no estimate.
bool fits_in_memory(const Division& wanted, const Run& run);

struct Gain {
  Division layout;
  double saves_s = 0;
};

/// A finished pw.x job whose log has its header and its timers.
bool is_modelled(const Run& run);

/// For a finished pw.x job: the other layouts of its cores that a model of its timers
/// expects to be faster, best first.
std::vector<Gain> better_layouts(const Run& run);

/// What `better` fixes in the run's layout, in sentences.
std::string layout_faults(const Division& better, const Run& run);

}  // namespace gpugap::qe
