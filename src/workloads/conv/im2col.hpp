#pragma once

#include "workloads/common/workload.hpp"
#include "workloads/conv/spec/geometry.hpp"

namespace gpugap::conv {

/// A convolution as patches and GEMMs, on any back end. It times its two parts itself.
std::unique_ptr<ConvPlan> make_im2col_plan(const Context& context, const Geometry& layer,
                                           const ConvShape& shape);

}  // namespace gpugap::conv
