#pragma once

#include "verdict/analysis.hpp"

namespace gpugap {

/// A row of the table that ends the configure step.
struct BuildOption {
  std::string name;
  bool on = false;
  std::string detail;  ///< The version or the place, or why it is off.
};

/// `format` is text, json or markdown.
std::string format_doctor(const LaunchAnalysis& analysis, const std::vector<BuildOption>& options,
                          const std::string& format);

}  // namespace gpugap
