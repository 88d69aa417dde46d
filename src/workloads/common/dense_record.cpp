#include "workloads/common/dense_record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/facts.hpp"
#include "support/kernel_names.hpp"

namespace gpugap {

double tolerance_of(Precision precision, double terms, const Method& method) {
  const bool wide = precision == Precision::fp64;
  double rounding = wide ? 0x1p-53 : 0x1p-24;
  const double accumulating = rounding * (512 + 16 * std::sqrt(terms));
  if (precision == Precision::tf32 || precision == Precision::fp16) rounding = 0x1p-11;
  if (precision == Precision::bf16) rounding = 0x1p-8;
  // Outputs reach four times the typical size, and are rounded again after the bias or a split sum.
  return (16 * rounding + accumulating) * (method.saves_operations ? 8 : 1);
}

std::vector<Index> sample_positions(Index size, double terms_each) {
  const auto count = static_cast<Index>(std::clamp(2e7 / terms_each, 8.0, 512.0));
  std::vector<Index> positions;
  for (Index i = 0; i < std::min(count, size); ++i) {
    const Index near_an_end = i % 2 == 0 ? i / 2 : size - 1 - i / 2;
    positions.push_back(size <= count || i < 4 ? near_an_end
                                               : static_cast<Index>(scramble(i) % size));
  }
  return positions;
}

Check check_samples(const Context& context, const std::vector<double>& differences, double terms,
                    double own_tolerance) {
  double worst = 0;
  for (const double difference : differences)
    worst = std::max(worst, std::isnan(difference) ? HUGE_VAL : std::abs(difference));
  const double typical = std::sqrt(terms) / 3;
  const double error = context.ranks.max(worst) / typical;
  const double tolerance = context.ranks.max(own_tolerance);
  Check check{.details = {{facts::tolerance, tolerance}}};
  check.details.annotate({{"error", error}});
  if (error > tolerance)
    check.fault =
        fmt::format("an output is {:.1e} from a direct fp64 sum (limit {:.1e})", error, tolerance);
  return check;
}

void record_method(const Method& method, const Names& kernels, RunDetails& details) {
  details.set(facts::method, method.name);
  details.set(facts::workspace_bytes, static_cast<std::int64_t>(method.workspace_bytes));
  details.set(facts::rate_is_effective, method.saves_operations);
  if (!kernels.empty()) details.set(facts::kernels, kernels);
  // An engine's note says what it may use. Its kernels say what it did.
  const auto by_name = kernels_use_tensor_cores(kernels);
  details.set(facts::tensor_cores_used, by_name ? by_name : method.tensor_cores);
}

}  // namespace gpugap
