#include "made_up.hpp"

namespace gpugap {
namespace {

TEST(NumaMisplaced, NeedsAFarRankAndAFifthInCopies) {
  const auto finding = [](std::int64_t far, double copies_s) {
    return found("numa_misplaced", with(a_case({timed("up", Kind::copy, copies_s)}),
                                        {{facts::ranks_far_from_gpu, far}}));
  };
  EXPECT_EQ(finding(1, 21).value().remedy.advice.settings().at(0).typed(), "--gpu-bind=closest");
  EXPECT_FALSE(finding(1, 19));
  EXPECT_FALSE(finding(0, 90));
}

TEST(ClocksThrottled, CostsTheLostClockUnlessTheCardIsAtItsOwnLimit) {
  const auto finding = [](double clock_mhz, double limit_w, const Integers& throttled) {
    auto run = a_case({on(Place::device, timed("work", Kind::blas, 100), 100)});
    run.samples_s = {100, 100, 100, 100};
    return found("clocks_throttled", with(run, {{facts::throttled_samples, throttled},
                                                {facts::throttle_reasons, {"power_cap"}},
                                                {facts::gpu_clock_mhz, clock_mhz},
                                                {facts::gpu_max_clock_mhz, 1000},
                                                {facts::gpu_power_limit_w, limit_w},
                                                {facts::gpu_default_power_limit_w, 700}}));
  };
  EXPECT_EQ(lost(finding(750, 300, {0, 1})), 25);
  EXPECT_FALSE(finding(860, 300, {0, 1}));
  EXPECT_FALSE(finding(750, 300, {0}));
  EXPECT_FALSE(finding(750, 700, {0, 1}));
  EXPECT_EQ(lost(finding(500, 700, {0, 1})), 50);
}

/// One rank with one GPU.
Names launch_findings(const LinkCheck& link) {
  const LaunchSurvey survey{.mpi = {.takes_device_pointers = true},
                            .ranks = {{.host = "n1", .gpus = {{"GPU-1"}}, .gpu = "GPU-1"}},
                            .links = {{"GPU-1", link}}};
  Names ids;
  for (const LaunchFinding& finding : diagnose(survey))
    ids.push_back(finding.id + " " + finding.host);
  return ids;
}

TEST(NarrowLink, HasFewerLanesThanItsCard) {
  EXPECT_EQ(launch_findings({.lanes = 8, .most_lanes = 16}), Names{"narrow_link n1"});
  EXPECT_EQ(launch_findings({.lanes = 16, .most_lanes = 16}), Names());
}

TEST(GpuUnusable, FailsACopyOrIsAllottedAndUnseen) {
  EXPECT_EQ(launch_findings({.error = "busy"}), Names{"gpu_unusable n1"});
  EXPECT_EQ(diagnose(LaunchSurvey{.ranks = {{.gpus_allotted = true}}}).at(0).id, "gpu_unusable");
  EXPECT_TRUE(diagnose(LaunchSurvey{.ranks = {RankView()}}).empty());
}

TEST(GpuPeersHidden, IsAProblemOnlyForACudaAwareMpi) {
  for (const bool cuda_aware : {false, true}) {
    const LaunchFinding finding =
        diagnose(LaunchSurvey{.mpi = {.takes_device_pointers = cuda_aware},
                              .ranks = {{.hidden_peers = {"GPU-2"}}}})
            .at(0);
    EXPECT_EQ(finding.id, "gpu_peers_hidden");
    EXPECT_EQ(finding.is_problem, cuda_aware);
  }
}

}  // namespace
}  // namespace gpugap
