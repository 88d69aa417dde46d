#pragma once

#include <cmath>
#include <ctime>
#include <vector>

#include "support/parameters.hpp"

namespace gpugap {

/// For execvp. It points into `words`.
inline std::vector<char*> argv_of(Names& words) {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

inline timespec timespec_of(double seconds) {
  return {.tv_sec = static_cast<time_t>(seconds),
          .tv_nsec = static_cast<long>(1e9 * std::fmod(seconds, 1))};
}

}  // namespace gpugap
