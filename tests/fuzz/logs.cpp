#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "sources/load.hpp"
#include "support/error.hpp"
#include "verdict/analysis.hpp"

namespace {

void check(const gpugap::Comparison& comparison) {
  if (!comparison.gap_s) return;
  double sum = 0;
  double size = 0;
  for (const gpugap::Loss& row : comparison.attribution) {
    sum += row.lost_s.value_or(0);
    size += std::abs(row.baseline_s.value_or(0)) + std::abs(row.candidate_s.value_or(0));
  }
  if (!(std::abs(sum - *comparison.gap_s) <= 1e-9 * size)) std::abort();
}

}  // namespace

/// Any bytes are refused, or give runs whose attributions add up.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gpugap;
  static const int file = memfd_create("log", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) < 0) std::abort();
  try {
    const Runs runs = load_files({"/proc/self/fd/" + std::to_string(file)}).runs;
    for (const Verdict& verdict : analyse(runs).verdicts) check(verdict);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
