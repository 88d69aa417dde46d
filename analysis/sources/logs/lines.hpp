#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sources/input_stream.hpp"

namespace gpugap {

/// Longer lines are no part of any log's timings, and are passed over.
inline constexpr std::size_t max_line_bytes = 1 << 16;

/// A line as the program printed it: without a mail's quoting, a launcher's label, or outer spaces.
struct Line {
  std::string_view text;
  std::int64_t number = 0;
  std::int64_t task = 0;  ///< From the label, or 0.
};

/// Visits every line that is not blank, in constant memory.
void for_each_line(InputStream& input, const std::function<void(const Line&)>& visit);

}  // namespace gpugap
