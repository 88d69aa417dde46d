#include <algorithm>

#include "compare/attribution.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::threads_idle {
namespace {

constexpr Limit least_saving{
    0.3, Unit::share,
    "minimum share of the run that would be saved if all threads shared the serial work"};

std::optional<Symptom> look(const Subject& subject) {
  const Run& run = subject.run;
  if (subject.on_gpu() || subject.has_calls() || !(run.threads > 1)) return std::nullopt;
  Routines serial = steps_in(run, nullptr);
  std::erase_if(serial, [](const Routine* step) {
    return step->details.get(facts::routine::threads) != 1.0 || step->kind == Kind::io;
  });
  std::ranges::stable_sort(serial, std::greater(), &Routine::wall_s);
  const double seconds = subject.seconds(serial);
  const double saved_s = seconds * (1 - 1 / static_cast<double>(*run.threads));
  if (saved_s < least_saving * subject.wall()) return std::nullopt;
  return Symptom{
      .routine = serial.front(),
      .time_s = saved_s,
      .evidence = fmt::format("For {} of the run, only one of a rank's {} threads works: {}.",
                              subject.percent(seconds), *run.threads, list_of(subject, serial)),
      .assumption = "all threads shared that work"};
}

}  // namespace

Rule rule() {
  return {.id = "threads_idle",
          .title = "Most threads have no work",
          .meaning =
              "Much of the run is in single-threaded routines, so the cores reserved for the other "
              "threads are idle.",
          .remedy = "Give those cores to more ranks, or turn on the program's threading.",
          .detection =
              "A CPU run has several threads per rank, and its log shows which routines ran on "
              "only one.",
          .thresholds = {least_saving},
          .look = look};
}

}  // namespace gpugap::threads_idle
