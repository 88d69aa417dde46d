#pragma once

#include "preload/gpu/libraries.hpp"

// Which launches have their hardware counters read.
namespace gpugap::preload {

enum class Counting : std::uint8_t { no, passing, yes };

inline bool wants_counters() { return region->settings.reads_counters(); }

/// Before any work goes to the device. `row` is null for work that must not be read. Unless it
/// returns `no`, end_counting() must follow the launch.
Counting begin_counting(Row* row, const char* kernel, CUcontext context);
void end_counting(Counting counting, bool launched);

/// Takes in what has been read, and leaves the device as it was.
void pause_counters();

}  // namespace gpugap::preload
