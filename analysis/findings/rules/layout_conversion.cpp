#include <algorithm>

#include "findings/evidence/overhead.hpp"

namespace gpugap::layout_conversion {
namespace {

constexpr Limit least_share{0.1, Unit::share,
                            "minimum share of the run after start-up in layout conversion kernels"};

std::optional<Symptom> look(const Subject& subject) {
  using facts::routine::converting_s;
  const Routines calls =
      subject.calls_where([](const Routine& call) { return call.details.has(converting_s); });
  const double seconds = std::min(sum_of(calls, converting_s), subject.seconds(calls));
  if (calls.empty() ||
      !subject.is_much(seconds, least_share * subject.working_s() / subject.wall()) ||
      seconds < matters_if_behind * subject.wall())
    return std::nullopt;
  return Symptom{
      .routine = calls.front(),
      .time_s = seconds,
      .evidence =
          fmt::format("Kernels that only convert the layout take {}, {} of the time, inside {}.{}",
                      format_seconds(seconds), subject.percent(seconds), list_of(subject, calls),
                      called_from(calls)),
      .advice = "Keep the tensors in NHWC throughout: CUDNN_TENSOR_NHWC in every descriptor.",
      .assumption = "those kernels were eliminated"};
}

Proof prove(const Measured& measured) {
  if (!measured.before->details.holds(facts::converts_layout)) return saves_a_real_share(measured);
  return {saves_a_small_share(measured).holds,
          "The library launches kernels that convert the layout."};
}

}  // namespace

Rule rule() {
  return {.id = "layout_conversion",
          .title = "The library converts the data's layout",
          .meaning =
              "The library's fast convolution kernels need another tensor layout, usually NHWC, so "
              "it transposes the tensors before and after every call.",
          .remedy = "Keep the tensors in the library's preferred layout throughout.",
          .detection =
              "In a trace, the names of the kernels inside the library calls show the conversions. "
              "In a case, a trial with the other layout is faster.",
          .thresholds = {least_share, least_gain, least_known_gain},
          .look = look,
          .prove = prove};
}

}  // namespace gpugap::layout_conversion
