#pragma once

#include "report/document.hpp"
#include "results/run.hpp"

namespace gpugap {

/// The rates of transfers and of stream's steps, each beside its limit. Other runs add nothing.
void add_bandwidths(Document& out, const Runs& runs);

// Cells of such tables.
std::string key_of(const Run& run, const char* key);
/// "64 x 8 B".
std::string size_in_calls(const Run& run);

}  // namespace gpugap
