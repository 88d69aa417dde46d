#include "report/libraries.hpp"

#include <algorithm>
#include <map>

#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {

std::optional<Names> libraries_of(const Run& run) { return run.details.get(facts::libraries); }

std::string describe_libraries(const Run& run) {
  const auto libraries = libraries_of(run);
  if (!libraries) return "";
  return libraries->empty() ? "gpugap's own kernels" : join(*libraries, ", ");
}

std::string libraries_in(const Comparison& comparison) {
  const auto or_unknown = [](const std::string& text) {
    return text.empty() ? "libraries that were not recorded" : text;
  };
  const std::string candidate = describe_libraries(*comparison.candidate);
  const std::string baseline = describe_libraries(*comparison.baseline);
  if (candidate.empty() && baseline.empty()) return "";
  return or_unknown(candidate) + " against " + or_unknown(baseline);
}

void add_libraries(Document& out, const Runs& runs) {
  std::map<std::string, Names> users;
  for (const Run& run : runs) {
    if (run.is_remedy() || !run.is_timed() || !libraries_of(run)) continue;
    Names& variants = users[describe_libraries(run)];
    if (std::ranges::count(variants, run.name) == 0) variants.push_back(run.name);
  }
  for (const auto& [libraries, variants] : users)
    out.note("libraries", join(variants, ", ") + ": " + libraries);
}

}  // namespace gpugap
