#pragma once

#include <filesystem>

#include "tune/code.hpp"

namespace gpugap::tune {

/// Throws InputError unless it is a regular expression with a group.
void check_pattern(const std::string& pattern);
/// The first group of the last line that matches, in the first of the files that has one.
Figures matched_answer(const std::string& pattern, double tolerance,
                       const std::vector<std::filesystem::path>& files);
/// A digest of its lines in any order, since ranks print in any order. Empty for an empty file.
Figures output_as_answer(const std::filesystem::path& output);

void record_answer(Run& run, const Figures& figures);
/// If its result is its standard output.
void record_printed_numbers(Run& run, const std::filesystem::path& output);
bool has_answer(const Run& run);
/// Empty if its result agrees with the original's, or that has none.
std::string disagreement(const Run& run, const Run& original);
/// The largest relative change of a number. Absent unless both have the same count of them.
std::optional<double> change_of_answer(const Run& run, const Run& original);

}  // namespace gpugap::tune
