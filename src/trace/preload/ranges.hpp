#pragma once

#include <cstdint>

#include "preload/recorder.hpp"

// Stretches of time that the program names. They overlap the other rows.
namespace gpugap::preload {

/// The row of a name that the program chose. Past a limit, as when names hold a step's number, all
/// further names share a row.
Row* named_row(const char* name, Group group, Use use);

/// Each domain nests apart. Both return the depth of the range, from 0.
int push_range(const void* domain, const char* name);
int pop_range(const void* domain);

/// For ranges that may end on another thread.
std::uint64_t start_range(const char* name);
void end_range(std::uint64_t id);

}  // namespace gpugap::preload
