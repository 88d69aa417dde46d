#include "replay/replay.hpp"

#include <fmt/format.h>

#include "replayer_list.hpp"
#include "support/error.hpp"
#include "support/listed.hpp"
#include "support/text.hpp"

namespace gpugap {

Replay replay(const Run& run, const Names& assignments) {
  Names kinds;
  for (const Replayer& replayer : make_each(replayer_list)) {
    if (replayer.takes(run)) return replayer.replay(run, assignments);
    kinds.emplace_back(replayer.takes_what);
  }
  throw InputError(fmt::format("{}: is a run of {}; replay takes {}", run.id, run.program,
                               join(kinds, " and ")));
}

}  // namespace gpugap
