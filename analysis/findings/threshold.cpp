#include "findings/threshold.hpp"

#include <fmt/format.h>

namespace gpugap {
namespace {

std::string with_unit(double value, Unit unit) {
  switch (unit) {
    case Unit::share: return fmt::format("{:g}%", 100 * value);
    case Unit::factor: return fmt::format("{:g}x", value);
    case Unit::bytes: return fmt::format("{:g} KiB", value / 1024);
    case Unit::seconds:
      if (value >= 1e-3 && value < 0.1) return fmt::format("{:g} ms", 1e3 * value);
      return value < 1e-3 ? fmt::format("{:g} us", 1e6 * value) : fmt::format("{:g} s", value);
    case Unit::count: break;
  }
  return fmt::format("{:g}", value);
}

}  // namespace

ListedThreshold::ListedThreshold(const Limit& limit)
    : value(with_unit(limit.value, limit.unit)), meaning(limit.meaning) {}

ListedThreshold::ListedThreshold(const CountLimit& limit)
    : value(with_unit(static_cast<double>(limit.value), limit.unit)), meaning(limit.meaning) {}

}  // namespace gpugap
