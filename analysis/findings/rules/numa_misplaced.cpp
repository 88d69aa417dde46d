#include <algorithm>

#include "findings/rule.hpp"

namespace gpugap::numa_misplaced {
namespace {

constexpr Limit copies_share{0.2, Unit::share, "minimum share of the run in copies"};

Setting bind_closest() { return setting::flag("--gpu-bind", "closest"); }

/// What the far socket costs is not known without a trial.
std::optional<Symptom> look(const Subject& subject) {
  const Count far = subject.run.details.get(facts::ranks_far_from_gpu);
  const Routines copies = subject.of_kind(Kind::copy);
  const double seconds = subject.seconds(copies);
  if (far < 1 || seconds < copies_share * subject.wall()) return std::nullopt;
  return Symptom{
      .routine = copies.front(),
      .evidence = fmt::format("For {}, the GPU is attached to another socket than the cores, and "
                              "copies take {} of the time.",
                              counted(*far, "rank"), subject.percent(seconds)),
      .advice = {
          "Use srun {}, with --gres-flags=allow-task-sharing if MPI is passed device pointers.",
          {bind_closest()}}};
}

std::vector<LaunchFinding> look_at_node(const Node& node) {
  const RankSet far = node.ranks_where([](const RankView& rank) {
    const GpuView* gpu = rank.own_gpu();
    return gpu != nullptr && gpu->socket >= 0 && std::ranges::count(rank.sockets, gpu->socket) == 0;
  });
  if (far.empty()) return {};
  const RankView& one = *node.ranks.at(*far.begin());
  return {
      {.evidence = fmt::format(
           "The GPU is on the far socket for {}: rank {} runs on socket {}, and its GPU is "
           "attached to socket {}. Every copy crosses between the sockets.",
           lower_case(name_ranks(far)), *far.begin(), list_ranges(one.sockets),
           one.own_gpu()->socket),
       .advice = {
           "Use srun {}, or bind each rank to cores on its GPU's socket with --cpu-bind=map_cpu." +
               binding_caveat(),
           {bind_closest()}}}};
}

}  // namespace

Rule rule() {
  return {.id = "numa_misplaced",
          .title = "A rank's GPU is attached to another socket",
          .meaning =
              "The rank runs on one CPU socket and its GPU is attached to another, so every copy "
              "to or from the GPU also crosses the link between the sockets.",
          .remedy = "Bind each rank to cores on its GPU's socket.",
          .detection =
              "The CPU bindings and the node's topology show it. In a run, copies must also take a "
              "large share of the time.",
          .thresholds = {copies_share, least_gain},
          .look = look,
          .look_at_node = look_at_node};
}

}  // namespace gpugap::numa_misplaced
