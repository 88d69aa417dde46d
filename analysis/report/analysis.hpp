#pragma once

#include <string>
#include <vector>

#include "compare/crossover.hpp"
#include "findings/finding.hpp"

namespace gpugap {

struct Verdict : Comparison {
  std::vector<Finding> findings;
  std::vector<const Run*> remedies;  ///< The candidate's, as they were tried.
};

/// All that `compare` has to say. It points into the runs.
struct Analysis {
  const Runs& runs;
  std::vector<Verdict> verdicts;
  std::vector<Crossover> crossovers;
};

Analysis analyse(const Runs& runs, const std::string& baseline = "");

std::vector<const Run*> remedies_of(const Run& run, const Runs& all);

/// Of a log's whole job. The driver's samples are too short to count so.
std::optional<double> node_hours(const Run& run);

}  // namespace gpugap
