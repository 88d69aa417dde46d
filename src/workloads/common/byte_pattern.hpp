#pragma once

#include <cstring>
#include <vector>

#include "kernels/numbers.hpp"

// Bytes that follow from a seed and their position, so that any copy of them can be checked.
namespace gpugap {

inline constexpr Index pattern_chunk_bytes = 4 << 20;

/// Calls use(offset, bytes, count) for each chunk of the pattern. No byte of it is zero.
template <class Use>
void for_each_chunk(std::uint64_t seed, Range range, const Use& use) {
  std::vector<std::uint64_t> words(std::min(range.count, pattern_chunk_bytes) / 8 + 2);
  for (Index offset = 0; offset < range.count; offset += pattern_chunk_bytes) {
    const Index first = range.first + offset;
    for (Index i = 0; i < std::ssize(words); ++i)
      words[i] = scramble(seed + first / 8 + i) | 0x0101010101010101U;
    use(offset, reinterpret_cast<const std::byte*>(words.data()) + first % 8,
        std::min(pattern_chunk_bytes, range.count - offset));
  }
}

inline Index count_differences(const std::byte* held, const std::byte* expected, Index bytes) {
  if (std::memcmp(held, expected, bytes) == 0) return 0;
  Index wrong = 0;
  for (Index i = 0; i < bytes; ++i) wrong += held[i] == expected[i] ? 0 : 1;
  return wrong;
}

}  // namespace gpugap
