#pragma once

#include "spool/snapshot.hpp"

namespace gpugap::trace {

/// The groups, separated by commas, whose libraries are linked into the programs that ran, where no
/// preloaded library can reach them. Without a symbol table, only FFTW shows.
std::string static_groups_in(const spool::Snapshot& snapshot);

}  // namespace gpugap::trace
