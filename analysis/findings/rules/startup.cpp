#include <algorithm>

#include "findings/evidence/one_off.hpp"
#include "findings/ranking.hpp"

namespace gpugap::startup {
namespace {

constexpr Limit shortest_s{1, Unit::seconds, "minimum set-up time of a whole program"};
constexpr Limit dominant_share{0.5, Unit::share,
                               "in a log, minimum share of the run in set-up, unless the set-up "
                               "causes a loss against the CPU run"};
constexpr Limit larger_share{1.5, Unit::factor,
                             "in a log whose set-up causes a loss, minimum ratio of the set-up's "
                             "share of this run to its share of the CPU run"};
constexpr Limit over_passes{
    2, Unit::factor, "in a case, minimum ratio of the set-up time to the time of all passes"};
constexpr Limit traced_share{0.7, Unit::share,
                             "in a trace, minimum share of the run in one-off costs, unless they "
                             "cause a loss against the baseline"};
constexpr Limit nearly_all{0.8, Unit::share,
                           "in a GPU trace with almost no other work, minimum share of the run in "
                           "one-off costs, including a script's imports"};

/// A timer that far exceeds the step that it belongs to spent the difference in the set-up.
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
std::optional<Symptom> unamortised_setup(const Subject& subject) {
  const Run& run = subject.run;
  const Count passes = run.parameters.get(keys::passes);
  if (!passes) return std::nullopt;
  const double passes_s = subject.wall() * static_cast<double>(*passes);
  if (!(run.setup_s > over_passes * passes_s)) return std::nullopt;
  return Symptom{.time_s = *run.setup_s - subject.wall(),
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
          fmt::format(" {} takes {} of it.", part.name, format_seconds(subject.seconds(part)));
    }
  }
  if (const Routine* first_call = first_call_cost(subject, seconds)) {
    evidence += fmt::format(" Most of the {} in {} is spent in the set-up.",
                            format_seconds(subject.seconds(*first_call)), first_call->name);
  }
  return Symptom{
      .routine = &setup,
      .time_s = seconds,
      .lost_s = loss ? Seconds(std::max(*loss, 0.0)) : std::nullopt,
      .evidence = evidence,
      .best_case_s = subject.wall() - (stands_out ? *loss : seconds),
      .assumption = stands_out ? "start-up were as fast as on the CPU" : "start-up took no time"};
}

void advise_on(const Routine& chief, Symptom& symptom) {
  if (chief.details.holds(facts::routine::compiles)) {
    symptom.variant = "compiling";
    symptom.advice = "Keep the compiled code between runs, or do more work in one run.";
  } else if (chief.kind == Kind::plan) {
    symptom.variant = "planning";
    symptom.advice = chief.place == Place::host ? "Keep the plans between runs, as FFTW's wisdom "
                                                  "does, or plan with less effort (FFTW_ESTIMATE)."
                                                : "Use fewer shapes, or do more work in one run.";
  } else if (chief.place == Place::host && chief.kind != Kind::setup &&
             chief.details.has(facts::routine::library)) {
    symptom.advice.add(fmt::format(
        "Move {} to the GPU or give it threads, or do more work in one run.", chief.name));
  }
}

std::optional<Symptom> traced_start(const Subject& subject) {
  constexpr std::size_t most_named = 4;
  std::vector<OneOff> costs = one_off_costs(subject);
  const double all_s = total_of(costs);
  const double lost_s = one_off_loss(subject);
  const bool loses = subject.is_behind() && lost_s >= real_share * subject.wall();
  double own_s = subject.wall();
  for (const Routine& routine : subject.run.routines)
    own_s -= routine.details.holds(facts::routine::is_profiling) ? subject.seconds(routine) : 0;
  const bool is_nearly_all =
      subject.on_gpu() && all_s > 0 && all_s >= nearly_all * own_s && own_s - all_s < shortest_s;
  if (!loses && !is_nearly_all) {
    std::erase_if(costs, [](const OneOff& cost) {
      return cost.routine->details.holds(facts::routine::starts_interpreter);
    });
    if (total_of(costs) < std::max<double>(shortest_s, traced_share * own_s)) return std::nullopt;
  }
  const double seconds = std::min(total_of(costs), subject.wall());
  Names named;
  for (const OneOff& cost : costs) {
    if (named.size() < most_named && cost.seconds > seconds / 20)
      named.push_back(brief_name(*cost.routine) + " " + format_seconds(cost.seconds));
  }
  Symptom symptom{
      .routine = costs[0].routine,
      .time_s = seconds,
      .lost_s = std::min(lost_s, seconds),
      .evidence = fmt::format("One-off costs take {}, {} of the run: {}.", format_seconds(seconds),
                              subject.percent(seconds), join(named, ", ")),
      .best_case_s = subject.wall() - (loses ? lost_s : seconds),
      .assumption = loses ? "start-up were as fast as in the baseline" : "start-up took no time"};
  symptom.is_paid_once = true;
  advise_on(*costs[0].routine, symptom);
  return symptom;
}

std::optional<Symptom> look(const Subject& subject) {
  if (subject.run.details.holds(facts::is_excerpt)) return std::nullopt;
  if (subject.has_calls()) return subject.read_counters() ? std::nullopt : traced_start(subject);
  return subject.run.is_loop() ? unamortised_setup(subject) : long_setup(subject);
}

}  // namespace

Rule rule() {
  return {.id = "startup",
          .title = "The run is too short to amortise its start-up",
          .meaning =
              "Creating a GPU context, loading libraries and making their first calls are one-off "
              "costs. This run does little else, so it says little about a longer one.",
          .remedy = "Do more work in one run.",
          .detection =
              "In a log, set-up takes a large share of the run, or a far larger share than in the "
              "CPU run. In a trace, all one-off costs count: loading, compiling, planning, first "
              "calls, and host work before the first GPU work; a large recurring cause is reported "
              "instead, if there is one. In a case, set-up is compared with the number of passes "
              "that the case states.",
          .thresholds = {shortest_s, dominant_share, larger_share, over_passes, traced_share,
                         nearly_all, lasting_work_s, lasting_share, real_share, matters_if_behind,
                         matters_otherwise},
          .look = look};
}

}  // namespace gpugap::startup
