#include <algorithm>

#include "findings/rule.hpp"

namespace gpugap::unfused_bias {
namespace {

constexpr Limit share_of_layers{
    0.2, Unit::share, "minimum time of the bias additions, as a share of the convolutions' time"};
constexpr Limit least_share{0.02, Unit::share, "minimum share of the run in the bias additions"};

std::optional<Symptom> look(const Subject& subject) {
  using facts::routine::separate_bias_s;
  const auto with_bias = [&](Kind kind) {
    return subject.calls_where([&](const Routine& call) {
      return call.kind == kind && call.details.get(separate_bias_s) > 0.0;
    });
  };
  const Routines additions = with_bias(Kind::other);
  const Routines layers = with_bias(Kind::conv);
  const double bias_s = std::min(sum_of(layers, separate_bias_s), subject.wall());
  double layers_s = 0;
  for (const Routine* layer : layers) layers_s += layer->gpu_s.value_or(0);
  if (additions.empty() || bias_s < share_of_layers * layers_s ||
      bias_s < least_share * subject.wall())
    return std::nullopt;
  return Symptom{.routine = additions.front(),
                 .time_s = bias_s,
                 .evidence = fmt::format("A separate pass adds the bias after the convolutions. It "
                                         "takes {} on the GPU, against {} for the convolutions.",
                                         format_seconds(bias_s), format_seconds(layers_s)),
                 .assumption = "that pass were eliminated"};
}

}  // namespace

Rule rule() {
  return {.id = "unfused_bias",
          .title = "A convolution's bias is added in a pass of its own",
          .meaning =
              "A separate kernel adds the bias after the convolution, so the output is read and "
              "written once more. That can cost as much as a cheap convolution.",
          .remedy =
              "Fuse the bias into the convolution or into the next layer. gpugap replay on this "
              "trace writes a case that measures the alternatives.",
          .detection =
              "In a trace, a broadcast addition directly follows a convolution. In a case, a trial "
              "with the bias fused is faster.",
          .thresholds = {share_of_layers, least_share, least_gain},
          .look = look};
}

}  // namespace gpugap::unfused_bias
