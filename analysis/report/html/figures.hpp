#pragma once

#include <vector>

#include "report/html/markup.hpp"
#include "verdict/analysis.hpp"

// Each gives nothing where the data cannot fill it.
namespace gpugap::html {

using RunList = std::vector<const Run*>;

/// From the baseline's time to the candidate's, row by row of the attribution.
Html waterfall(const Verdict& verdict);
/// A run's own steps, for when it has no baseline.
Html breakdown(const Run& run);
Html totals(const RunList& runs);
/// The remedies that were kept, one on top of the other. `baseline` may be null.
Html kept_remedies(const Run& run, const Analysis& analysis, const Run* baseline);

/// Time against each swept size, with the crossovers marked.
Html sweep_plots(const Analysis& analysis);
Html scaling_plots(const Analysis& analysis);
Html iteration_plot(const RunList& runs);

/// What the GPU and the host did from the run's start to its end.
Html timeline(const Run& run);
Html flame_graph(const Run& run);

Html heat_map(const Run& run, const Diagnosis& diagnosis);
Html sample_spread(const RunList& runs);

}  // namespace gpugap::html
