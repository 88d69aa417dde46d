#include <algorithm>

#include "findings/rule.hpp"

namespace gpugap::first_touch {
namespace {

constexpr Limit least_share{0.15, Unit::share, "minimum share of the run in page faults"};

std::optional<Symptom> look(const Subject& subject) {
  const auto touch = std::ranges::find_if(subject.run.routines, [](const Routine& routine) {
    return routine.details.holds(facts::routine::faults_in_pages);
  });
  if (touch == subject.run.routines.end()) return std::nullopt;
  const double seconds = subject.seconds(*touch);
  if (seconds < least_share * subject.wall()) return std::nullopt;
  return Symptom{
      .routine = &*touch,
      .time_s = seconds,
      .evidence = fmt::format("The destination is freshly allocated, so the first write to each "
                              "page is a page fault. That takes {}, {} of the time.",
                              format_seconds(seconds), subject.percent(seconds)),
      .assumption = "there were no page faults"};
}

}  // namespace

Rule rule() {
  return {.id = "first_touch",
          .title = "Copies go into freshly allocated memory",
          .meaning =
              "The first write to each page of a fresh allocation is a page fault, in which the OS "
              "maps and zeroes the page. That costs more than the copy itself.",
          .remedy = "Allocate the destination once and reuse it.",
          .detection =
              "A case times the first writes to a freshly allocated destination that is too large "
              "for malloc to reuse.",
          .thresholds = {least_share, least_gain},
          .look = look};
}

}  // namespace gpugap::first_touch
