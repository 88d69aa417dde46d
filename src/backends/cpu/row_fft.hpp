#pragma once

#include <array>

#include "backends/cpu/strip_fft.hpp"

namespace gpugap::cpu {

/// Transforms a few contiguous rows at once, as the columns of a strip.
class RowFft {
 public:
  static constexpr Index max_rows = 8;
  template <class Byte>
  using Rows = std::array<Byte*, max_rows>;

  RowFft(Index length, Precision precision, Direction direction,
         Index vector_bytes = widest_vector_bytes());

  /// How many rows a call takes. To transform fewer, name one of them again.
  Index rows() const { return rows_; }
  Index strip_bytes() const { return std::ssize(strip_.places()) * line_bytes; }
  void execute(const Rows<const std::byte>& in, std::byte* strip, const Rows<std::byte>& out) const;
  const std::string& method() const { return strip_.method(); }

 private:
  using Gather = void (*)(Rows<const std::byte>, std::byte* strip, Index length);
  using Scatter = void (*)(const std::byte* strip, const Index* places, Rows<std::byte>,
                           Index length);

  Index rows_;
  StripFft strip_;
  Gather gather_;
  Scatter scatter_;
};

}  // namespace gpugap::cpu
