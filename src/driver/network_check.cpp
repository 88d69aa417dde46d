#include "driver/network_check.hpp"

#include <numeric>

#include "backends/cpu/backend.hpp"
#include "exchange/pair_timing.hpp"

namespace gpugap {

std::map<int, NetworkCheck> check_network(Team& everyone) {
  const int node = everyone.node_leader();
  const auto leaders = everyone.part(node == everyone.all().rank());
  std::map<int, NetworkCheck> checks;
  if (!leaders || leaders->all().size() == 1) return checks;
  const auto failure = leaders->attempt([&] {
    const Communicator ranks = leaders->all();
    CpuBackend host;
    Profile untimed;
    const auto transport = open_transport(TransportKind::mpi, {host, ranks, untimed});
    ExchangeTimer timer(*transport, ranks, host, NetworkCheck::large_bytes);
    std::vector<int> all(ranks.size());
    std::iota(all.begin(), all.end(), 0);
    const auto small_s = timer.best_of_each_rank(all, NetworkCheck::small_bytes);
    const auto large_s = timer.best_of_each_rank(all, NetworkCheck::large_bytes);
    const Names nodes = ranks.gather(std::to_string(node));
    for (std::size_t i = 0; i < nodes.size(); ++i)
      checks[std::stoi(nodes[i])] = {small_s[i], large_s[i]};
  });
  if (failure) throw UnavailableError("the network cannot be timed: " + failure->message);
  return checks;
}

}  // namespace gpugap
