#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/coverage.hpp"
#include "results/details.hpp"
#include "results/overview.hpp"

namespace gpugap {

using Seconds = std::optional<double>;
using Count = std::optional<std::int64_t>;

enum class Device { cpu, gpu };
enum class Status { ok, skipped, failed, incomplete };
enum class Kind {
  fft,
  blas,
  conv,
  eigensolver,
  exchange,
  copy,
  alloc,
  plan,
  sync,
  setup,
  other,
  io
};

/// How a routine's time relates to the others'.
enum class Role {
  step,   ///< Disjoint from its siblings: a row of the attribution.
  frame,  ///< Holds steps. The attribution looks through it.
  total,  ///< Overlaps the steps: evidence, never added to them.
};

/// Where a routine of a GPU run does its work, as far as the source knows.
enum class Place { unknown, host, device };

constexpr auto names_of(Place /*type*/) { return std::array{"unknown", "host", "device"}; }

constexpr auto names_of(Device /*type*/) { return std::array{"cpu", "gpu"}; }
constexpr auto names_of(Role /*type*/) { return std::array{"step", "frame", "total"}; }
constexpr auto names_of(Status /*type*/) {
  return std::array{"ok", "skipped", "failed", "incomplete"};
}
constexpr auto names_of(Kind /*type*/) {
  return std::array{"fft",   "blas", "conv", "eigensolver", "exchange", "copy",
                    "alloc", "plan", "sync", "setup",       "other",    "io"};
}

template <class Enum>
std::string name_of(Enum value) {
  return names_of(value).at(static_cast<std::size_t>(value));
}

/// Figures are per sample and the slowest rank's, or as a log prints them.
struct Routine {
  std::string name;  ///< What people are shown.
  Kind kind = Kind::other;
  std::string parent;  ///< Its key. Empty at the top.
  Role role = Role::step;
  Count calls;
  Seconds wall_s;
  Seconds cpu_s;
  Seconds gpu_s;
  Count gpu_calls;
  Place place = Place::unknown;
  /// What no step accounts for, estimated, in a frame that shares its steps with other callers.
  Seconds rest_s;
  RoutineDetails details;
  /// Its key, where the name would be repeated in the run or differ between runs.
  std::string path;

  /// Unique in its run, and the same in another run that has this routine.
  const std::string& key() const { return path.empty() ? name : path; }

  /// The oldest logs have only CPU times.
  Seconds seconds() const { return wall_s ? wall_s : cpu_s; }
};

/// Where one rank ran.
struct Binding {
  std::string host;
  std::string cpus;  ///< As Linux lists them: "0-3,8".
  Count cores;
  Count numa_node;
  std::string gpu_name;
  std::string gpu_uuid;
};

/// Every rank's figures, row by row; the columns follow Run::routines. Unknown is NaN.
struct RankTable {
  std::vector<double> wall_s;
  std::vector<double> gpu_s;
  std::vector<double> calls;
};

/// What makes a run a trial of a remedy for another.
struct RemedyTry {
  std::string of;     ///< The variant's id. Empty in a run that is no remedy.
  std::string after;  ///< The run it changes: the variant, or the last trial that was kept.
  std::string finding;
  std::string text;
  Parameters changes;  ///< Against `after`.
  bool kept = false;
  bool alters_answer = false;
};

/// One measurement, from any source. What is not known is absent or empty, never 0.
struct Run {
  std::string id;
  std::string name;
  std::string note;
  std::string source;  ///< For the record. What follows from it is in `coverage` and `terms`.
  std::string program;
  std::string version;
  Device device = Device::cpu;
  Status status = Status::ok;
  std::string reason;

  Count nodes;
  Count ranks;
  Count threads;  ///< Per rank.
  Count cores;
  Count gpus;

  Seconds wall_s;
  Seconds setup_s;
  Seconds breakdown_s;   ///< The pass that the routines were timed in, which timers lengthen.
  Seconds resolution_s;  ///< How coarsely a log prints its total.
  std::vector<double> samples_s;
  std::vector<double> iterations_s;  ///< A log's first iterations, which even a killed job has.

  std::optional<bool> verified;
  std::optional<double>
      answer;  ///< A figure that every implementation of this work must reproduce.
  RemedyTry remedy;

  Parameters parameters;
  Names work_keys;   ///< The parameters that define the work, and not the way it is done.
  Names swept_keys;  ///< The parameters that the case varies.
  RunDetails details;

  std::vector<Routine> routines;
  std::vector<Binding> bindings;
  RankTable by_rank;
  Overview overview;

  // These are set when it is loaded, and are not stored.
  Coverage coverage;
  WorkTerms terms;
  std::string loaded_from;  ///< The file that this command read it from.
  Names passed_over;        ///< What that file holds and this release does not know.

  const Routine* routine(std::string_view key) const;
  bool is_remedy() const { return !remedy.of.empty(); }
  /// Finished with a right result and a time, so that it may be compared.
  bool is_timed() const { return status == Status::ok && wall_s > 0.0; }
  Parameters work() const { return parameters.only(work_keys); }
  /// Its parameters define the work and the way of doing it, as a case's do.
  bool is_specified() const { return terms.known == WorkKnown::exactly; }
  bool is_loop() const { return coverage.span == Span::loop; }
  bool made_no_steps() const;
  /// A case's results file, or the log that it came from. Empty in a trace, and in a run that was
  /// just measured.
  std::string file() const;
  /// Leaves only what does not grow with the number of ranks.
  void drop_tables();
};

using Runs = std::vector<Run>;

const Run* find_run(const Runs& runs, std::string_view id);

/// Marks a run whose result is wrong, and takes away its times, which mean nothing.
void reject_result(Run& run, const std::string& fault);

/// Whether two answers agree as closely as runs of the same work must.
bool answers_agree(double a, double b);

}  // namespace gpugap
