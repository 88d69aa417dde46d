#pragma once

#include <sys/types.h>

#include <csignal>
#include <filesystem>
#include <map>
#include <set>

#include "support/parameters.hpp"

namespace gpugap {

/// One start of a program that is not trusted to end.
struct Attempt {
  Names words;
  std::map<std::string, std::string> variables;
  Names unset;
  std::filesystem::path folder, input, output, errors;
  double limit_s = 0;
};

struct AttemptEnding {
  double seconds = 0;
  std::string fault;  ///< Empty if it ended well. Continues "the program ...".
  bool was_too_slow = false;
};

/// Runs programs one at a time, and leaves none of their processes behind. While this lives, a
/// signal to stop is a StoppedError from its functions.
class Attempts {
 public:
  Attempts();
  Attempts(const Attempts&) = delete;
  Attempts& operator=(const Attempts&) = delete;
  ~Attempts();

  AttemptEnding run(const Attempt& attempt);
  void heed_signals() const { pause(0); }

 private:
  void pause(double seconds) const;
  void end_all() const;

  sigset_t awaited_{}, inherited_{};
  std::set<pid_t> inherited_children_;  ///< Children that a shell left to this process.
};

}  // namespace gpugap
