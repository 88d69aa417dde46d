#pragma once

#include <string>

#include "results/run.hpp"

namespace gpugap {

/// Tells standard error how the job is going: one changing line on a terminal, and plain lines in a
/// batch log. Only rank 0 prints.
class Progress {
 public:
  Progress(bool enabled, std::size_t variants);

  /// A remedy does not count as a further variant.
  void begin(const std::string& id, bool is_remedy);
  void step(std::string_view what) const;
  void end(const Run& run, bool from_earlier_job) const;

 private:
  void say(std::string_view text, bool stays) const;

  bool enabled_;
  bool terminal_;
  std::size_t variants_;
  std::size_t begun_ = 0;
  std::string id_;
};

}  // namespace gpugap
