#pragma once

#include <algorithm>
#include <cstdint>

namespace gpugap {

using Index = std::int64_t;

struct Range {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
  bool holds(Index i) const { return i >= first && i < end(); }
};

/// Part `part` of `total` items distributed in order. Parts differ by at most one and may be empty.
inline Range share_of(Index total, Index parts, Index part) {
  const Index extra = total % parts;
  return {part * (total / parts) + std::min(part, extra), total / parts + (part < extra ? 1 : 0)};
}

inline Index divide_up(Index total, Index parts) { return (total + parts - 1) / parts; }

inline Index round_up(Index size, Index multiple) { return divide_up(size, multiple) * multiple; }

}  // namespace gpugap
