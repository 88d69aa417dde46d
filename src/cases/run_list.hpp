#pragma once

#include <string>
#include <vector>

#include "cases/case_file.hpp"

namespace gpugap {

inline constexpr std::size_t max_runs = 100'000;

/// One variant at one point of the sweep, with a value for every key.
struct RunRequest {
  std::string id;
  std::string name;
  std::string note;
  Parameters parameters;
  Names swept_keys;
  std::map<std::string, std::string> origins;

  /// Throws InputError that points at where the key was given.
  [[noreturn]] void refuse(const Objection& objection) const;
};

/// Every run of the case, in order. Throws InputError if any is impossible.
std::vector<RunRequest> list_runs(const CaseFile& file);

}  // namespace gpugap
