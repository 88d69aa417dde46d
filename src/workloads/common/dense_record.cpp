#include "workloads/common/dense_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/text.hpp"
#include "workloads/common/operands.hpp"

namespace gpugap {
namespace {

/// The best of a few timings, after one that warms up.
double best_seconds(Backend& device, const std::function<void()>& work) {
  double best = HUGE_VAL;
  for (int round = 0; round < 5; ++round) {
    device.synchronize();
    const double start = steady_seconds();
    work();
    device.synchronize();
    if (round > 0) best = std::min(best, steady_seconds() - start);
    if (round > 0 && best > 0.1) break;
  }
  return best;
}

double product_rate(const Context& context, Precision precision) {
  Backend& device = context.device;
  const Index n = device.is_gpu()
                      ? 4096
                      : std::min<Index>(512 + 128 * context.parameters.integer("threads"), 4096);
  const int calls = device.is_gpu() && bytes_of(precision) == 2 ? 8 : 1;
  Tensor matrices{{nullptr, precision}, 3, n, n};
  const Buffer memory = device.allocate(matrices.bytes());
  matrices.array.data = memory.get();
  device.launch(3, n * n, kernels::FillTensor{matrices, 0, 1});
  const Gemm product{.m = n,
                     .n = n,
                     .k = n,
                     .a = memory.get(),
                     .lda = n,
                     .b = matrices.array.from(n * n).data,
                     .ldb = n,
                     .c = matrices.array.from(2 * n * n).data,
                     .ldc = n,
                     .precision = precision};
  return 2.0 * calls * std::pow(n, 3) / best_seconds(device, [&] {
           for (int call = 0; call < calls; ++call) device.gemm(product);
         });
}

/// Bytes a second, counting both those read and those written.
double memory_rate(const Context& context, bool copying) {
  Backend& device = context.device;
  // Several times any cache.
  const std::size_t bytes =
      device.is_gpu() ? std::size_t{1} << 30U : std::max(512 / context.ranks.size(), 32) << 20U;
  const Buffer memory = device.allocate(2 * bytes);
  device.fill(memory.get(), 0x5a, 2 * bytes);
  return 2 * static_cast<double>(bytes) / best_seconds(device, [&] {
           copying ? device.copy(memory.get(), memory.get() + bytes, bytes)
                   : device.fill(memory.get(), 0x5a, 2 * bytes);
         });
}

/// Measured once for each placement. Ranks measure at once, so they share what the run shares.
double limit_of(const Context& context, const std::string& what,
                const std::function<double()>& measure) {
  static std::map<std::string, double> known;
  const std::string key = what + context.parameters.only({"device", "ranks", "threads"}).label();
  if (context.ranks.max(known.contains(key) ? 0 : 1) > 0) known[key] = context.ranks.sum(measure());
  return known[key];
}

}  // namespace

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

Check judge_samples(const Context& context, const std::vector<double>& differences, double terms,
                    double own_tolerance) {
  double worst = 0;
  for (const double difference : differences)
    worst = std::max(worst, std::isnan(difference) ? HUGE_VAL : std::abs(difference));
  const double typical = std::sqrt(terms) / 3;
  const double error = context.ranks.max(worst) / typical;
  const double tolerance = context.ranks.max(own_tolerance);
  Check check{.details = {{"error", error}, {"tolerance", tolerance}}};
  if (error > tolerance)
    check.fault =
        fmt::format("an output is {:.1e} from a direct fp64 sum (limit {:.1e})", error, tolerance);
  return check;
}

std::optional<bool> kernels_use_tensor_cores(const Names& kernels) {
  const auto any_has = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(kernels, [&](const std::string& kernel) {
      return std::ranges::any_of(marks,
                                 [&](std::string_view mark) { return contains(kernel, mark); });
    });
  };
  if (any_has({"tensorop", "tensor16x8", "tensor8x8", "warpgroupsize", "gmma", "wmma", "hmma",
               "dmma", "s16816", "s1688", "h1688", "h16816", "s884", "h884", "d884", "nvjet"})) {
    return true;
  }
  if (any_has({"ffma", "simt", "sgemm", "dgemm", "scudnn", "gemv", "gemmSN", "dot_kernel",
               "conv2d_grouped_direct", "_engine"}))
    return false;
  return std::nullopt;
}

void record_method(const Method& method, const Names& kernels, Parameters& details) {
  details["method"] = method.name;
  details["workspace_bytes"] = static_cast<std::int64_t>(method.workspace_bytes);
  details["rate_is_effective"] = method.saves_operations;
  if (!kernels.empty()) details["kernels"] = kernels;
  // An engine's note says what it may use. Its kernels say what it did.
  const auto by_name = kernels_use_tensor_cores(kernels);
  if (const auto used = by_name ? by_name : method.tensor_cores)
    details["tensor_cores_used"] = *used;
}

void record_limits(const Context& context, const Demand& demand, Precision precision,
                   Parameters& details) {
  const double bytes = demand.bytes_read + demand.bytes_written;
  const double copy_rate = limit_of(context, "copy", [&] { return memory_rate(context, true); });
  const double write_rate = limit_of(context, "write", [&] { return memory_rate(context, false); });
  const double memory_limit = std::max(copy_rate, write_rate);
  details["bytes"] = bytes;
  if (demand.operations > 0) details["operations"] = demand.operations;
  details["limit_gb_per_s"] = memory_limit / 1e9;
  details["write_output_s"] = demand.bytes_written / write_rate;
  details["floor_s"] = std::max(bytes / memory_limit, demand.bytes_written / write_rate);
  // BLAS has no half precision to measure a CPU's limit with.
  if (demand.operations == 0 || !context.device.is_fast_in(precision, false)) return;

  const auto rate_in = [&](Precision wanted) {
    return limit_of(context, name_of(wanted), [&] { return product_rate(context, wanted); });
  };
  details["limit_tflop_per_s"] = rate_in(precision) / 1e12;
  details["floor_s"] = std::max(details.number("floor_s"), demand.operations / rate_in(precision));
  if (precision == Precision::fp64 && context.device.is_gpu()) {
    details["fp32_over_fp64"] = rate_in(Precision::fp32) / rate_in(precision);
  }
}

}  // namespace gpugap
