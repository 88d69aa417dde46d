#include "workloads/common/limits.hpp"

#include <algorithm>
#include <map>

#include "results/facts.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/stream/arrays.hpp"

namespace gpugap {
namespace {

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

/// Bytes a second over all ranks, counting both those read and those written.
struct MemoryRates {
  double copy, write, best;
};

MemoryRates memory_rates(const Context& context) {
  const Figures rates = measure_once(context, "memory", [&] {
    Backend& device = context.device;
    const Index bytes = device.bytes_beyond_cache(context.ranks.size());
    const StreamArrays arrays(device, Precision::fp64, {0, bytes / 8}, 1);
    const auto rate_of = [&](double moved, const std::function<void()>& work) {
      context.ranks.wait();
      return context.ranks.sum(moved / best_seconds(device, work));
    };
    std::byte* const last = arrays.array(2).data;
    const auto size = static_cast<double>(bytes);
    Figures all{rate_of(2 * size, [&] { device.copy(last, arrays.array(0).data, bytes); }),
                rate_of(2 * size, [&] {
                  for (std::byte* to : {arrays.array(1).data, last}) device.fill(to, 0x3c, bytes);
                })};
    for (const std::size_t step : {StreamArrays::triad, StreamArrays::dot})
      all.push_back(rate_of(arrays.bytes_moved(step), [&] { arrays.run(step, device); }));
    return all;
  });
  return {rates[0], rates[1], *std::ranges::max_element(rates)};
}

/// Ranks measure at once, so they share what the run shares.
double limit_of(const Context& context, const std::string& what,
                const std::function<double()>& measure) {
  return measure_once(context, what, [&] { return Figures{context.ranks.sum(measure())}; })[0];
}

}  // namespace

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

nvml::Link link_when_awake(Backend& gpu, const std::string& uuid) {
  constexpr std::size_t bytes = 8 << 20;
  constexpr double longest_waking_s = 0.5;
  const auto device = nvml::Device::find(uuid);
  const auto read = [&] { return (device ? device->link() : std::nullopt).value_or(nvml::Link()); };
  nvml::Link link = read();
  if (link.lanes >= link.most_lanes) return link;
  const Buffer pinned = gpu.allocate_pinned(bytes);
  const Buffer memory = gpu.allocate(bytes);
  const double end = steady_seconds() + longest_waking_s;
  while (link.lanes < link.most_lanes && steady_seconds() < end) {
    gpu.upload(memory.get(), pinned.get(), bytes);
    link = read();
  }
  return link;
}

Figures measure_once(const Context& context, const std::string& what,
                     const std::function<Figures()>& measure) {
  static std::map<std::string, Figures> known;
  const std::string key = what + context.parameters.only({"device", "ranks", "threads"}).label();
  if (context.ranks.max(known.contains(key) ? 0 : 1) > 0) known[key] = measure();
  return known[key];
}

double copy_limit(const Context& context) { return memory_rates(context).copy; }

void record_limits(const Context& context, const Demand& demand, Precision precision,
                   RunDetails& details) {
  const double bytes = demand.bytes_read + demand.bytes_written;
  const auto [copy_rate, write_rate, memory_limit] = memory_rates(context);
  details.set(facts::bytes, bytes);
  if (demand.operations > 0) details.set(facts::operations, demand.operations);
  details.set(facts::limit_gb_per_s, memory_limit / 1e9);
  details.annotate({{"write_output_s", demand.bytes_written / write_rate}});
  details.set(facts::floor_s, std::max(bytes / memory_limit, demand.bytes_written / write_rate));
  // BLAS has no half precision to measure a CPU's limit with.
  if (demand.operations == 0 || !context.device.is_fast_in(precision, false)) return;

  const auto rate_in = [&](Precision wanted) {
    return limit_of(context, name_of(wanted), [&] { return product_rate(context, wanted); });
  };
  details.set(facts::limit_tflop_per_s, rate_in(precision) / 1e12);
  details.set(facts::floor_s,
              std::max(*details.get(facts::floor_s), demand.operations / rate_in(precision)));
  if (precision == Precision::fp64 && context.device.is_gpu()) {
    details.set(facts::fp32_over_fp64, rate_in(Precision::fp32) / rate_in(precision));
  }
}

}  // namespace gpugap
