#pragma once

#include <string>

#include "verdict/analysis.hpp"

namespace gpugap {

/// `format` is text, json, csv or markdown.
std::string format_runs(const Analysis& analysis, const std::string& format);
std::string format_analysis(const Analysis& analysis, const std::string& format);

std::string runs_to_json(const Analysis& analysis);
std::string analysis_to_json(const Analysis& analysis);
std::string runs_to_csv(const Analysis& analysis);
std::string analysis_to_csv(const Analysis& analysis);

}  // namespace gpugap
