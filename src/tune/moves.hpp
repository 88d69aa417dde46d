#pragma once

#include "search/ladder.hpp"
#include "tune/job.hpp"

namespace gpugap::tune {

/// What to try on top of the best run so far, in order: what its findings advise, what the user
/// listed, and then its neighbours. All can be started, and none is what it has already.
std::vector<Remedy> next_moves(const Job& job, const Run& best);

/// How many trials the user's own lists ask for. Throws InputError for a layout that cannot run.
std::int64_t count_listed(const Job& job);

}  // namespace gpugap::tune
