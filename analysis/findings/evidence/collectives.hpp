#pragma once

#include "findings/rule.hpp"
#include "results/outliers.hpp"

// For a run whose work is a loop of collectives.
namespace gpugap {

inline constexpr Limit slow_rank_lead{
    slower_than_like, Unit::factor,
    "in a case of collectives, minimum ratio of a slow rank's best time to the median"};

inline constexpr Limit least_lag{
    least_lag_s, Unit::seconds,
    "minimum difference between a slow rank's or node's best time and the median"};

/// What the calls take whatever their size.
double fixed_seconds(const Run& run);

/// What staging through the host takes, if it is that share.
std::optional<Symptom> staged_collectives(const Subject& subject, double least_share);

/// What the calls take whatever their size, if it is that share and they could be fewer or lose.
std::optional<Symptom> short_collectives(const Subject& subject, double least_share);

/// The ranks or nodes that are slower than their peers, if they cost that share.
std::optional<Symptom> slow_in_pairs(const Subject& subject, double least_share);

}  // namespace gpugap
