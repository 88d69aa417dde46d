#pragma once

#include "report/document.hpp"
#include "verdict/analysis.hpp"

namespace gpugap {

/// What `show` and `compare` print for people.
Document describe_runs(const Analysis& analysis, Detail detail);
Document describe_analysis(const Analysis& analysis, Detail detail);

std::string sentence(const Scaling& series);
/// A sentence and a table for each scaling series, if there are any.
void add_scaling(Document& out, const Analysis& analysis);
/// Node-hours and cost of the runs in no series, where they say more than the times do.
void add_costs(Document& out, const Analysis& analysis);

// The parts that both have.

/// "GPU, 1 node, 4 ranks x 8 threads, 32 cores, 4 GPUs".
std::string resources_of(const Run& run);
/// The library's method and kernels, and the rates beside the device's limits, where they are
/// recorded.
void add_method(Document& out, const Run& run);
void add_run(Document& out, const Run& run, const Analysis& analysis, Detail detail);
void add_unchecked(Document& out, const Run& run, const Analysis& analysis);
/// `baseline` may be null.
void add_remedies_tried(Document& out, const Run& run, const Analysis& analysis,
                        const Run* baseline);

}  // namespace gpugap
