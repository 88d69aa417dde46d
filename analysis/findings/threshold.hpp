#pragma once

#include <cstdint>
#include <string>

namespace gpugap {

enum class Unit { share, factor, seconds, count, bytes };

/// A figure at which a rule decides. The findings page is written from these.
template <class T>
struct Threshold {
  T value;
  Unit unit;
  const char* meaning;

  constexpr operator T() const { return value; }
};

using Limit = Threshold<double>;
using CountLimit = Threshold<std::int64_t>;

/// As the catalogue lists it.
struct ListedThreshold {
  ListedThreshold(const Limit& limit);
  ListedThreshold(const CountLimit& limit);

  std::string value;  ///< "5%", "1.5x", "20 us".
  std::string meaning;
};

}  // namespace gpugap
