#pragma once

#include <string>
#include <vector>

#include "compare/comparison.hpp"

namespace gpugap {

/// One GPU variant against the CPU, along one swept size.
struct Crossover {
  std::string candidate;  ///< The variant's name.
  std::string key;
  Parameters fixed;  ///< The other swept keys.
  Value smallest, largest;
  std::optional<Value> wins_from;  ///< It wins here and at every larger size.
  std::optional<Value> last_not_won;
  std::vector<Value> earlier_wins;
};

std::vector<Crossover> find_crossovers(const std::vector<Comparison>& comparisons);

}  // namespace gpugap
