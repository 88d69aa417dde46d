#pragma once

#include <map>

#include "results/run.hpp"
#include "sources/logs/summaries/table.hpp"

namespace gpugap::summaries {

/// What one process's tables hold.
struct Summary {
  std::map<SummaryRow::Of, std::map<std::string, SummaryRow>> rows;
  std::string command;
  double migrated_bytes = 0;
  double migration_s = 0;  ///< With the faults, which only nvprof times.
  /// How much of the GPU's time, and of the calls', the rows that were pasted account for.
  double gpu_percent = 0;
  double call_percent = 0;
  std::int64_t unread_rows = 0;
  bool saw_no_kernels = false;  ///< In nvprof's own words.

  const std::map<std::string, SummaryRow>& of(SummaryRow::Of kind) const;
};

/// As a trace's rows. A summary does not say which call gave which work, so the calls' time is
/// distributed by the number of launches.
Run run_of(const Summary& summary);

}  // namespace gpugap::summaries
