#pragma once

#include "tune/code.hpp"

namespace gpugap::lammps {

inline constexpr std::int64_t warm_up_steps = 20;
/// Begins the lines with a shortened run's potential energy, kinetic energy and atoms.
inline constexpr const char* marker = "gpugap_energies";

struct EditedScript {
  std::string text;
  Names unprotected;  ///< Paths outside the directory that it may still write.
};

/// Shortens the script in `file` to `length` steps, and keeps its output inside the directory. The
/// scripts that it calls go into `start`.
EditedScript edit_script(const std::string& file, tune::Start& start, const tune::Folder& folder,
                         Count length);

}  // namespace gpugap::lammps
