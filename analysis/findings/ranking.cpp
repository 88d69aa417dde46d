#include "findings/ranking.hpp"

#include <algorithm>

namespace gpugap {
namespace {

using Candidates = std::vector<Candidate>;

Finding* named(Candidates& all, const std::string& id) {
  const auto found =
      std::ranges::find(all, id, [](const Candidate& each) { return each.finding.id; });
  return found == all.end() ? nullptr : &found->finding;
}

bool leads_back_to(Candidates& all, const Finding* cause, const Finding& effect) {
  while (cause != nullptr && cause != &effect) cause = named(all, cause->explained_by);
  return cause != nullptr;
}

bool holds_most_of(const Subject& subject, const Finding& cause, const Finding& effect) {
  const auto half_of = [](const Seconds& seconds) { return seconds.value_or(0) / 2; };
  return cause.time_s >= half_of(effect.time_s) ||
         (subject.is_behind() && subject.matters(cause.lost_s.value_or(0)) &&
          cause.lost_s >= half_of(effect.lost_s));
}

/// A longer run amortises its start-up, but not a recurring cause, so that one is reported.
void drop_amortisable(const Subject& subject, Candidates& all) {
  double lasting_s = 0;
  for (const Candidate& each : all) {
    if (!each.is_paid_once) lasting_s = std::max(lasting_s, each.finding.time_s.value_or(0));
  }
  if (lasting_s < lasting_work_s || lasting_s < share_after_start * subject.working_s()) return;
  std::erase_if(all, [&](const Candidate& each) {
    return each.is_paid_once && each.finding.time_s < lasting_s / lasting_share;
  });
}

void find_explanation(const Subject& subject, Candidates& all, Candidate& candidate) {
  Finding& effect = candidate.finding;
  for (const Names* causes : {&candidate.symptom_of, &candidate.goes_with, &candidate.follows}) {
    for (const std::string& id : *causes) {
      const Finding* cause = named(all, id);
      if (cause == nullptr || leads_back_to(all, cause, effect) ||
          (causes != &candidate.follows && !holds_most_of(subject, *cause, effect)))
        continue;
      effect.explained_by = id;
      effect.is_mere_symptom = causes == &candidate.symptom_of;
      return;
    }
  }
}

void add_explained_by(const std::string& id, const Candidates& all, std::vector<Finding>& list) {
  for (const Candidate& each : all) {
    if (each.finding.explained_by != id) continue;
    list.push_back(each.finding);
    add_explained_by(each.finding.id, all, list);
  }
}

}  // namespace

std::vector<Finding> ranked(const Subject& subject, std::vector<Candidate> candidates) {
  drop_amortisable(subject, candidates);
  std::ranges::stable_sort(candidates, std::greater(), [&](const Candidate& each) {
    const Seconds& lost_s = each.finding.lost_s;
    const bool is_real = subject.is_behind() && subject.matters(lost_s.value_or(0));
    return std::pair(is_real ? *lost_s : 0, each.finding.time_s);
  });
  for (Candidate& each : candidates) find_explanation(subject, candidates, each);
  std::vector<Finding> list;
  add_explained_by("", candidates, list);
  return list;
}

}  // namespace gpugap
