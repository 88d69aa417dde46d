#pragma once

#include <fmt/format.h>

#include "findings/finding.hpp"
#include "findings/measured.hpp"
#include "findings/node.hpp"
#include "findings/subject.hpp"
#include "findings/threshold.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {

/// What a rule saw in a run. diagnose() turns it into a finding.
struct Symptom {
  const Routine* routine = nullptr;
  Seconds time_s;
  Seconds lost_s;  ///< Against the baseline, if that is not all of the time.
  std::string evidence;
  Advice advice;           ///< Without a text, it has the rule's `remedy`.
  Seconds best_case_s;     ///< The run's time after the remedy, if not simply less time_s.
  std::string assumption;  ///< Of the best case. Continues "if ...". Empty for none.
  std::string variant;     ///< Where the remedy depends on it, advisors know it as "ID VARIANT".
  bool alters_answer = false;
  bool needs_counters = false;
  bool is_paid_once = false;
  // The findings that explain its time, if they are found and hold most of it.
  Names symptom_of;
  Names goes_with;            ///< Its own remedy is still worth telling.
  bool adds_evidence = true;  ///< And so is its evidence.
};

/// One finding: its entry in the catalogue, and how it is detected. Any function may be null.
struct Rule {
  const char* id;
  const char* title;
  const char* meaning;
  const char* remedy;     ///< What usually fixes it.
  const char* detection;  ///< In words. The figures are the thresholds'.
  std::vector<ListedThreshold> thresholds;

  std::optional<Symptom> (*look)(const Subject&) = nullptr;
  /// Where a remedy helped and `look` saw nothing.
  Proof (*prove)(const Measured&) = saves_a_real_share;
  /// For `doctor`.
  std::vector<LaunchFinding> (*look_at_node)(const Node&) = nullptr;
  std::vector<LaunchFinding> (*look_at_launch)(const LaunchSurvey&) = nullptr;
};

}  // namespace gpugap
