#include "workloads/collective/probes.hpp"

#include <cstring>
#include <map>

#include "exchange/pair_timing.hpp"
#include "results/facts.hpp"
#include "results/outliers.hpp"
#include "workloads/collective/contents.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/transfer/probes.hpp"

namespace gpugap::collective {
namespace {

/// Where a rank's exchanges are timed. Only times of the same reach are compared.
struct Reach {
  const char* name;
  std::vector<int> partners;  ///< With the rank itself.
};

std::vector<Reach> reaches_of(const Context& context) {
  const int own = context.ranks.rank();
  const Names nodes = context.ranks.all_gather(std::to_string(context.node));
  const auto own_place = std::count(nodes.begin(), nodes.begin() + own, nodes[own]);
  std::vector<Reach> reaches{{"with itself", {own}}, {"within its node"}, {"with other nodes"}};
  std::map<std::string, Index> seen;
  for (int rank = 0; rank < std::ssize(nodes); ++rank) {
    if (nodes[rank] == nodes[own]) reaches[1].partners.push_back(rank);
    if (seen[nodes[rank]]++ == own_place) reaches[2].partners.push_back(rank);
  }
  for (Reach* reach : {&reaches[1], &reaches[2]}) {
    if (reach->partners.size() == 1) reach->partners.clear();
  }
  return reaches;
}

/// For one rank, from a rate over all.
std::pair<double, std::string> copy_rate(const Context& context, const char* from, const char* to,
                                         Index bytes) {
  const transfer::Route route({{"from", from},
                               {"to", to},
                               {"method", "auto"},
                               {"peer", "self"},
                               {"bytes", bytes},
                               {"count", Index{1}}});
  const RunDetails limit = transfer::find_limit(context, route, bytes);
  return {1e9 * limit.get(facts::limit_gb_per_s).value() / context.ranks.size(),
          limit.get(facts::limit).value()};
}

double call_seconds(const Context& context, Transport& transport, Index bytes) {
  const Parameters run = context.parameters.with({{"bytes", bytes}, {"count", Index{1}}});
  const Messages messages(run);
  const std::string what = run.only({"operation", "bytes", "transport", "dimensions"}).label();
  return measure_once(context, what, [&] {
    ExchangeTimer timer(transport, context.ranks, context.device, messages.bytes_received());
    const Pattern pattern = pattern_of(messages, context.ranks.rank());
    return Figures{context.ranks.max(timer.best_seconds(pattern).value())};
  })[0];
}

}  // namespace

RunDetails find_latency(const Context& context, Transport& transport, double call_s) {
  constexpr Index medium_bytes = 64 << 10;
  const Messages messages(context.parameters);
  const double smallest_s = call_seconds(context, transport, 1);
  const double medium_s = messages.bytes_sent() > medium_bytes
                              ? call_seconds(context, transport, medium_bytes)
                              : call_s;
  RunDetails found{{facts::latency_s, smallest_s}};
  // On a shared GPU, only small copies wait for a time slice. What they cost is no part of larger
  // calls.
  if (smallest_s < slower_than_like * medium_s)
    found.set(facts::latency_share, std::min(smallest_s / call_s, 1.0));
  return found;
}

std::optional<Floor> find_floor(const Context& context, const Messages& messages) {
  const Index sent = messages.bytes_sent();
  const Index received = messages.bytes_received();
  if (transport_kind(context.parameters, context.device) == TransportKind::staged) {
    const auto [down, cause] = copy_rate(context, "device", "pinned", sent);
    const double up = copy_rate(context, "pinned", "device", received).first;
    return Floor{static_cast<double>(sent) / down + static_cast<double>(received) / up,
                 cause + ", out and then in"};
  }
  // Neither a network's rate is known, nor the path that a library takes between GPUs.
  const bool on_one_node = context.ranks.max(context.node) == -context.ranks.max(-context.node);
  constexpr Index smallest_timed_copy = 4096;
  if (context.device.is_gpu() || !on_one_node || messages.bytes < smallest_timed_copy)
    return std::nullopt;
  const Buffer from = context.host.allocate(sent);
  const Buffer to = context.host.allocate(received);
  context.host.fill(from.get(), 0x3c, sent);
  const Index turns = divide_up(1 << 20, received);
  context.ranks.wait();
  const double seconds = best_seconds(context.host, [&] {
    for (Index at = 0; at < turns * received; at += messages.bytes)
      std::memcpy(to.get() + at % received, from.get() + at % sent, messages.bytes);
  });
  return Floor{context.ranks.max(seconds) / static_cast<double>(turns),
               "one memcpy of each message, on all ranks at once"};
}

RunDetails find_slow_ranks(const Context& context, Transport& transport, double pass_s) {
  constexpr Index largest_probe = 4 << 20;
  constexpr std::size_t max_named = 1024;
  const Messages messages(context.parameters);
  const Index bytes = std::min(messages.bytes_sent(), largest_probe);
  const auto probes_in_pass =
      static_cast<double>(messages.calls * messages.bytes_sent()) / static_cast<double>(bytes);
  ExchangeTimer timer(transport, context.ranks, context.device, bytes);
  RunDetails found;
  double found_s = 0;
  for (const Reach& reach : reaches_of(context)) {
    const Outliers outliers(measure_once(
        context, reach.name + std::to_string(bytes) + context.parameters.text("transport"),
        [&] { return timer.best_of_each_rank(reach.partners, bytes); }));
    if (outliers.slow.empty()) continue;
    const double lost_s = std::min((outliers.worst_s - outliers.usual_s) * probes_in_pass,
                                   pass_s * (1 - outliers.usual_s / outliers.worst_s));
    // A nearer reach tells more exactly which rank it is.
    if (lost_s < 2 * found_s) continue;
    Integers slow(outliers.slow.begin(), outliers.slow.end());
    slow.resize(std::min(slow.size(), max_named));
    found_s = lost_s;
    found = {{facts::slow_ranks, slow},
             {facts::slow_reach, reach.name},
             {facts::probe_bytes, bytes},
             {facts::slow_exchange_s, outliers.worst_s},
             {facts::usual_exchange_s, outliers.usual_s},
             {facts::imbalance_s, lost_s}};
  }
  return found;
}

}  // namespace gpugap::collective
