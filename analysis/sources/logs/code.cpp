#include "sources/logs/code.hpp"

#include "code_list.hpp"
#include "support/listed.hpp"

namespace gpugap {

const std::vector<Code>& known_codes() {
  static const std::vector<Code> codes = make_each(code_list);
  return codes;
}

}  // namespace gpugap
