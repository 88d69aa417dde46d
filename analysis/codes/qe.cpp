#include "codes/qe.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpugap::qe {

int release_of(const Run& run) {
  const auto version = major_minor(run.version);
  if (version && version->first < 100 && run.program != "EPW") {
    const auto [major, minor] = *version;
    return static_cast<int>(major * 100 + std::min<std::int64_t>(minor, 99));
  }
  const bool splits_init_us_2 =
      run.routine("init_us_2:gp") != nullptr || run.routine("init_us_2:cp") != nullptr;
  return splits_init_us_2 ? 700 : 608;
}

bool has_nonlocal_functional(const Run& run) {
  constexpr std::size_t nonlocal_index = 4;
  const Integers indices = run.parameters.get(input::functional_id).value_or(Integers());
  const std::string name = lower_case(run.parameters.get(input::functional).value_or(""));
  return (indices.size() > nonlocal_index && indices[nonlocal_index] != 0) ||
         contains(name, "vdw") || contains(name, "vv10") ||
         std::ranges::any_of(run.routines, [](const Routine& routine) {
           return routine.name.starts_with("vdW_") || routine.name.starts_with("rVV10");
         });
}

std::int64_t shareable_kpoints(const Run& run) {
  return run.parameters.get(input::kpoints).value_or(0) *
         (run.parameters.get(input::spin) == "collinear" ? 2 : 1);
}

}  // namespace gpugap::qe
