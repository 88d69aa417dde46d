#pragma once

#include <array>

#include "support/parameters.hpp"
#include "support/partition.hpp"

namespace gpugap::conv {

/// A layer's sizes, always in three dimensions: a flat image has a depth of 1.
struct Geometry {
  using Axes = std::array<Index, 3>;
  explicit Geometry(const Parameters& parameters);

  static Index volume(const Axes& axes) { return axes[0] * axes[1] * axes[2]; }
  /// Without the depth of a flat image.
  Integers stated(const Axes& axes) const { return {axes.end() - rank, axes.end()}; }

  Index group_in() const { return channels_in / groups; }
  Index group_out() const { return channels_out / groups; }
  /// The products in one output.
  Index filter_length() const { return group_in() * volume(filter); }
  /// The elements in one item of the larger of the input and the output.
  Index largest_item() const {
    return std::max(channels_in * volume(image), channels_out * volume(output));
  }

  Index rank, channels_in, channels_out, groups;
  Axes image, filter, stride, padding, dilation, output{};
};

}  // namespace gpugap::conv
