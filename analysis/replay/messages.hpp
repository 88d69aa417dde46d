#pragma once

#include "replay/traced_shape.hpp"

namespace gpugap::calls {

/// A trace's calls of MPI and NCCL, by operation and size.
std::vector<Shape> message_shapes_of(const Run& run);

/// Those that take that long, and that the collective workload cannot stand for. Each continues
/// "left out".
Names messages_left_out(const Run& run, double least_s);

}  // namespace gpugap::calls
