#pragma once

#include <string>

#include "support/parameters.hpp"

namespace gpugap {

/// What `gpugap run` was asked to do.
struct RunOptions {
  std::string case_file;
  std::string output;
  Names only;
  std::string side;  ///< "gpu" keeps the runs that need a GPU, and "cpu" the others.
  Names overrides;
  bool no_remedies = false;
  bool resume = false;
  bool force = false;
  bool dry_run = false;
  bool require_gpu = false;
  std::string command;  ///< As typed, for the record.
};

}  // namespace gpugap
