#include "findings/preloaded.hpp"

#include <algorithm>

#include "fixes/fixes.hpp"
#include "results/tuning_facts.hpp"

namespace gpugap {
namespace {

/// Several kinds of allocation have one kind of release.
const Routine* chief_call(const Subject& subject, const Routine& costliest) {
  if (!costliest.details.holds(facts::routine::releases)) return &costliest;
  for (const Routine* call : subject.parts_of(costliest.kind)) {
    if (!call->details.holds(facts::routine::releases)) return call;
  }
  return nullptr;
}

bool is_mostly_large_copies(const Subject& subject, const Routine& call) {
  const Routines large = subject.calls_where([&](const Routine& each) {
    return (&each == &call || each.parent == call.key()) &&
           each.details.get(facts::routine::bytes) >=
               each.calls.value_or(0) * std::int64_t{fix::least_copy_bytes};
  });
  return subject.seconds(large) > subject.seconds(call) / 2;
}

bool sees(const fix::About& about, const Subject& subject, const Routine& row) {
  const Routine* whole =
      row.details.has(facts::routine::shape) ? subject.run.routine(row.parent) : &row;
  return whole != nullptr && about.sees(whole->name) &&
         (about.fix != fix::Fix::copies || is_mostly_large_copies(subject, row));
}

}  // namespace

Advice offer_of_a_fix(const Rule& rule, const Subject& subject, const Symptom& symptom) {
  const auto* about =
      std::ranges::find(fix::fixes, std::string_view(rule.id), &fix::About::finding);
  if (about == fix::fixes.end() || !subject.has_calls() || symptom.routine == nullptr) return {};
  const Routine* call = chief_call(subject, *symptom.routine);
  if (call == nullptr || !sees(*about, subject, *call)) return {};
  return {fmt::format("With no change to the source, 'gpugap fix {}' {}, and 'gpugap tune' "
                      "measures what that saves.",
                      about->name, about->summary),
          {setting::fix(about->name)}};
}

bool has_a_fix(const Settings& settings) {
  return std::ranges::count(settings, Setting::Of::fix, &Setting::of) > 0;
}

Finding::Fix tried_fix(const Advice& offer, const Symptom& symptom, const Measured& measured,
                       Finding::Fix in_the_source) {
  const Setting fix = offer.settings().front();
  if (measured.after == nullptr) {
    in_the_source.advice.add("A trial with " + setting::in_words(fix.name, fix.value) +
                             " was not kept.");
    return in_the_source;
  }
  const Names lines = measured.after->details.get(facts::launch_lines).value_or(Names{""});
  const Names functions = symptom.routine->details.get(facts::routine::callers).value_or(Names());
  Advice advice;
  advice.add_part({"For now, '" + lines.back() + "' gives the saving.", {fix}})
      .add(fmt::format("For a permanent fix, change the source{}.",
                       functions.empty() ? "" : ", in " + functions[0]))
      .append(in_the_source.advice);
  return {.advice = advice,
          .basis = Basis::measured,
          .saves_s = measured.saves_s,
          .run = measured.after->id,
          .alters_answer = measured.after->remedy.alters_answer};
}

}  // namespace gpugap
