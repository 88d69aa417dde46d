#include "results/routine_tree.hpp"

#include <set>

#include "support/error.hpp"

namespace gpugap {

void check_routine_tree(const Run& run) {
  std::set<std::string_view> keys;
  for (const Routine& routine : run.routines) {
    if (routine.name.empty() || !keys.insert(routine.key()).second) {
      throw FormatError("the routine name '" + routine.name + "' is empty or repeated");
    }
    std::size_t depth = 0;
    for (const Routine* at = &routine; at != nullptr; at = run.routine(at->parent)) {
      if (++depth > run.routines.size()) {
        throw FormatError("the routine '" + routine.name + "' is inside itself");
      }
      if (at->parent.empty()) break;
    }
  }
}

}  // namespace gpugap
