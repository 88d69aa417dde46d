#include "made_up.hpp"
#include "results/facts.hpp"

namespace gpugap {
namespace {

/// Two ranks on each of two nodes, each with a GPU.
Run collectives(const RunDetails& details, Device device = Device::gpu, double staging_s = 0) {
  Run run = on_ranks(a_case({timed("exchange", Kind::exchange, 100),
                             timed("stage", Kind::copy, staging_s, 1, "exchange")},
                            device),
                     4);
  run.gpus = device == Device::gpu ? 4 : 0;
  for (const int rank : {0, 1, 2, 3})
    run.bindings.push_back({rank < 2 ? "n1" : "n2", std::to_string(rank)});
  run.details.add({{facts::work_kind, "exchange"},
                   {facts::work_per_rank, true},
                   {facts::collectives_per_pass, 1}});
  return with(run, details);
}

TEST(Collectives, StagingIsACauseWhereItIsMuch) {
  EXPECT_EQ(lost(found("exchange_bound", collectives({}, Device::gpu, 60))), 60);
  EXPECT_FALSE(found("exchange_bound", collectives({}, Device::gpu, 20)));
}

TEST(Collectives, LatencyIsACauseWhereCallsCouldMergeOrLose) {
  const auto small = collectives({{facts::latency_share, 0.9}});
  EXPECT_FALSE(found("small_calls", small));
  EXPECT_EQ(lost(found("small_calls", with(small, {{facts::collectives_per_pass, 20}}))), 90);
  const auto on_host = taking(10, collectives({{facts::latency_share, 1}}, Device::cpu));
  EXPECT_EQ(lost(found("small_calls", small, on_host)), 80);
  EXPECT_FALSE(found("small_calls", collectives({{facts::latency_share, 0.2}}), on_host));
}

TEST(Collectives, OnASharedGpuTheLatencyIsPutDownToTheTurns) {
  auto shared = collectives({{facts::latency_share, 0.9}});
  EXPECT_FALSE(found("gpu_oversubscribed", shared));
  shared.gpus = 2;
  EXPECT_EQ(lost(found("gpu_oversubscribed", shared)), 90);
  EXPECT_FALSE(found("small_calls", shared, taking(10, collectives({}, Device::cpu))));
  EXPECT_FALSE(found("gpu_oversubscribed", with(shared, {{facts::latency_share, 0.1}})));
}

TEST(Collectives, ANodeIsNamedOnlyIfAllItsRanksAreSlow) {
  const auto slow = [](const Integers& ranks, double lost_s) {
    return collectives({{facts::slow_ranks, ranks}, {facts::imbalance_s, lost_s}});
  };
  const auto advice = [](const auto& run) {
    return found("load_imbalance", run).value_or(Finding()).remedy.text();
  };
  EXPECT_NE(advice(slow({2, 3}, 50)).find("--exclude=n2"), std::string::npos);
  EXPECT_EQ(advice(slow({3}, 50)).find("--exclude"), std::string::npos);
  EXPECT_EQ(lost(found("load_imbalance", slow({3}, 50))), 50);
  EXPECT_FALSE(found("load_imbalance", slow({3}, 5)));
  EXPECT_FALSE(found("load_imbalance", with(slow({3}, 50), {{facts::core_wait_s, 20}})));
  auto crowded = slow({3}, 50);
  crowded.bindings[3].cpus = "2";
  EXPECT_FALSE(found("load_imbalance", crowded));
}

std::vector<LaunchFinding> network_findings(const std::vector<NetworkCheck>& nodes) {
  LaunchSurvey survey;
  for (const NetworkCheck& check : nodes) {
    const auto node = static_cast<int>(survey.ranks.size());
    survey.ranks.push_back({.host = "n" + std::to_string(node), .node = node, .cpus = {{0, 0}}});
    survey.network[node] = check;
  }
  return diagnose(survey);
}

TEST(Network, ANodeIsHeldAgainstTheUsualOne) {
  const NetworkCheck good{2e-6, 2e-4};
  EXPECT_TRUE(network_findings({good, good, {2.4e-6, 2.4e-4}}).empty());
  EXPECT_TRUE(network_findings({{1e-6, 2e-4}, {1e-6, 2e-4}, {1.8e-6, 2e-4}}).empty());
  const auto narrow = network_findings({good, {2e-6, 8e-4}, good});
  ASSERT_EQ(narrow.size(), 1U);
  EXPECT_EQ(std::pair(narrow[0].id, narrow[0].is_problem),
            std::pair(std::string("slow_network"), true));
  EXPECT_TRUE(narrow[0].evidence.starts_with("n1 reaches 5.24 GB/s"));
  EXPECT_FALSE(network_findings({good, good, {4e-6, 2e-4}}).at(0).is_problem) << "another switch";
  EXPECT_TRUE(network_findings({good, good, {4e-5, 2e-4}}).at(0).is_problem);
  EXPECT_FALSE(network_findings({{3e-5, 4e-3}, {3e-5, 4e-3}}).at(0).is_problem) << "all over TCP";
}

}  // namespace
}  // namespace gpugap
