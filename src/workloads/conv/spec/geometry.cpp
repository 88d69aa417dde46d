#include "workloads/conv/spec/geometry.hpp"

namespace gpugap::conv {
namespace {

/// A single number serves for every dimension.
Geometry::Axes axes_of(const Integers& given, Index rank, Index depth) {
  Geometry::Axes axes{depth, 0, 0};
  for (Index i = 0; i < rank; ++i) axes.at(3 - rank + i) = given.at(given.size() == 1 ? 0 : i);
  return axes;
}

}  // namespace

Geometry::Geometry(const Parameters& parameters)
    : rank(std::ssize(parameters.integers("image"))),
      channels_in(parameters.integer("channels_in")),
      channels_out(parameters.integer("channels_out")),
      groups(parameters.integer("groups")),
      image(axes_of(parameters.integers("image"), rank, 1)),
      filter(axes_of(parameters.integers("filter"), rank, 1)),
      stride(axes_of(parameters.integers("stride"), rank, 1)),
      padding(axes_of(parameters.integers("padding"), rank, 0)),
      dilation(axes_of(parameters.integers("dilation"), rank, 1)) {
  for (std::size_t i = 0; i < 3; ++i) {
    const Index room = image.at(i) + 2 * padding.at(i) - dilation.at(i) * (filter.at(i) - 1) - 1;
    output.at(i) = room < 0 ? 0 : room / stride.at(i) + 1;
  }
}

}  // namespace gpugap::conv
