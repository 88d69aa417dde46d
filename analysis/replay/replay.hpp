#pragma once

#include "results/run.hpp"

namespace gpugap {

struct ReplayCase {
  std::string workload;
  std::string about;  ///< What it stands for, where a run gives several.
  std::string text;
};

struct Replay {
  std::vector<ReplayCase> cases;  ///< At least one, the costliest first.
  Names notes;                    ///< What was assumed, or left out.
};

/// Turns some kind of run into cases.
struct Replayer {
  const char* takes_what;  ///< For the message about a run that none takes.
  bool (*takes)(const Run&);
  Replay (*replay)(const Run&, const Names& assignments);
};

/// `assignments` are KEY=VALUE. Throws InputError, naming what must be given if the run lacks it.
Replay replay(const Run& run, const Names& assignments);

}  // namespace gpugap
