#pragma once

#include <string>

#include "cases/spec.hpp"

namespace gpugap {

/// Writes a case file for people to read and edit. Text from a log stays inside its comment.
class CaseWriter {
 public:
  void comment(std::string_view text);
  /// The workload and its [parameters], in the spec's order and with its help.
  void parameters(const WorkloadSpec& spec, const Parameters& values);
  void variant(const std::string& name, std::string_view about, const Parameters& values);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace gpugap
