#include <random>

#include "on_each_backend.hpp"
#include "support/text.hpp"
#include "workloads/common/dense_record.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class Dense : public OnEachBackend {
 protected:
  Index up_to(Index most) { return 1 + static_cast<Index>(random_() % most); }
  bool coin() { return up_to(2) == 1; }
  std::string any_of(const Names& words) { return words[up_to(std::ssize(words)) - 1]; }

  Parameters random_ways() {
    return {{"device", device().is_gpu() ? "gpu" : "cpu"},
            {"threads", Index{1}},
            {"precision", any_of({"fp64", "fp32", "tf32", "fp16", "bf16"})},
            {"data", any_of({"resident", "resident", "host"})}};
  }

  /// False if the library refuses it.
  bool expect_right(const std::string& name, const Parameters& values) {
    const auto failure = attempt([&] {
      const auto workload = make_workload(name, context(name, values));
      workload->pass();
      EXPECT_EQ(workload->check().fault, "") << values.label();
    });
    if (failure) {
      EXPECT_TRUE(contains(failure->message, "refuses"))
          << failure->message << " in " << values.label();
    }
    return !failure;
  }

 private:
  std::mt19937 random_{4};
};

TEST_P(Dense, RandomConvolutionsMatchDirectSums) {
  constexpr int count = 60;
  int accepted = 0;
  for (int i = 0; i < count; ++i) {
    const std::size_t rank = up_to(4) == 1 ? 3 : 2;
    const auto lengths = [&](Index least, Index choices) {
      Integers values(rank);
      for (auto& value : values) value = least + up_to(choices) - 1;
      return values;
    };
    const Index groups = coin() ? 1 : up_to(3);
    Parameters values = random_ways().with(
        {{"batch", up_to(6)},
         {"channels_in", groups * up_to(up_to(6) == 1 ? 70 : 10)},
         {"channels_out", groups * up_to(12)},
         {"groups", groups},
         {"image", lengths(5, 6)},
         {"filter", lengths(1, 3)},
         {"stride", lengths(1, 2)},
         {"padding", lengths(0, 3)},
         {"dilation", lengths(1, 2)},
         {"bias", coin()},
         {"fuse_bias", up_to(4) == 1},
         {"pass", any_of({"forward", "forward", "backward_data", "backward_filter"})},
         {"layout", any_of({"nchw", "nhwc"})},
         {"compute_layout", any_of({"same", "same", "nchw", "nhwc"})},
         {"api", any_of({"graph", "legacy"})},
         {"algorithm", any_of({"heuristic", "heuristic", "im2col"})},
         {"tensor_cores", up_to(4) > 1},
         {"split", up_to(3)},
         {"streams", up_to(2)},
         {"pad", groups == 1 && coin() ? 8 : Index{1}},
         {"allocate", any_of({"once", "every_call"})},
         {"plan", any_of({"once", "once", "every_call"})}});
    if (device().is_gpu() && values.is("algorithm", "im2col"))
      values = values.with({{"pass", "forward"}, {"streams", Index{1}}});
    if (expect_right("conv", values)) ++accepted;
  }
  EXPECT_GT(accepted, count * 3 / 4);
}

TEST_P(Dense, RandomProductsMatchDirectSums) {
  for (int i = 0; i < 60; ++i) {
    Parameters values = random_ways().with({{"m", up_to(90)},
                                            {"n", up_to(40)},
                                            {"k", up_to(70)},
                                            {"batch", up_to(5)},
                                            {"transpose_a", coin()},
                                            {"transpose_b", coin()},
                                            {"shared_a", coin()},
                                            {"batched", coin()},
                                            {"pad", coin() ? 8 : Index{1}},
                                            {"stored_padded", coin()},
                                            {"tensor_cores", up_to(4) > 1},
                                            {"algorithm", up_to(8) == 1 ? "search" : "heuristic"}});
    values["complex"] = coin() && !values.text("precision").ends_with("16");
    EXPECT_TRUE(expect_right("gemm", values));
  }
}

TEST_P(Dense, SumsOfAnyLengthMatchADirectSum) {
  for (const Index elements : {1, 2, 7, 9, 2049, 16385, 300'007}) {
    for (int i = 0; i < 5; ++i)
      EXPECT_TRUE(expect_right("reduce", random_ways().with({{"elements", elements}})));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Dense, each_backend(), backend_name);

TEST(HalfPrecision, EveryValueSurvivesARoundTripAndTiesGoToEven) {
  for (const Precision precision : {Precision::fp16, Precision::bf16}) {
    for (int bits = 0; bits < 0x10000; ++bits) {
      const float value = from_half(static_cast<std::uint16_t>(bits), precision);
      ASSERT_TRUE(std::isnan(value) || to_half(value, precision) == bits) << bits;
    }
  }
  EXPECT_EQ(from_half(0x7bff, Precision::fp16), 65504);
  EXPECT_EQ(from_half(0x0001, Precision::fp16), 0x1p-24);
  EXPECT_EQ(to_half(1 + 0x1p-11F, Precision::fp16), 0x3c00);
  EXPECT_EQ(to_half(1 + 0x3p-11F, Precision::fp16), 0x3c02);
  EXPECT_EQ(to_half(1 + 0x3p-8F, Precision::bf16), 0x3f82);
}

TEST(Samples, IncludeBothEndsOfATensorPastTwoToThe31) {
  const std::vector<Index> positions = sample_positions(2'514'821'120, 46);
  EXPECT_EQ(std::ranges::min(positions), 0);
  EXPECT_EQ(std::ranges::max(positions), 2'514'821'119);
  EXPECT_GT(std::ranges::count_if(positions, [](Index at) { return at > Index{1} << 31; }), 20);
}

}  // namespace
}  // namespace gpugap
