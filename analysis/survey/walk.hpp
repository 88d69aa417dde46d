#pragma once

#include <string>
#include <vector>

#include "support/parameters.hpp"

namespace gpugap::survey {

struct FoundFile {
  std::string path;       ///< Under the name that the user gave its directory.
  std::string directory;  ///< The real one, with links followed.
  std::int64_t modified = 0;
  std::int64_t bytes = 0;
  bool was_named = false;  ///< On the command line.

  std::string name() const;
  /// As far up as a job script may have been started from.
  Names directory_and_above() const;
};

struct Skipped {
  std::string file;
  std::string reason;
};

struct Walk {
  std::vector<FoundFile> files;  ///< Each once, by directory. A spool counts as a file.
  std::vector<Skipped> skipped;
};

/// Throws InputError if one of `paths` is not there.
Walk walk(const Names& paths);

}  // namespace gpugap::survey
