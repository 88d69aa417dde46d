#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/parameters.hpp"

// What a run's source says of it when it is loaded. Comparisons and rules ask these, and never
// which source that was. The defaults claim the least.
namespace gpugap {

/// What `wall_s` measures.
enum class Span {
  program,  ///< One whole run, with its start.
  loop,     ///< One pass of a loop, as the median of many.
};

/// What the routines are.
enum class Rows {
  timers,  ///< Timers around the parts of the work.
  calls,   ///< Library calls and kernels under their groups, with their shapes under them.
};

/// Which routines are listed, if they ran.
enum class Listing { some, top_level, all };

struct Coverage {
  Span span = Span::program;
  Rows rows = Rows::timers;
  Listing listing = Listing::some;
  bool waits_apart = false;     ///< Waiting for other ranks is timed apart from exchanging.
  bool sees_bindings = false;   ///< The ranks' cores and GPUs were observed, not inferred.
  bool sees_threads = false;    ///< The threads were counted, not merely asked for.
  bool sees_functions = false;  ///< The program's own were sampled.
  double rounding_s = 0;        ///< A difference under this may be the rounding of printed times.
};

/// How far the parameters define the work.
enum class WorkKnown { exactly, in_part, not_at_all };

/// What the parameters mean when two runs are matched.
struct WorkTerms {
  WorkKnown known = WorkKnown::not_at_all;
  std::optional<Names> identifying;  ///< Both runs need all of these. If absent, any few will do.
  Names noted;                       ///< They change the time, but not the work.
  std::string rounded;               ///< A count that is rounded up to suit the ranks.
  Names not_sizes;                   ///< Numbers that define the work without measuring it.
  Names of_the_launch;               ///< They set the size of the launch, or follow it.
  Names of_the_ranks;                ///< They change by themselves when the ranks do.
  std::map<std::string, std::string> follows;   ///< A size, and the one that it grows with.
  std::map<std::string, std::string> shown_as;  ///< An exact key, and its readable form.
};

}  // namespace gpugap
