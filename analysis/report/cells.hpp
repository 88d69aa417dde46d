#pragma once

#include "compare/comparison.hpp"

// Figures as tables and sentences show them.
namespace gpugap {

/// "-" for what is not known.
std::string cell(const Seconds& seconds);
std::string cell(const Count& count);
/// "-" also for a negative rest, which is a correction and no time.
std::string time_cell(const Seconds& seconds);
/// "+1.20 s".
std::string signed_seconds(const Seconds& seconds);
/// In GB/s, without the unit.
std::string rate_cell(std::optional<double> rate);
/// "0.25x", "1234x", and never with an exponent.
std::string ratio_cell(double ratio);
/// "2.00x slower".
std::string ratio_in_words(double ratio);
/// The same, or an outcome like "tie".
std::string outcome_cell(Outcome outcome, std::optional<double> ratio);

}  // namespace gpugap
