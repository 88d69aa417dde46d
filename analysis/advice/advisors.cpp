#include "advice/advisors.hpp"

#include <algorithm>

#include "advisor_list.hpp"
#include "results/facts.hpp"
#include "support/listed.hpp"

namespace gpugap {

const std::vector<Advisor>& advisors() {
  static const std::vector<Advisor> all = make_each(advisor_list);
  return all;
}

const Advisor& advisor_for(const Run& run) {
  const auto found =
      std::ranges::find(advisors(), run.details.get(facts::code).value_or(""), &Advisor::code);
  return found == advisors().end() ? general_advisor() : *found;
}

}  // namespace gpugap
