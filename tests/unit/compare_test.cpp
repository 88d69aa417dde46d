#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "compare/crossover.hpp"
#include "runs.hpp"

namespace gpugap {
namespace {

gpugap::Run taking(const std::string& id, Device device, double seconds, std::int64_t size = 64) {
  return run_of(id, device, {timed("fft", Kind::fft, seconds)}, size);
}

gpugap::Run random_run(std::mt19937& random) {
  std::uniform_real_distribution<double> unit(0, 1);
  std::vector<Routine> routines;
  for (const std::string name : {"a", "b", "c", "d"}) {
    if (unit(random) < 0.2) continue;
    const double seconds = unit(random);
    routines.push_back(timed(name, Kind::other, seconds));
    for (const char* part : {"1", "2"}) {
      if (unit(random) < 0.7)
        routines.push_back(timed(name + part, Kind::other, seconds * unit(random) / 2, 1, name));
    }
  }
  gpugap::Run run = run_of("run", Device::cpu, routines);
  run.wall_s = run.wall_s.value_or(0) + unit(random);
  return run;
}

void expect_mirrored_and_complete(const std::vector<Loss>& rows, const std::vector<Loss>& swapped,
                                  double whole) {
  double sum = 0;
  for (const Loss& row : rows) {
    const auto twin = std::ranges::find(swapped, row.name, &Loss::name);
    ASSERT_NE(twin, swapped.end());
    EXPECT_NEAR(row.lost_s.value_or(1), -twin->lost_s.value_or(1), 1e-12);
    if (!row.children.empty())
      expect_mirrored_and_complete(row.children, twin->children, row.lost_s.value_or(0));
    sum += row.lost_s.value_or(0);
  }
  EXPECT_NEAR(sum, whole, 1e-12);
  EXPECT_TRUE(std::ranges::is_sorted(rows, std::greater(), &Loss::lost_s));
}

TEST(Attribution, AddsUpAtEveryLevelAndSwappingNegatesIt) {
  std::mt19937 random(7);
  for (int i = 0; i < 200; ++i) {
    const gpugap::Run a = random_run(random);
    const gpugap::Run b = random_run(random);
    expect_mirrored_and_complete(attribute(a, b), attribute(b, a),
                                 b.wall_s.value_or(0) - a.wall_s.value_or(0));
  }
}

TEST(Compare, TheBaselineIsTheNamedRunElseTheFastestCpuElseTheFirst) {
  Runs runs{taking("slow", Device::cpu, 3), taking("fast", Device::cpu, 2)};
  EXPECT_EQ(compare_all(runs, "").at(0).baseline->id, "slow");
  runs.insert(runs.begin(), taking("gpu", Device::gpu, 1));
  EXPECT_EQ(compare_all(runs, "").at(0).baseline->id, "fast");
  EXPECT_EQ(compare_all(runs, "gpu").at(0).baseline->id, "gpu");
}

TEST(Compare, NeverComparesOtherWorkOrAWrongResult) {
  Runs runs{taking("cpu", Device::cpu, 3), taking("larger", Device::gpu, 2, 128),
            taking("wrong", Device::gpu, 1)};
  reject_result(runs[2], "planted");
  EXPECT_TRUE(compare_all(runs, "").empty());
}

TEST(Compare, AnswersThatDisagreeAreNotMatched) {
  Runs runs{taking("cpu", Device::cpu, 3), taking("gpu", Device::gpu, 1)};
  runs[0].answer = runs[1].answer = -40.0;
  EXPECT_EQ(compare(runs[0], runs[1]).matched, true);
  runs[1].answer = -40.000001;
  EXPECT_EQ(compare(runs[0], runs[1]).matched, false);
}

TEST(Compare, ADifferenceWithinTheNoiseIsATie) {
  Runs runs{taking("cpu", Device::cpu, 1), taking("gpu", Device::gpu, 1.02)};
  EXPECT_EQ(compare(runs[0], runs[1]).outcome, Outcome::tie);
  runs[1].wall_s = 1.1;
  EXPECT_EQ(compare(runs[0], runs[1]).outcome, Outcome::slower);
  runs[0].samples_s = {0.8, 0.9, 1, 1.1, 1.2};
  EXPECT_EQ(compare(runs[0], runs[1]).outcome, Outcome::tie);
}

TEST(Compare, WildSamplesDoNotHideAGapThatEachOfThemShows) {
  Runs runs{taking("cpu", Device::cpu, 0.25), taking("gpu", Device::gpu, 8.25)};
  runs[0].samples_s = {0.24, 0.25, 0.27};
  runs[1].samples_s = {5, 11.5, 4.3, 22.8};
  runs[1].details.set(facts::core_wait_s, 6.0);
  EXPECT_EQ(compare(runs[0], runs[1]).outcome, Outcome::slower);
  runs[1].details.set(facts::core_wait_s, 7.8);
  EXPECT_EQ(compare(runs[0], runs[1]).outcome, Outcome::tie);
  runs[1].details.set(facts::core_wait_s, 0.0);
  runs[1].samples_s[2] = 0.5;
  EXPECT_EQ(compare(runs[0], runs[1]).outcome, Outcome::tie);
}

TEST(Compare, BetweenLaunchesOnlyTheGpusOwnWorkIsTakenToRepeat) {
  const auto outcome = [](Kind kind, double seconds, const char* file) {
    Runs runs;
    for (const double each : {1.0, seconds}) {
      runs.push_back(run_of("gpu", Device::gpu, {timed("step", kind, each)}));
      runs.back().routines[0].gpu_s = each;
    }
    runs[0].details.set(facts::file, "first.h5");
    runs[1].details.set(facts::file, file);
    return compare(runs[0], runs[1]).outcome;
  };
  EXPECT_EQ(outcome(Kind::fft, 1.1, "second.h5"), Outcome::slower);
  EXPECT_EQ(outcome(Kind::copy, 1.1, "first.h5"), Outcome::slower);
  EXPECT_EQ(outcome(Kind::copy, 1.1, "second.h5"), Outcome::tie);
  EXPECT_EQ(outcome(Kind::copy, 1.4, "second.h5"), Outcome::slower);
  EXPECT_EQ(outcome(Kind::plan, 1.4, "second.h5"), Outcome::tie);
  EXPECT_EQ(outcome(Kind::plan, 0.4, "second.h5"), Outcome::faster);
}

TEST(Compare, ShortGpuCallsMayDriftBetweenLaunchesIfTheirSamplesDo) {
  const auto outcome = [](std::int64_t calls, double scatter) {
    Runs runs;
    for (const double seconds : {0.01, 0.012}) {
      Routine products = timed("gemm", Kind::blas, seconds, calls);
      products.gpu_s = seconds;
      products.gpu_calls = calls;
      runs.push_back(run_of("gpu", Device::gpu, {products}));
      runs.back().samples_s = {seconds * (1 - scatter), seconds, seconds * (1 + scatter)};
    }
    runs[1].details.set(facts::file, "second.h5");
    return compare(runs[0], runs[1]).outcome;
  };
  EXPECT_EQ(outcome(1000, 0.01), Outcome::tie);
  EXPECT_EQ(outcome(1000, 0.002), Outcome::slower);
  EXPECT_EQ(outcome(10, 0.01), Outcome::slower);
}

TEST(Compare, SaysWhenASecondLaunchOfOneCaseDiffers) {
  gpugap::Run first = taking("cpu", Device::cpu, 1);
  gpugap::Run second = taking("cpu", Device::cpu, 2);
  const auto warns = [&](const gpugap::Run& candidate) {
    return std::ranges::any_of(compare(first, candidate).warnings, [](const std::string& text) {
      return text.starts_with("Both are the same case");
    });
  };
  EXPECT_FALSE(warns(second));
  second.details.set(facts::file, "second.h5");
  EXPECT_TRUE(warns(second));

  Runs others(3, second);
  others[0].wall_s = 1.1;
  others[1].parameters["exchange"] = "alltoall";
  others[2].threads = 7;
  for (const gpugap::Run& other : others) EXPECT_FALSE(warns(other));
}

TEST(Compare, CountsThePassesThatRepayALongerSetUp) {
  Runs runs{taking("cpu", Device::cpu, 3), taking("gpu", Device::gpu, 1)};
  runs[0].setup_s = 1;
  runs[1].setup_s = 10;
  EXPECT_EQ(compare(runs[0], runs[1]).passes_to_repay, 5);
}

TEST(Crossover, IsWhereTheGpuWinsFromThereOn) {
  Runs runs;
  for (const auto& [size, gpu_s] :
       {std::pair{64, 0.5}, {8, 0.5}, {16, 2.0}, {32, 1.01}, {128, 0.1}}) {
    runs.push_back(taking("cpu", Device::cpu, 1, size));
    runs.emplace_back(taking("gpu", Device::gpu, gpu_s, size)).swept_keys = {"grid"};
  }
  const std::vector<Crossover> found = find_crossovers(compare_all(runs, ""));
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].wins_from, Value(Integers{64}));
  EXPECT_EQ(found[0].last_not_won, Value(Integers{32}));
  EXPECT_EQ(found[0].earlier_wins, std::vector<Value>{Integers{8}});
}

TEST(Attribution, NamesKernelsEvenIfTheCpuRunShowedNoCalls) {
  Routine kernels = timed("kernel", Kind::other, 8);
  kernels.place = Place::device;
  auto cpu = run_of("cpu", Device::cpu, {});
  cpu.routines = {{.name = "other", .role = Role::frame, .wall_s = 1}};
  cpu.wall_s = 1;
  cpu.details.set(facts::unprinted_routines, Names{"kernel", "fft"});
  const auto rows =
      attribute(cpu, run_of("gpu", Device::gpu, {kernels, timed("fft", Kind::fft, 2)}));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0].name, "kernel");
  EXPECT_EQ(rows[0].lost_s, 8);
}

}  // namespace
}  // namespace gpugap
