#include <gtest/gtest.h>

#include <algorithm>

#include "cases/run_list.hpp"
#include "results/facts.hpp"
#include "support/error.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

std::vector<RunRequest> runs_of(const std::string& text, const Names& overrides = {}) {
  CaseFile file = parse_case(text, "c.toml", workload_specs());
  apply_overrides(file, overrides);
  return list_runs(file);
}

std::string refusal(const std::string& text, const Names& overrides = {}) {
  try {
    runs_of(text, overrides);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string fft(const std::string& rest) {
  return "workload = 'fft'\n[parameters]\ngrid = [8, 8]\n" + rest;
}

TEST(Cases, DefaultsToOneCpuAndOneGpuVariant) {
  const auto runs = runs_of(fft(""));
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(runs[1].id, "gpu");
  EXPECT_EQ(runs[1].parameters.text("device"), "gpu");
  EXPECT_EQ(runs[1].parameters.text("transform"), "c2c");
  EXPECT_EQ(runs_of(fft("device = 'cpu'")).size(), 1);
}

TEST(Cases, SweepsEveryCombinationAndLetsAVariantPinAKey) {
  Names ids;
  for (const auto& run :
       runs_of(fft("[sweep]\nbatch = [1, 2]\nprecision = ['fp64', 'FP32']\n"
                   "[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'\nprecision = 'fp64'\n"))) {
    ids.push_back(run.id);
  }
  EXPECT_EQ(ids, (Names{"a[batch=1,precision=fp64]", "b[batch=1]", "a[batch=1,precision=fp32]",
                        "a[batch=2,precision=fp64]", "b[batch=2]", "a[batch=2,precision=fp32]"}));
}

TEST(Cases, SetReplacesTheSweepAndTheVariants) {
  for (const char* grid : {"grid=4x6", "grid=[4, 6]", "grid=4,6", "grid = '4X6'"}) {
    const auto runs = runs_of(fft("[sweep]\nbatch = [1, 2]\n[[variant]]\nname = 'a'\ngrid = [9]\n"),
                              {"batch=5", grid});
    ASSERT_EQ(runs.size(), 1);
    EXPECT_EQ(runs[0].parameters.only({"batch", "grid"}).label(), "batch=5,grid=4x6");
  }
}

TEST(Cases, RefusalsNameTheLineAndTheCure) {
  const std::string planewave = "workload = 'planewave'\n[parameters]\ngrid = [12, 12, 12]\n";
  const std::vector<std::pair<std::string, std::string>> expected{
      {fft("presicion = 'fp32'"),
       "c.toml:4: fft has no key 'presicion'; did you mean 'precision'?"},
      {fft("plan = 'everycall'"),
       "c.toml:4: 'everycall' is not a valid value of plan; did you mean 'every_call'?"},
      {fft("batch = 0"), "c.toml:4: batch must be an integer from 1 to 2147483647, not 0"},
      {fft("batch = 1.5"), "c.toml:4: batch must be an integer"},
      {fft("max_seconds = nan"), "c.toml:4: max_seconds must be a number"},
      {fft("precision = fp32"), "c.toml:4: not valid TOML"},
      {fft("ranks = 2\npools = 3"), "c.toml:5: 3 pools need more than 2 ranks"},
      {fft("[sweep]\nbatch = 4"), "c.toml:5: under [sweep], batch must be a list"},
      {fft("[variant]\nname = 'a'"), "c.toml:4: write each variant as [[variant]]"},
      {fft("[[variant]]\nnmae = 'a'"), "c.toml:5: fft has no key 'nmae'; did you mean 'name'?"},
      {fft("[[variant]]\nname = 'a'\n[[variant]]\nname = 'a'"),
       "c.toml:6: the name 'a' is already used at c.toml:4"},
      {"workload = 'fft'\ngrid = [4]", "c.toml:2: 'grid' belongs under [parameters]"},
      {"workload = 'fft'\n[paramters]",
       "c.toml:2: unknown name 'paramters'; did you mean 'parameters'?"},
      {"workload = 'ftt'", "c.toml:1: unknown workload 'ftt'; did you mean 'fft'?"},
      {"workload = 'fft'", "c.toml:1: fft needs 'grid'"},
      {"workload = 'fft'\n[parameters]\ngrid = [2, 2, 2, 2]",
       "c.toml:3: grid must be a list of 1 to 3"},
      {"workload = 'fft'\n[parameters]\ngrid = [2000000000, 2000000000, 9]",
       "c.toml:3: 3.6e+19 elements"},
      {planewave + "bands = 400", "c.toml:4: 400 bands need 4 plane waves each"},
      {planewave + "bands = 2\ngamma = true\nkpoints = 2",
       "c.toml:6: gamma = true allows only one"},
      {planewave + "bands = 2\nsmooth_grid = [12, 14, 12]",
       "c.toml:5: smooth_grid may not be larger"},
      {planewave + "bands = 2\non_host = ['v_of_ro']",
       "c.toml:5: 'v_of_ro' is not a valid value of on_host; did you mean 'v_of_rho'?"}};
  for (const auto& [text, start] : expected)
    EXPECT_EQ(refusal(text).substr(0, start.size()), start);
  EXPECT_EQ(refusal(fft(""), {"btach=2"}),
            "--set btach=2: fft has no key 'btach'; did you mean 'batch'?");
}

TEST(Cases, RefusesASweepPastTheLimitWithoutListingIt) {
  std::string values = "[1";
  for (int i = 2; i <= 1000; ++i) values += "," + std::to_string(i);
  const std::string sweep =
      "[sweep]\nbatch = " + values + "]\nseed = " + values + "]\nthreads = " + values + "]";
  EXPECT_NE(refusal(fft(sweep)).find("limit of 100000 runs"), std::string::npos);
}

Names findings_offered(const WorkloadSpec& spec, const std::string& parameters,
                       const RunDetails& details) {
  Names findings;
  const auto run = runs_of("workload = '" + spec.name + "'\n[parameters]\nranks = 1\n" + parameters)
                       .at(1)
                       .parameters;
  for (const Remedy& remedy : spec.remedies(run, {.details = details}))
    findings.push_back(remedy.finding);
  return findings;
}

TEST(Specs, Fp32IsOfferedOnlyWhereFp64WasMeasuredToBeWeak) {
  const std::string product = "m = 64\nn = 64\nk = 64\nprecision = 'fp64'";
  EXPECT_EQ(
      findings_offered(*find_workload("gemm"), product, {{facts::fp32_over_fp64, 32.0}}).back(),
      "weak_fp64");
  EXPECT_NE(
      findings_offered(*find_workload("gemm"), product, {{facts::fp32_over_fp64, 2.0}}).back(),
      "weak_fp64");
}

TEST(Specs, AConvolutionThatTakesSecondsIsSearchedFirst) {
  const std::string layer = "channels_in = 8\nchannels_out = 8\nimage = [9, 9]\nfilter = [3, 3]";
  const auto searches_first = [&](double gb_per_s) {
    const Names findings = findings_offered(*find_workload("conv"), layer,
                                            {{facts::bytes, 4e9}, {facts::gb_per_s, gb_per_s}});
    return std::ranges::find(findings, "slow_algorithm") <
           std::ranges::find(findings, "layout_conversion");
  };
  EXPECT_TRUE(searches_first(2));
  EXPECT_FALSE(searches_first(200));
}

TEST(Specs, TheRounderFftSizeIsTheNextWithSmallFactors) {
  for (const auto& [awkward, rounder] :
       {std::pair{251, 252}, {9'999'998, 10'000'000}, {131, 135}, {180, 180}}) {
    const auto run = runs_of(fft("ranks = 1"), {"grid=" + std::to_string(awkward)})[0].parameters;
    EXPECT_EQ(find_workload("fft")->remedies(run, {}).back().changes.integers("grid"),
              Integers{rounder});
  }
}

}  // namespace
}  // namespace gpugap
