#include "made_up.hpp"

namespace gpugap {
namespace {

using namespace facts::routine;

Routine repeating(Kind kind, double seconds, std::int64_t repeats) {
  return with(timed("make", kind, seconds + 30, repeats + 1),
              {{repeat_calls, repeats}, {repeat_s, seconds}});
}

void expect_only_repeats_to_count(const char* id, Kind kind) {
  EXPECT_EQ(lost(found(id, a_case({timed("make", kind, 5.1)}))), 5.1);
  EXPECT_FALSE(found(id, a_case({timed("make", kind, 4.9)})));

  EXPECT_EQ(lost(found(id, a_trace({repeating(kind, 5.1, 10)}))), 5.1);
  EXPECT_FALSE(found(id, a_trace({repeating(kind, 4.9, 10)})));
  EXPECT_FALSE(found(id, a_trace({repeating(kind, 20, 9)})));
  const Routine release = with(timed("free", kind, 4, 20), {{releases, true}});
  EXPECT_DOUBLE_EQ(lost(found(id, a_trace({repeating(kind, 4, 10), release}))), 6);

  // Nothing says that a whole program does it more than once.
  EXPECT_FALSE(found(id, a_log({timed("make", kind, 50)})));
}

TEST(PlanningInLoop, CountsWhatOnceWouldServeFor) {
  expect_only_repeats_to_count("planning_in_loop", Kind::plan);
}

TEST(AllocationInLoop, CountsWhatOnceWouldServeFor) {
  expect_only_repeats_to_count("allocation_in_loop", Kind::alloc);
}

bool is_offered(const char* fix, const std::optional<Finding>& finding) {
  return std::ranges::count(finding.value().remedy.advice.settings(), setting::fix(fix).name,
                            &Setting::name) > 0;
}

TEST(AllocationInLoop, ThePoolIsOfferedOnlyForCallsThatItKeeps) {
  const auto finding_on = [](const char* call) {
    return found(
        "allocation_in_loop",
        a_trace({with(timed("cudaFree", Kind::alloc, 30, 100), {{releases, true}}),
                 with(timed(call, Kind::alloc, 20, 100), {{repeat_calls, 99}, {repeat_s, 19.0}})}));
  };
  EXPECT_TRUE(is_offered("pool", finding_on("cudaMalloc")));
  EXPECT_FALSE(is_offered("pool", finding_on("cudaMallocManaged")));
}

Routine copies(double seconds, std::int64_t calls, const char* source = "pinned",
               std::int64_t bytes_each = 1) {
  return with(timed("up", Kind::copy, seconds, calls),
              {{from, source}, {to, "device"}, {bytes, calls * bytes_each}});
}

TEST(PageableMemory, TheFixIsOfferedOnlyForCopiesThatItTakes) {
  const auto finding_on = [](const char* call, std::int64_t bytes_each) {
    Routine routine = copies(50, 100, "pageable", bytes_each);
    routine.name = call;
    return found("pageable_memory", a_trace({routine}));
  };
  EXPECT_TRUE(is_offered("copies", finding_on("cudaMemcpy pageable to device", 8 << 20)));
  EXPECT_FALSE(is_offered("copies", finding_on("cudaMemcpy pageable to device", 4 << 20)));
  EXPECT_FALSE(is_offered("copies", finding_on("cudaMemcpy2D pageable to device", 8 << 20)));
}

TEST(HostDeviceTraffic, NeedsARealShareOfAnyKindOfRun) {
  for (const auto& run : each_kind({copies(21, 10)}))
    EXPECT_EQ(lost(found("host_device_traffic", run)), 21) << run.source;
  for (const auto& run : each_kind({copies(14, 10)}))
    EXPECT_FALSE(found("host_device_traffic", run)) << run.source;
}

TEST(HostDeviceTraffic, IsNeitherALoadNorACopyOnTheDeviceNorTheWorkItself) {
  EXPECT_FALSE(found("host_device_traffic", a_trace({copies(50, 9)})));
  EXPECT_FALSE(found("host_device_traffic", a_trace({copies(50, 99, "device")})));
  EXPECT_FALSE(
      found("host_device_traffic", with(a_case({copies(90, 1)}), {{facts::work_kind, "copy"}})));
}

TEST(PageableMemory, NeedsSeveralLargeCopiesInATraceAndClaimsHalf) {
  constexpr std::int64_t large = 256 << 10;
  const auto finding = [](const Routine& call) {
    return found("pageable_memory", a_trace({call}));
  };
  EXPECT_EQ(lost(finding(copies(11, 3, "pageable", large))), 11);
  EXPECT_EQ(finding(copies(11, 3, "pageable", large)).value().remedy.saves_s, 5.5);
  EXPECT_FALSE(finding(copies(9, 3, "pageable", large)));
  EXPECT_FALSE(finding(copies(11, 2, "pageable", large)));
  EXPECT_FALSE(finding(copies(11, 3, "pageable", large - 1)));
  EXPECT_FALSE(finding(copies(11, 3, "pinned", large)));
}

TEST(ExchangeBound, NeedsSeveralRanksAndThirtyPercentOfAnyKindOfRun) {
  const Routine fft = timed("fft", Kind::fft, 60);
  for (const auto& run : each_kind({fft, timed("send", Kind::exchange, 31)})) {
    EXPECT_EQ(lost(found("exchange_bound", on_ranks(run, 2))), 31) << run.source;
    EXPECT_FALSE(found("exchange_bound", run)) << run.source;
  }
  for (const auto& run : each_kind({fft, timed("send", Kind::exchange, 29)}))
    EXPECT_FALSE(found("exchange_bound", on_ranks(run, 2))) << run.source;
}

TEST(ExchangeBound, CountsWaitsForRanksButNotForTheGpu) {
  const auto finding = [](Place place) {
    return found("exchange_bound", on_ranks(a_case({timed("send", Kind::exchange, 20),
                                                    on(place, timed("wait", Kind::sync, 20))}),
                                            2));
  };
  EXPECT_EQ(lost(finding(Place::host)), 40);
  EXPECT_FALSE(finding(Place::device));
}

TEST(ExchangeBound, AsksMoreOnlyOfWorkThatSaysItMustExchange) {
  const auto finding = [](double seconds) {
    return found("exchange_bound",
                 with(on_ranks(a_case({timed("send", Kind::exchange, seconds)}), 2),
                      {{facts::exchange_is_inherent, true}}));
  };
  EXPECT_FALSE(finding(64));
  EXPECT_EQ(lost(finding(66)), 66);
}

TEST(FirstTouch, IsThePageFaultsOfACase) {
  const auto finding = [](double seconds, bool faults) {
    return found("first_touch",
                 a_case({with(timed("touch", Kind::setup, seconds), {{faults_in_pages, faults}})}));
  };
  EXPECT_EQ(lost(finding(16, true)), 16);
  EXPECT_FALSE(finding(14, true));
  EXPECT_FALSE(finding(90, false));
}

TEST(UnfusedBias, IsWeighedAgainstItsLayersAndTheTrace) {
  const auto finding = [](double bias_s, double layers_s) {
    const RoutineDetails bias{{separate_bias_s, bias_s}};
    return found("unfused_bias",
                 a_trace({with(on(Place::device, timed("layer", Kind::conv, 50), layers_s), bias),
                          with(timed("add", Kind::other, bias_s), bias)}));
  };
  EXPECT_EQ(lost(finding(11, 50)), 11);
  EXPECT_EQ(finding(11, 50).value().routine, "add");
  EXPECT_FALSE(finding(9, 50));
  EXPECT_FALSE(finding(1.9, 1));
}

}  // namespace
}  // namespace gpugap
