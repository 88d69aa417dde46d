#pragma once

#include <string_view>

#include "sampler/function.hpp"

// What the names of libraries and their functions give away.
namespace gpugap::sampler {

Code code_of_library(std::string_view file_name);
/// For a function of a library of that code, into which others may have been linked.
Code code_of_function(std::string_view name, Code library);
Code code_of_script(std::string_view file, std::string_view function);

/// Whether a function of the C library takes a file descriptor first.
bool takes_descriptor(std::string_view name);

}  // namespace gpugap::sampler
