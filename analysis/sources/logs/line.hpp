#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpugap {

/// Longer lines never hold timings, and are skipped.
inline constexpr std::size_t max_line_bytes = 1 << 16;

struct Line {
  std::string_view text;
  std::int64_t number = 0;
  std::int64_t task = 0;    ///< From a launcher's label, or 0.
  std::string_view origin;  ///< The host or the file that pdsh or grep put before it.
};

using LineVisitor = std::function<void(const Line&)>;

/// The first few thousand lines of a text, which show what was done to all of it.
using Sample = std::vector<std::string_view>;

}  // namespace gpugap
