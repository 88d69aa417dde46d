#include "logs/code.hpp"

#include <algorithm>

#include "logs/qe/qe.hpp"

namespace gpugap {

const std::vector<Code>& known_codes() {
  static const std::vector<Code> codes{qe::code()};
  return codes;
}

const Code* code_of(const Run& run) {
  const auto found = std::ranges::find_if(
      known_codes(), [&](const Code& code) { return run.details.is("code", code.name); });
  return found == known_codes().end() ? nullptr : &*found;
}

}  // namespace gpugap
