#include "findings/evidence/collectives.hpp"

namespace gpugap::slow_network {
namespace {

constexpr Limit slower_than_others{slower_than_like, Unit::factor,
                                   "minimum ratio of a slow node's best time to the median node's"};
constexpr Limit rdma_latency_s{10e-6, Unit::seconds,
                               "maximum latency of a fast network, which usually has 1 to 3 us"};

std::vector<LaunchFinding> look_at_launch(const LaunchSurvey& survey) {
  Names hosts;
  std::vector<double> small_s;
  std::vector<double> large_s;
  for (const auto& [node, check] : survey.network) {
    hosts.push_back(survey.ranks.at(node).host);
    small_s.push_back(check.small_s);
    large_s.push_back(check.large_s);
  }
  const auto rate = [](double seconds) {
    return NetworkCheck{0, seconds}.bytes_per_second() / 1e9;
  };
  std::vector<LaunchFinding> found;
  const Outliers narrow(large_s);
  for (const int i : narrow.slow) {
    found.push_back(
        {.evidence = fmt::format(
             "{} reaches {:.3g} GB/s with its best partner, and the median node {:.3g}.", hosts[i],
             rate(large_s[i]), rate(narrow.usual_s)),
         .advice = {"If this recurs, tell your site's support, and avoid the node with sbatch {}.",
                    {setting::flag("--exclude", hosts[i])}}});
  }
  const Outliers late(small_s);
  for (const int i : late.slow) {
    // A node under another switch is that much later.
    found.push_back({.is_problem = small_s[i] > rdma_latency_s && late.usual_s < rdma_latency_s,
                     .evidence = fmt::format(
                         "{} has a latency of {} with its best partner, and the median node {}.",
                         hosts[i], format_seconds(small_s[i]), format_seconds(late.usual_s)),
                     .advice = "It may be far from the others in the network. If small messages "
                               "matter, ask for nodes under one switch: sbatch --switches=1."});
  }
  if (late.usual_s > rdma_latency_s) {
    found.push_back(
        {.is_problem = false,
         .evidence = fmt::format("A small message takes {} between nodes, as it does over TCP.",
                                 format_seconds(late.usual_s))});
  }
  return found;
}

}  // namespace

Rule rule() {
  return {.id = "slow_network",
          .title = "Messages between nodes are slow",
          .meaning =
              "One node has a slower link than the others, or MPI is not using the cluster's fast "
              "network and has fallen back to TCP.",
          .remedy =
              "If the cluster has InfiniBand, Slingshot or the like, use the site's MPI, which is "
              "built for it.",
          .detection =
              "In gpugap doctor, each node exchanges 8 bytes and 4 MiB with up to six others, and "
              "its best times count. At least three nodes are needed to identify a slow one. High "
              "latency on all nodes is only a note.",
          .thresholds = {slower_than_others, least_lag, rdma_latency_s},
          .look_at_launch = look_at_launch};
}

}  // namespace gpugap::slow_network
