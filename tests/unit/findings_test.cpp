#include <gtest/gtest.h>

#include "findings/diagnose.hpp"
#include "runs.hpp"

namespace gpugap {
namespace {

Names ids_of(const std::vector<Finding>& findings) {
  Names ids;
  for (const Finding& finding : findings) ids.push_back(finding.id);
  return ids;
}

Names diagnose_alone(const gpugap::Run& run) { return ids_of(diagnose(run, nullptr, {run}, {})); }

gpugap::Run remedy(const std::string& id, const std::string& after, const std::string& finding,
                   double seconds, bool kept) {
  gpugap::Run run = run_of(id, Device::gpu, {timed("fft", Kind::fft, seconds)});
  run.remedy = {.of = "gpu",
                .after = after,
                .finding = finding,
                .changes = {{"grid", Integers{72}}},
                .kept = kept};
  return run;
}

TEST(Findings, NeedARealShareAndAreSortedByLoss) {
  const auto with = [](double plan_s, double copy_s) {
    return run_of("gpu", Device::gpu,
                  {timed("fft", Kind::fft, 1), timed("plan", Kind::plan, plan_s),
                   timed("up", Kind::copy, copy_s)});
  };
  EXPECT_EQ(diagnose_alone(with(0.01, 0.05)), Names{});
  EXPECT_EQ(diagnose_alone(with(1, 2)), (Names{"host_device_traffic", "planning_in_loop"}));
  EXPECT_EQ(diagnose_alone(with(3, 2)), (Names{"planning_in_loop", "host_device_traffic"}));
}

TEST(Findings, StagingCountsAsTheExchange) {
  gpugap::Run run = run_of("gpu", Device::gpu,
                           {timed("fft", Kind::fft, 1), timed("exchange", Kind::exchange, 9),
                            timed("stage", Kind::copy, 6, 1, "exchange")});
  run.ranks = 4;
  EXPECT_EQ(diagnose_alone(run), Names{"exchange_bound"});
}

TEST(Findings, QuoteWhatEachStepOfTheLadderSaved) {
  const Runs runs{
      run_of("gpu", Device::gpu, {timed("fft", Kind::fft, 2), timed("plan", Kind::plan, 8)}),
      remedy("once", "gpu", "planning_in_loop", 2.5, true),
      remedy("round", "once", "awkward_size", 1, false)};
  const std::vector<Finding> findings = diagnose(runs[0], nullptr, runs, {});
  ASSERT_EQ(ids_of(findings), (Names{"planning_in_loop", "awkward_size"}));
  EXPECT_EQ(findings[0].remedy.basis, Basis::measured);
  EXPECT_EQ(findings[0].remedy.saves_s, 7.5);
  EXPECT_EQ(findings[0].remedy.run, "once");
  EXPECT_EQ(findings[1].remedy.saves_s, 1.5);
}

TEST(Findings, ALaterRemedyIsNotAboutARoutineThatHasGone) {
  Runs runs{
      run_of("gpu", Device::gpu, {timed("touch", Kind::other, 8), timed("move", Kind::other, 2)}),
      remedy("once", "gpu", "first_touch", 2, true),
      remedy("pinned", "once", "pageable_memory", 1, true)};
  runs[1].routines[0].name = runs[2].routines[0].name = "move";
  const std::vector<Finding> findings = diagnose(runs[0], nullptr, runs, {});
  ASSERT_EQ(ids_of(findings), (Names{"first_touch", "pageable_memory"}));
  EXPECT_EQ(findings[0].routine, "touch");
  EXPECT_EQ(findings[1].routine, "move");
}

TEST(Findings, AChangeThatIsLaterUndoneIsNoCause) {
  Runs runs{run_of("gpu", Device::gpu, {timed("conv", Kind::conv, 10)}),
            remedy("other", "gpu", "layout_conversion", 7, true),
            remedy("search", "other", "slow_algorithm", 2, true),
            remedy("back", "search", "layout_conversion", 1, true)};
  runs[0].parameters["layout"] = "nhwc";
  runs[1].remedy.changes = {{"layout", "nchw"}};
  runs[3].remedy.changes = {{"layout", "nhwc"}};
  const std::vector<Finding> findings = diagnose(runs[0], nullptr, runs, {});
  ASSERT_EQ(ids_of(findings), Names{"slow_algorithm"});
  EXPECT_EQ(findings[0].remedy.saves_s, 9);
  EXPECT_EQ(findings[0].remedy.run, "back");
}

TEST(Findings, ARemedyThatDidNotHelpIsNeverAdvised) {
  const Runs runs{
      run_of("gpu", Device::gpu, {timed("fft", Kind::fft, 2), timed("plan", Kind::plan, 8)}),
      remedy("once", "gpu", "planning_in_loop", 10.1, false),
      remedy("round", "gpu", "awkward_size", 11, false)};
  const std::vector<Finding> findings = diagnose(runs[0], nullptr, runs, {});
  ASSERT_EQ(ids_of(findings), Names{"planning_in_loop"});
  EXPECT_EQ(findings[0].remedy.basis, Basis::none);
  EXPECT_EQ(findings[0].remedy.saves_s, std::nullopt);
}

TEST(Findings, SlowHostWorkIsTooFewCoresOnlyIfThereAreFewer) {
  gpugap::Run cpu =
      run_of("cpu", Device::cpu, {timed("xc", Kind::other, 1), timed("bands", Kind::other, 2)});
  gpugap::Run gpu =
      run_of("gpu", Device::gpu, {timed("xc", Kind::other, 12), timed("bands", Kind::other, 0.1)});
  gpu.routines[0].place = Place::host;
  cpu.ranks = cpu.cores = 16;
  gpu.cores = 1;
  EXPECT_EQ(ids_of(diagnose(gpu, &cpu, {}, {})), (Names{"host_fallback", "too_few_host_cores"}));
  EXPECT_EQ(diagnose(gpu, &cpu, {}, {})[0].lost_s, 11);
  gpu.ranks = gpu.cores = 16;
  EXPECT_EQ(ids_of(diagnose(gpu, &cpu, {}, {})), Names{"host_fallback"});
}

TEST(Findings, SlowHostWorkMayBeSpreadOverHundredsOfRoutines) {
  const auto run_with = [](Device device, double seconds_each, std::int64_t cores) {
    std::vector<Routine> routines(300, timed("", Kind::other, seconds_each));
    for (std::size_t i = 0; i < routines.size(); ++i) {
      routines[i].name = std::to_string(i);
      routines[i].place = Place::host;
    }
    gpugap::Run run = run_of(name_of(device), device, routines);
    run.ranks = run.cores = cores;
    return run;
  };
  const gpugap::Run cpu = run_with(Device::cpu, 1, 16);
  const std::vector<Finding> findings = diagnose(run_with(Device::gpu, 8, 2), &cpu, {}, {});
  ASSERT_EQ(ids_of(findings), (Names{"host_fallback", "too_few_host_cores"}));
  EXPECT_TRUE(findings[0].evidence.starts_with("On the host: 0 (8.00 s")) << findings[0].evidence;
  EXPECT_TRUE(findings[1].evidence.starts_with("Host work is 8 times slower"));
  EXPECT_LT(findings[1].evidence.size(), 200);
}

}  // namespace
}  // namespace gpugap
