#pragma once

#include <vector>

namespace gpugap {

/// Calls each function of a list that gpugap_list() in CMake has written.
template <class Functions>
auto make_each(const Functions& functions) {
  std::vector<decltype(functions[0]())> made;
  for (const auto& make : functions) made.push_back(make());
  return made;
}

}  // namespace gpugap
