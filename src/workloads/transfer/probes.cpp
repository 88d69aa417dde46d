#include "workloads/transfer/probes.hpp"

#include <algorithm>

#include "results/facts.hpp"
#include "results/statistics.hpp"
#include "timing/fit.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/transfer/block.hpp"

namespace gpugap::transfer {
namespace {

/// Long enough to hide a copy's latency.
Index large_copy(const Context& context) {
  return std::min<Index>(64 << 20, context.device.bytes_beyond_cache(1));
}

/// Both ends of a route, ready for use.
class Ends {
 public:
  Ends(const Context& context, const Route& route, Index bytes)
      : context_(context),
        from_(context.device, route.from, bytes),
        to_(context.device, route.to, bytes) {
    for (Block* block : {&from_, &to_}) {
      block->touch();
      block->register_pages();
    }
  }

  /// The slowest rank's best, while all copy.
  double seconds_per_copy(Copier& copier, Index bytes) const {
    const Index calls = std::clamp<Index>((1 << 20) / bytes, 1, 50);
    double best = HUGE_VAL;
    for (int round = 0; round < 4; ++round) {
      context_.ranks.wait();
      const double start = steady_seconds();
      for (Index call = 0; call < calls; ++call) copier.copy(to_.data(), from_.data(), bytes);
      best = std::min(best, context_.ranks.max(steady_seconds() - start));
    }
    return best / static_cast<double>(calls);
  }

 private:
  Context context_;
  Block from_, to_;
};

std::string name_of(const Route& route) {
  return route.from + route.to + route.method + route.peer;
}

/// Over all ranks.
double rate_of(const Context& context, const Route& route, Index bytes) {
  return measure_once(context, name_of(route) + std::to_string(bytes), [&] {
    Copier copier(context, route);
    const double seconds = Ends(context, route, bytes).seconds_per_copy(copier, bytes);
    return Figures{static_cast<double>(bytes * context.ranks.size()) / seconds};
  })[0];
}

RunDetails limit(double rate, const std::string& cause) {
  return {{facts::limit_gb_per_s, rate / 1e9}, {facts::limit, cause}};
}

}  // namespace

RunDetails fit_route(const Context& context, const Route& route, Copier& copier) {
  const std::string what =
      "fit" + name_of(route) + context.parameters.only({"exchange", "numa"}).label();
  const Figures fit = measure_once(context, what, [&] {
    const Index large_bytes = large_copy(context);
    // The sizes between these are left out: caches bend the line there.
    const Ends ends(context, route, large_bytes);
    std::vector<double> sizes;
    std::vector<double> seconds;
    for (const Index bytes : {Index{1}, large_bytes / 2, large_bytes / 4 * 3, large_bytes}) {
      sizes.push_back(static_cast<double>(bytes));
      seconds.push_back(ends.seconds_per_copy(copier, bytes));
    }
    const Line line = fit_line(sizes, seconds);
    return Figures{std::max(line.start, 0.0), line.slope};
  });
  return {{facts::latency_s, fit[0]},
          {facts::bandwidth_gb_per_s, context.ranks.size() / fit[1] / 1e9},
          {facts::half_rate_bytes, fit[0] / fit[1]},
          {facts::latency_share, fit[0] / (fit[0] + fit[1] * static_cast<double>(route.bytes))}};
}

RunDetails time_first_copy(const Context& context, const Route& route, Copier& copier,
                           const std::byte* from, Index bytes) {
  std::map<const RunFact<double>*, std::vector<double>> stages;
  const auto time = [&](const RunFact<double>& stage, const auto& work) {
    context.ranks.wait();
    const double start = steady_seconds();
    work();
    stages[&stage].push_back(context.ranks.max(steady_seconds() - start));
  };
  for (int round = 0; round < (bytes > large_copy(context) ? 1 : 3); ++round) {
    std::optional<Block> to;
    time(facts::first_copy_s, [&] {
      to.emplace(context.device, route.to, bytes).make_usable();
      copier.copy(to->data(), from, bytes);
    });
    to.reset();
    time(facts::allocate_s, [&] { to.emplace(context.device, route.to, bytes); });
    if (to->is_lazy()) time(facts::first_touch_s, [&] { to->touch(); });
    if (to->is_registered()) time(facts::register_s, [&] { to->register_pages(); });
  }
  RunDetails details;
  for (const auto& [stage, seconds] : stages) details.set(*stage, median(seconds));
  details.set(facts::first_copy_gb_per_s, static_cast<double>(bytes * context.ranks.size()) /
                                              *details.get(facts::first_copy_s) / 1e9);
  return details;
}

RunDetails find_limit(const Context& context, const Route& route, Index bytes) {
  const bool gpu_to_gpu = route.peer != "self" && route.from == "device" && route.to == "device";
  // The network's rate is not known, nor is the path that MPI takes between GPUs.
  if (route.peer == "other_node" || (gpu_to_gpu && context.parameters.is("exchange", "device")))
    return {};
  if (route.from == "device" && route.to == "device" && !gpu_to_gpu)
    return limit(copy_limit(context) / 2, "the device's measured copy rate");

  Route best = route;
  best.peer = "self";
  if (route.stays_on_host()) {
    best.from = best.to = "heap";
    // One figure for the CPU's runs and the GPU's.
    const Parameters keys = context.parameters.with({{"device", "cpu"}});
    const Context on_host{keys, context.ranks, context.host, context.host, context.profile};
    double rate = 0;
    // At the same size, so that the caches help the limit as they help the run.
    for (const char* method : {"memcpy", "threaded"}) {
      best.method = method;
      rate = std::max(rate, rate_of(on_host, best, bytes));
    }
    return limit(rate, "the host's measured copy rate");
  }
  best.method = "cuda_memcpy";
  (route.from == "device" ? best.to : best.from) = "pinned";
  const double pinned = rate_of(context, best, large_copy(context));
  const double link = context.ranks.sum(context.link_rate);
  // Some GPUs have a faster path to the host than their PCIe link.
  if (link < pinned || context.ranks.max(context.link_rate > 0 ? 0 : 1) > 0)
    return limit(pinned, "the measured rate of pinned copies");
  RunDetails details = limit(link, "the PCIe link");
  details.annotate({{"pinned_gb_per_s", pinned / 1e9}});
  return details;
}

}  // namespace gpugap::transfer
