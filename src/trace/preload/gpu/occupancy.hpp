#pragma once

#include "preload/gpu/driver_calls.hpp"

namespace gpugap::preload {

/// Of a kernel that has just been launched, and so is loaded. Zeros if the driver does not say.
spool::Occupancy occupancy_of(const Request& launch);

}  // namespace gpugap::preload
