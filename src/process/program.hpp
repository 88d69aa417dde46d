#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpugap {

/// Where a shell would look for this word, in order.
std::vector<std::filesystem::path> program_candidates(const std::string& word);

/// The executable file that a shell would start for this word.
std::optional<std::filesystem::path> find_program(const std::string& word);

/// Whether the file itself calls MPI_Init in a shared MPI library. A script, or a program that
/// only has MPI through another library, does not: several copies of it may not work together.
bool calls_mpi(const std::filesystem::path& program);

}  // namespace gpugap
