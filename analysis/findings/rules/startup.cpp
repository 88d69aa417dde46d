#include <algorithm>

#include "findings/rule.hpp"

namespace gpugap::startup {
namespace {

constexpr Limit shortest_s{1, Unit::seconds, "the shortest set-up of a program that counts"};
constexpr Limit dominant_share{0.5, Unit::share,
                               "the least share of the run, without a loss that matters"};
constexpr Limit larger_share{
    1.5, Unit::factor,
    "with such a loss, the least ratio of its share to its share of the CPU run"};
constexpr Limit over_passes{2, Unit::factor,
                            "the least ratio of a loop's set-up to all its passes"};

/// A clock that far exceeds the step that it belongs to spent the difference in the set-up.
const Routine* first_call_cost(const Subject& subject, double setup_s) {
  const Routine* deepest = nullptr;
  for (const Routine& routine : subject.run.routines) {
    const auto outer = subject.ancestors(routine);
    const bool overflows = std::ranges::any_of(outer, [&](const Routine* step) {
      return step->role == Role::step &&
             subject.seconds(routine) - subject.seconds(*step) > setup_s / 3;
    });
    if (overflows && (deepest == nullptr || outer.size() > subject.ancestors(*deepest).size()))
      deepest = &routine;
  }
  return deepest;
}

/// A loop can say that its program makes only a few passes.
std::optional<Symptom> unrepaid_setup(const Subject& subject) {
  const Run& run = subject.run;
  const Count passes = run.parameters.get(keys::passes);
  if (!passes) return std::nullopt;
  const double passes_s = subject.wall() * static_cast<double>(*passes);
  if (!(run.setup_s > over_passes * passes_s)) return std::nullopt;
  return Symptom{.lost_s = *run.setup_s - subject.wall(),
                 .evidence = fmt::format("The set-up and the first pass take {}, and each later "
                                         "pass {}. The program makes only {}.",
                                         format_seconds(*run.setup_s),
                                         format_seconds(subject.wall()), counted(*passes, "pass")),
                 .advice = "Do more work in one process, or time a second pass in the same one.",
                 .best_case_s = passes_s,
                 .assumption = "the process were already warm"};
}

std::optional<Symptom> long_setup(const Subject& subject) {
  const Routines routines = subject.of_kind(Kind::setup);
  if (routines.empty()) return std::nullopt;
  const Routine& setup = *routines.front();
  const double seconds = subject.seconds(setup);
  const Seconds loss = subject.against_cpu() ? subject.loss(setup) : std::nullopt;
  const bool dominates = seconds >= dominant_share * subject.wall();
  // Where the whole run is slower by as much, the start is not the cause.
  const bool stands_out =
      loss && subject.matters(*loss) &&
      seconds / subject.wall() > larger_share * (seconds - *loss) / *subject.baseline->wall_s;
  if (seconds < shortest_s || (!dominates && !stands_out)) return std::nullopt;

  std::string evidence =
      fmt::format("{} takes {}, {} of the run{}.", setup.name, format_seconds(seconds),
                  subject.percent(seconds),
                  loss ? ", against " + format_seconds(seconds - *loss) + " in the CPU run" : "");
  for (const Routine& part : subject.run.routines) {
    if (part.parent == setup.key() && part.role == Role::step &&
        subject.seconds(part) > seconds / 2) {
      evidence +=
          fmt::format(" {} holds {} of it.", part.name, format_seconds(subject.seconds(part)));
    }
  }
  if (const Routine* first_call = first_call_cost(subject, seconds)) {
    evidence += fmt::format(" Most of the {} in {} falls there.",
                            format_seconds(subject.seconds(*first_call)), first_call->name);
  }
  return Symptom{.routine = &setup,
                 .lost_s = stands_out ? *loss : seconds,
                 .evidence = evidence,
                 .assumption = stands_out ? "the start were as quick as on the CPU"
                                          : "the start took no time"};
}

std::optional<Symptom> look(const Subject& subject) {
  return subject.run.is_loop() ? unrepaid_setup(subject) : long_setup(subject);
}

}  // namespace

Rule rule() {
  return {.id = "startup",
          .title = "The run is too short to repay its start",
          .meaning =
              "Creating a context, loading libraries and their first calls are paid once, and this "
              "run does little else.",
          .remedy = "Do more work in one run.",
          .detection =
              "A program's set-up takes much of it, or far more of it than on the CPU. A loop's "
              "set-up is held against the passes that its case states.",
          .thresholds = {shortest_s, dominant_share, larger_share, over_passes, matters_if_behind,
                         matters_otherwise},
          .look = look};
}

}  // namespace gpugap::startup
