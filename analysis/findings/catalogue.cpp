#include "findings/catalogue.hpp"

#include <algorithm>

#include "rule_list.hpp"
#include "support/listed.hpp"

namespace gpugap {

const std::vector<Rule>& catalogue() {
  static const std::vector<Rule> rules = make_each(rule_list);
  return rules;
}

const Rule* find_rule(std::string_view id) {
  const auto found = std::ranges::find(catalogue(), id, &Rule::id);
  return found == catalogue().end() ? nullptr : &*found;
}

}  // namespace gpugap
