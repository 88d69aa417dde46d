#pragma once

#include "results/run.hpp"

namespace gpugap {

struct LoadedFile {
  std::string label;
  Parameters job;  ///< Empty for a log.
  Names run_ids;
};

struct Loaded {
  Runs runs;
  std::vector<LoadedFile> files;
  Names gaps;  ///< What the files lack, as sentences. Every view says them.
};

/// A command's files, with those whose device it gives. Those need not be among the paths.
struct FilesToLoad {
  Names paths;
  Names as_cpu, as_gpu;

  /// With the CPU runs ahead of the paths, and the GPU runs after them.
  Names all() const;
};

/// The runs of results files, job logs, profiles and traces' spool directories, identified by
/// content, with ids that are unique among them. "-" is standard input. Throws InputError.
Loaded load_files(const Names& paths);
Loaded load_with_devices(const FilesToLoad& files);

/// Adds what its source says of a run. Loading does so; a run that was just measured needs it.
void describe(Run& run);

}  // namespace gpugap
