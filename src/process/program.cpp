#include "process/program.hpp"

#include <unistd.h>

#include <fstream>

#include "process/environment.hpp"
#include "support/text.hpp"

namespace gpugap {

std::vector<std::filesystem::path> program_candidates(const std::string& word) {
  const std::string folders = contains(word, "/") ? "" : environment("PATH");
  std::vector<std::filesystem::path> paths;
  for (const std::string_view folder : split(folders, ':'))
    paths.push_back(std::filesystem::path(folder) / word);
  return paths;
}

std::optional<std::filesystem::path> find_program(const std::string& word) {
  for (const std::filesystem::path& path : program_candidates(word)) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0)
      return path;
  }
  return std::nullopt;
}

bool calls_mpi(const std::filesystem::path& program) {
  std::ifstream file(program, std::ios::binary);
  bool starts_mpi = false;
  bool needs_library = false;
  // An ELF file's symbols and libraries are names that end in a zero byte.
  for (std::string name; !(starts_mpi && needs_library) && std::getline(file, name, '\0');) {
    starts_mpi = starts_mpi || name.starts_with("MPI_Init") || name.starts_with("mpi_init_");
    needs_library = needs_library || name.starts_with("libmpi");
  }
  return starts_mpi && needs_library;
}

}  // namespace gpugap
