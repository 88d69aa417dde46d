#pragma once

#include "backends/convolution.hpp"
#include "workloads/conv/spec/geometry.hpp"

namespace gpugap::conv {

/// The seeded inputs, in the order that their seeds are numbered.
enum Input : int { x_input, w_input, y_input, bias_input };

/// Single outputs by the definition, in fp64, from the seeds alone.
class Reference {
 public:
  Reference(const Parameters& parameters, Precision precision);

  double forward(Index item, Index channel, Index point, bool bias) const;
  double backward_data(Index item, Index channel, Index point) const;
  /// The terms of some items only.
  double backward_filter(Range items, Index channel_out, Index channel, Index tap) const;

 private:
  /// The input point that a filter's tap meets for an output point, or -1 in the padding.
  Index source(Index point, Index tap) const;
  double x(Index item, Index channel, Index point) const;
  double w(Index channel_out, Index channel, Index tap) const;
  double y(Index item, Index channel, Index point) const;

  Geometry layer_;
  Precision precision_;
  std::uint64_t first_seed_;
};

}  // namespace gpugap::conv
