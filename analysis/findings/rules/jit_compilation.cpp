#include <algorithm>

#include "findings/evidence/compiling.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::jit_compilation {
namespace {

std::optional<Symptom> look(const Subject& subject) {
  const Routines rows = compiling_in(subject);
  const double seconds = subject.seconds(rows);
  // Counters lengthen the kernels with which a compiler tunes its code.
  if (subject.read_counters() || !keeps_compiling(subject) || seconds < real_share * subject.wall())
    return std::nullopt;
  const RunDetails& details = subject.run.details;
  const double paid_s = subject.baseline == nullptr
                            ? 0
                            : Subject{*subject.baseline}.seconds(compiling_in({*subject.baseline}));
  return Symptom{.routine = rows.front(),
                 .time_s = seconds,
                 .lost_s = std::max(seconds - paid_s, 0.0),
                 .evidence = fmt::format("Compiling takes {}, {} of the run, in about {} separate "
                                         "periods, and still goes on after {}.{}",
                                         format_seconds(seconds), subject.percent(seconds),
                                         *details.get(facts::compilations),
                                         format_seconds(*details.get(facts::last_compilation_s)),
                                         called_from(rows)),
                 .assumption = "it compiled only once"};
}

}  // namespace

Rule rule() {
  return {.id = "jit_compilation",
          .title = "Code is compiled repeatedly",
          .meaning =
              "The program compiles a kernel at run time for each new shape or constant. Compiling "
              "costs far more than running the kernel.",
          .remedy =
              "Pass varying values as arguments, keep the shapes fixed, and cache the compiled "
              "kernels.",
          .detection =
              "In a trace, stack samples find a compiler running many times, between GPU work and "
              "until late in the run. Traces with hardware counters are not checked.",
          .thresholds = {many_compilations, late_compilation, real_share},
          .look = look};
}

}  // namespace gpugap::jit_compilation
