#include "made_up.hpp"

namespace gpugap {
namespace {

/// Two ranks on cores of their own. The second works for `other_s`, and waits for the rest.
gpugap::Run uneven(gpugap::Run run, double other_s) {
  run = on_ranks(run, 2);
  run.bindings = {{.host = "n1", .cpus = "0"}, {.host = "n1", .cpus = "1"}};
  for (const double work_s : {100.0, other_s}) {
    for (const Routine& routine : run.routines)
      run.by_rank.wall_s.push_back(routine.kind == Kind::blas ? work_s : 100 - work_s);
  }
  return run;
}

TEST(LoadImbalance, NamesTheRankAndTheRoutineFromEachRanksTimes) {
  const Routine work = timed("work", Kind::blas, 100);
  for (const auto& run : {a_case({work, timed("wait", Kind::sync, 0)}, Device::cpu),
                          a_trace({work, timed("MPI_Wait", Kind::exchange, 0)}, Device::cpu)}) {
    const Finding finding = found("load_imbalance", uneven(run, 60)).value();
    EXPECT_EQ(finding.lost_s, 20) << run.source;
    EXPECT_EQ(finding.routine, "work") << run.source;
    EXPECT_TRUE(finding.evidence.starts_with("Rank 0 on n1")) << finding.evidence;
    EXPECT_FALSE(found("load_imbalance", uneven(run, 70))) << run.source;
  }
}

TEST(LoadImbalance, AllowsMoreWhereRanksTakeTurnsOnAGpu) {
  const auto run = a_case({timed("work", Kind::blas, 100), timed("wait", Kind::sync, 0)});
  EXPECT_FALSE(found("load_imbalance", uneven(run, 51)));
  EXPECT_TRUE(found("load_imbalance", uneven(run, 49)));
}

TEST(LoadImbalance, InALogIsTheProgramsOwnFigure) {
  const auto finding = [](double seconds) {
    return found("load_imbalance",
                 with(a_log({timed("pair", Kind::other, 60)}),
                      {{facts::imbalance_s, seconds}, {facts::imbalance_in, "pair"}}));
  };
  EXPECT_EQ(lost(finding(16)), 16);
  EXPECT_EQ(finding(16).value().routine, "pair");
  EXPECT_FALSE(finding(14));
}

RoutineList gpu_steps(double seconds) {
  return {on(Place::device, timed("solve", Kind::blas, seconds))};
}

TEST(GpuOversubscribed, NeedsOverTwoRanksOnABusyGpuInAnyKindOfRun) {
  for (const auto& run : each_kind(gpu_steps(21))) {
    EXPECT_TRUE(found("gpu_oversubscribed", on_ranks(run, 3))) << run.source;
    EXPECT_FALSE(found("gpu_oversubscribed", on_ranks(run, 2))) << run.source;
  }
  for (const auto& run : each_kind(gpu_steps(19)))
    EXPECT_FALSE(found("gpu_oversubscribed", on_ranks(run, 3))) << run.source;
  EXPECT_FALSE(
      found("gpu_oversubscribed", with(on_ranks(a_case(gpu_steps(90)), 3), {{facts::mps, true}})));
}

TEST(GpuOversubscribed, ATwinWithOneRankDecidesInACase) {
  const auto alone = a_case(gpu_steps(50));
  EXPECT_EQ(lost(found("gpu_oversubscribed", on_ranks(alone, 2), {}, {taking(84, alone)})), 16);
  EXPECT_FALSE(found("gpu_oversubscribed", on_ranks(alone, 8), {}, {taking(86, alone)}));
}

TEST(GpuOversubscribed, AProgramsWarningCountsOnlyPastANodesGpus) {
  auto run = with(a_log(gpu_steps(50)), {{facts::warned_of_gpu_sharing, true}});
  run.gpus.reset();
  EXPECT_TRUE(found("gpu_oversubscribed", on_ranks(run, 9)));
  EXPECT_FALSE(found("gpu_oversubscribed", on_ranks(run, 8)));
}

gpugap::Run with_threads(gpugap::Run run, std::int64_t threads) {
  run.threads = threads;
  if (run.coverage.sees_bindings) run.bindings = {{.host = "n1", .cpus = "0-3"}};
  return run;
}

TEST(CpuOversubscribed, ShowsInTheBindingsOfACaseOrATrace) {
  for (const auto& run : {a_case({}, Device::cpu), a_trace({}, Device::cpu), a_trace({})}) {
    EXPECT_TRUE(found("cpu_oversubscribed", with_threads(run, 5))) << run.source;
    EXPECT_FALSE(found("cpu_oversubscribed", with_threads(run, 4))) << run.source;
  }
  EXPECT_FALSE(found("cpu_oversubscribed", with_threads(a_case(gpu_steps(90)), 5)));
  const auto run = a_case({}, Device::cpu);
  EXPECT_FALSE(
      found("cpu_oversubscribed", with_threads(run, 5), {}, {taking(86, with_threads(run, 4))}));
}

TEST(CpuOversubscribed, IsInferredInALogFromThreadsThatSlowIt) {
  const auto log = [](double seconds, std::int64_t threads) {
    return with_threads(taking(seconds, a_log({timed("work", Kind::other, seconds)}, Device::cpu)),
                        threads);
  };
  const Finding finding = found("cpu_oversubscribed", log(100, 4), log(76, 2)).value();
  EXPECT_EQ(finding.lost_s, 24);
  EXPECT_EQ(finding.remedy.advice.settings().at(0).typed(), "threads=2");
  EXPECT_FALSE(found("cpu_oversubscribed", log(100, 4), log(78, 2)));
  EXPECT_FALSE(found("cpu_oversubscribed", log(100, 2), log(50, 2)));
}

TEST(CpuOversubscribed, IsInferredInALogFromLittleCpuTime) {
  const auto finding = [](double share) {
    Routine fft = timed("fft", Kind::fft, 50);
    fft.cpu_s = 50 * share;
    return found("cpu_oversubscribed",
                 with(a_log({fft}, Device::cpu), {{facts::cpu_s, 100 * share}}));
  };
  EXPECT_EQ(lost(finding(0.25)), 75);
  EXPECT_FALSE(finding(0.41));
}

}  // namespace
}  // namespace gpugap
