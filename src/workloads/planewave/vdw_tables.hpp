#pragma once

#include <vector>

#include "support/partition.hpp"

namespace gpugap::planewave {

inline constexpr Index kernel_table_steps = 512;

/// [a][mesh point]: second derivatives of the natural spline that is 1 at point a and 0 at the
/// rest.
std::vector<double> spline_curvatures();

/// [|G| / step][a][b]: a smooth, attractive model of the vdW-DF kernel. Its cost is that of the
/// real one, and its values are not.
std::vector<double> kernel_table(double step);

}  // namespace gpugap::planewave
