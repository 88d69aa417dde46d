#pragma once

#include <string>

#include "results/run.hpp"

namespace gpugap::qe {

struct Replay {
  std::string case_text;
  Names notes;  ///< What the log lacks and was assumed, or what the case leaves out.
};

/// A planewave case with the shape of a pw.x job. `assignments` are KEY=VALUE. Throws InputError,
/// naming what must be given, if the log lacks too much.
Replay replay(const Run& run, const Names& assignments);

}  // namespace gpugap::qe
