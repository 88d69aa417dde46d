#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "profile/gpu_use.hpp"
#include "sampler/code_owners.hpp"
#include "sampler/rank_profile.hpp"
#include "sampler/schedule.hpp"
#include "support/function_names.hpp"

namespace gpugap::sampler {
namespace {

TEST(FunctionNames, AreTheSourcesWhateverTheCompiler) {
  for (const auto& [symbol, name] :
       std::vector<std::pair<const char*, const char*>>{{"solve.constprop.0.cold", "solve"},
                                                        {"solve._omp_fn.3", "solve"},
                                                        {"L_solve__120__par_loop0_2_1", "solve"},
                                                        {"__nv_solve_F1L12_2", "solve"},
                                                        {"_ZN2md5forceIdEEiPT_i", "md::force"},
                                                        {"_ZN12_GLOBAL__N_14stepEv", "step"},
                                                        {"_ZN4GridclEii", "Grid::operator()"},
                                                        {"_ZZ4mainENKUlvE_clEv", "main"},
                                                        {"_ZN4Pair4nameB5cxx11Ev", "Pair::name"},
                                                        {"__xc_MOD_gcxc", "xc::gcxc"},
                                                        {"xc_mp_gcxc_", "xc::gcxc"},
                                                        {"_QMxcPgcxc", "xc::gcxc"},
                                                        {"v_of_rho_", "v_of_rho"},
                                                        {"v_of_rho_._omp_fn.0", "v_of_rho"}}) {
    EXPECT_EQ(source_name_of(symbol), name);
  }
  EXPECT_EQ(kernel_name_of("relax$_omp_fn$0"), "relax (region 0)");
  EXPECT_EQ(kernel_name_of("__omp_offloading_fd02_2a1b__Z5relaxPf_l12"), "relax (line 12)");
  EXPECT_EQ(kernel_name_of("relax_12_gpu"), "relax (line 12)");
  EXPECT_EQ(kernel_name_of("_Z5relaxPf"), "relax(float*)");
}

/// Launches of whole microseconds on three streams, and the microseconds in which any ran.
std::pair<std::vector<Span>, double> three_streams(unsigned seed, int count) {
  std::mt19937 random(seed);
  std::vector<Span> spans;
  std::vector<bool> busy;
  std::array<std::size_t, 3> free_at{};
  std::size_t launched = 0;
  for (int i = 0; i < count; ++i) {
    launched += random() % 40;
    std::size_t& end = free_at[random() % 3];
    const std::size_t start = std::max(end, launched);
    end = start + 1 + random() % 50;
    busy.resize(std::max(busy.size(), end));
    std::fill_n(busy.begin() + static_cast<std::ptrdiff_t>(start), end - start, true);
    spans.push_back({1e-6 * static_cast<double>(start), 1e-6 * static_cast<double>(end),
                     static_cast<std::uint32_t>(i), 1});
  }
  return {spans, 1e-6 * static_cast<double>(std::ranges::count(busy, true))};
}

TEST(GpuOverlap, IsExactIfEveryLaunchIsTimedAndWithinItsErrorIfFewAre) {
  for (const std::uint32_t window : {1, 16}) {
    const auto [spans, busy_s] = three_streams(window, 80'000);
    RankProfile profile;
    double sum_s = 0;
    for (Span span : spans) {
      sum_s += span.end - span.start;
      span.weight = span.order % window == 0 ? window : 0;
      profile.add(span);
    }
    const GpuOverlap found = profile.samples(spans.back().end, 0).gpu;
    EXPECT_GT(sum_s, 1.3 * busy_s);
    EXPECT_NEAR(sum_s - found.overlap_s, busy_s, 1e-4 + 3 * std::sqrt(found.variance));
    EXPECT_LT(std::sqrt(found.variance), 0.02 * busy_s);
  }
}

TEST(RankProfile, SharesTimeAmongThreadsThatWorkAndChargesIdleTimeAfterTheStart) {
  const Function main{.name = "main", .in_program = true};
  const Function solve{.name = "solve", .in_program = true};
  const Function exp{.name = "exp", .code = Code::runtime};
  const Function barrier{.name = "gomp_barrier_wait", .code = Code::threading};
  RankProfile profile;
  profile.end_startup(2);
  profile.add(Span{3, 4, 0, 1});
  for (int second = 0; second < 10; ++second) {
    std::vector<Sighting> threads{{activity_of({&exp, &solve, &main}, {.is_main = true}), 1, true},
                                  {activity_of({&solve, &barrier}, {}), 1},
                                  {activity_of({&barrier}, {}), 1}};
    for (Sighting& thread : threads) thread.activity.time = second + 0.5;
    profile.add(threads, second, second + 1);
  }
  const RankSamples samples = profile.samples(10, 0);
  ASSERT_EQ(samples.routines.size(), 1);
  const SampledRoutine& routine = samples.routines.at({CallGroup::host, CallUse::work, "solve"});
  EXPECT_EQ(routine.time.wall_s, 10);
  EXPECT_EQ(routine.time.thread_s, 20);
  EXPECT_EQ(routine.time.idle_s, 7);
  EXPECT_EQ(routine.callees.at("exp").wall_s, 5);
}

RankSamples with_a_new_function_each_second(int seconds) {
  const Function main{.name = "main", .in_program = true};
  RankProfile profile;
  for (int second = 0; second < seconds; ++second) {
    const Function compiled{.name = "step_" + std::to_string(second), .in_program = true};
    profile.add({{activity_of({&compiled, &main}, {.is_main = true}), 1, true}}, second,
                second + 1);
  }
  return profile.samples(seconds, 0);
}

TEST(RankProfile, StopsGrowingAndLosesNoTime) {
  constexpr int day_s = 86'400;
  const RankSamples hours = with_a_new_function_each_second(day_s / 8);
  const RankSamples day = with_a_new_function_each_second(day_s);
  EXPECT_EQ(day.routines.size(), hours.routines.size());
  EXPECT_EQ(day.overview.paths.size(), hours.overview.paths.size());
  EXPECT_LE(day.overview.slices.size(), 160);

  double in_routines_s = 0;
  for (const auto& [name, routine] : day.routines) in_routines_s += routine.time.wall_s;
  EXPECT_EQ(in_routines_s, day_s);
  double in_slices_s = 0;
  for (const TimeSlice& slice : day.overview.slices) in_slices_s += slice.host_s;
  EXPECT_NEAR(in_slices_s, day_s, 1e-3);
}

std::vector<std::uint64_t> looks_in_a_minute(double period_s, std::uint64_t lateness_ns) {
  constexpr std::uint64_t start = 1'800'000'000'000'000'000;
  std::vector<std::uint64_t> times{next_look_ns(start, period_s)};
  while (times.back() < start + 60'000'000'000)
    times.push_back(next_look_ns(times.back() + lateness_ns, period_s));
  times.pop_back();
  return times;
}

TEST(Schedule, IsSharedByRanksAndFollowsNoRhythm) {
  const std::vector<std::uint64_t> often = looks_in_a_minute(0.004, 0);
  EXPECT_NEAR(static_cast<double>(often.size()), 15'000, 1);
  for (const double period_s : {0.004, 0.009, 0.03}) {
    const std::vector<std::uint64_t> times = looks_in_a_minute(period_s, 50'000);
    const auto count = static_cast<double>(times.size());
    EXPECT_NEAR(60 / count / period_s, 1, 0.15);
    EXPECT_TRUE(std::ranges::includes(often, times));
    for (const std::uint64_t rhythm : {1'000'000, 4'000'000, 8'000'000, 10'000'000, 32'000'000}) {
      const auto early =
          std::ranges::count_if(times, [&](auto time) { return time % rhythm < rhythm / 4; });
      EXPECT_NEAR(static_cast<double>(early) / count, 0.25, 0.04);
    }
  }
}

TEST(Owners, HeaderOnlyLibrariesBelongToTheirCaller) {
  for (const char* name : {"std::vector::resize", "thrust::THRUST_300001_SM_900_NS::transform",
                           "cub::CUB_300001_SM_900::DeviceFor::Bulk"}) {
    EXPECT_EQ(code_of_function(name, Code::own), Code::runtime) << name;
  }
  EXPECT_EQ(code_of_function("cubic::spline", Code::own), Code::own);
}

TEST(GpuUse, CountsTheTracersTimeAsFarAsTheGpuWasIdle) {
  for (const double busy_s : {0.0, 5.0, 10.0}) {
    profile::Rank rank{.wall_s = 12, .gpu_seen_throughout = true};
    rank.tally.samples = {
        .unnamed = {.unsure_s = 10}, .tracer_s = 1, .tracer_unsure_s = 4, .gpu = {.startup_s = 2}};
    rank.tally.calls[{CallGroup::kernel, CallUse::work, "step"}].total.gpu_s = busy_s;
    EXPECT_NEAR(profile::GpuUse(rank).tracer_s(), 1 + 4 * (1 - busy_s / 10), 1e-12);
  }
}

}  // namespace
}  // namespace gpugap::sampler
