#include "compare/reference.hpp"

#include <filesystem>
#include <map>

#include "support/files.hpp"

namespace gpugap {
namespace {

bool is_timed_variant(const Run& run) {
  return run.is_specified() && run.is_timed() && !run.is_remedy();
}

Names identity_of(const Run& run) {
  return {run.program, run.name, run.work().label(), run.parameters.only(run.swept_keys).label()};
}

}  // namespace

bool is_from(const Run& run, const std::string& file) {
  return run.loaded_from == file || is_same_file(run.loaded_from, file);
}

std::vector<const Run*> reference_runs(const Runs& runs, const std::string& file) {
  std::vector<const Run*> by_path;
  std::vector<const Run*> by_name;
  for (const Run& run : runs) {
    if (file.empty() || !is_timed_variant(run)) continue;
    const std::filesystem::path path = run.file();
    if (is_from(run, file)) by_path.push_back(&run);
    if (path.filename() == file && (by_name.empty() || path == by_name[0]->file()))
      by_name.push_back(&run);
  }
  return by_path.empty() ? by_name : by_path;
}

std::vector<Comparison> compare_with(const std::vector<const Run*>& reference, const Runs& runs) {
  std::map<Names, const Run*> counterparts;
  for (const Run* run : reference) counterparts.emplace(identity_of(*run), run);
  std::vector<Comparison> comparisons;
  for (const Run& run : runs) {
    const auto counterpart =
        is_timed_variant(run) ? counterparts.find(identity_of(run)) : counterparts.end();
    if (counterpart != counterparts.end() && counterpart->second != &run)
      comparisons.push_back(compare(*counterpart->second, run));
  }
  return comparisons;
}

}  // namespace gpugap
