#pragma once

#include <string_view>

#include "cli/arguments.hpp"

namespace gpugap {

/// Does every command that needs no MPI, and returns the exit status. Errors throw.
int execute(const Arguments& arguments);

/// Throws if standard output does not take it all.
void print_result(std::string_view text);
void print_message(std::string_view message);

}  // namespace gpugap
