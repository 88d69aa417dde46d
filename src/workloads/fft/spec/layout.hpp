#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/parameters.hpp"
#include "support/partition.hpp"

// Who holds which part of the data at each stage of the transform. Pure arithmetic.
namespace gpugap::fft {

/// One rank's part of the batch, as axes (batch, x, y, z). Missing leading lengths count as 1.
struct Box {
  std::array<Range, 4> ranges;
  std::array<Index, 4> strides{};

  Index size() const;
  bool holds(const std::array<Index, 4>& point) const;
  Index offset(const std::array<Index, 4>& point) const;
};

/// Ranks trade one axis for another. Before it, the data are [row][split][run];
/// afterwards the gathered axis is outermost and the data are contiguous.
struct Transpose {
  int group = 0;  ///< Ranks of a pool with the same group take part, in order.
  Index parts = 1, part = 0;
  Index rank_step = 1;  ///< Between those ranks, in the pool.
  Index gathered_length = 0;
  Index rows_per_gathered = 1;  ///< Rows for each index of the gathered axis.
  Index split_length = 0;
  Index run = 1;
  bool split_outermost = false;  ///< The data are [split][row][run].

  Index rows_of(Index rank) const {
    return share_of(gathered_length, parts, rank).count * rows_per_gathered;
  }
  Index rows_before(Index rank) const {
    return share_of(gathered_length, parts, rank).first * rows_per_gathered;
  }
  Range split_of(Index rank) const { return share_of(split_length, parts, rank); }
};

/// A local transform. All but the first follow a transpose, and are interleaved.
struct Stage {
  std::string name;
  std::vector<Index> lengths;
  Index batch = 0;
  std::optional<Transpose> before;
};

struct Layout {
  std::array<Index, 3> grid{};
  int pool = 0;
  std::string decomposition;
  Box signal;
  Box spectrum;
  std::vector<Stage> stages;
  Index work_elements = 0;  ///< Complex values that the largest stage holds.
};

Layout lay_out(const Parameters& parameters, Index rank);

}  // namespace gpugap::fft
