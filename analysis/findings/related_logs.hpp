#pragma once

#include <map>

#include "findings/advisor.hpp"
#include "findings/finding.hpp"

// Logs of one job under other settings, as evidence on each other's remedies.
namespace gpugap {

struct RelatedLog {
  const Run* run;
  Parameters settings;  ///< As it ran, under the names that advice uses.
};
using RelatedLogs = std::vector<RelatedLog>;

/// The logs of a command, sorted so that thousands are not all compared with each other.
class LogIndex {
 public:
  LogIndex(const Runs& runs, const Advisor& (*advisor_for)(const Run&));
  /// Those that may be of the same job. Of repeats, the median.
  const RelatedLogs& near(const Run& run) const;

 private:
  std::map<Names, RelatedLogs> by_job_;
};

/// What the logs say of a finding's remedies.
struct Weighed {
  Advice advice;                   ///< Empty if all were tried in vain.
  const Run* faster = nullptr;     ///< The log that has followed it.
  double saves_s = 0;              ///< By that log, at this run's length.
  const Run* no_faster = nullptr;  ///< A log that followed a remedy, which is now left out.
  std::string otherwise;           ///< The next remedy that is left.
};

/// The advisor's hints, without those that a log has followed in vain.
Names weighed_hints(const Run& run, const RelatedLogs& logs, const Advisor& advisor);

/// `remedies` are alternatives, best first. One that was measured takes the lead.
Weighed weigh(const std::vector<Advice>& remedies, const Run& run, const RelatedLogs& logs,
              const Advisor& advisor);

}  // namespace gpugap
