#include <algorithm>

#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/overhead.hpp"

namespace gpugap::tensor_cores_unused {
namespace {

constexpr Limit assumed_gain{4, Unit::factor,
                             "speed-up from tensor cores that the estimated saving assumes"};
constexpr CountLimit first_with_fp16{7, Unit::count,
                                     "minimum compute capability for half-precision tensor cores"};
constexpr CountLimit first_with_tf32{8, Unit::count, "minimum compute capability for TF32"};

std::optional<Symptom> plain_math(const Subject& subject, const RoutineFact<double>& plain_s,
                                  std::int64_t first_generation, const char* precision) {
  const RunDetails& details = subject.run.details;
  if (std::max(details.get(facts::gpu_generation), details.get(facts::least_gpu_generation)) <
      first_generation)
    return std::nullopt;
  const Routines calls = subject.calls_where([&](const Routine& call) {
    return call.details.has(plain_s) && gpu_s_per_call(call) >= costly_call_s &&
           fill_of(subject, call) >= poor_fill;
  });
  const double seconds = std::min(sum_of(calls, plain_s), subject.seconds(calls));
  if (calls.empty() || !subject.is_much(seconds)) return std::nullopt;
  return Symptom{
      .routine = calls.front(),
      .time_s = seconds,
      .lost_s = loss_on_gpu(subject, calls, seconds),
      .evidence = fmt::format(
          "Kernels that multiply in {} without tensor cores take {} of the time: {}.{}", precision,
          subject.percent(seconds), list_of(subject, calls), called_from(calls)),
      .best_case_s = subject.wall() - seconds * (1 - 1 / assumed_gain),
      .assumption = fmt::format("tensor cores made them {:g} times as fast", assumed_gain.value)};
}

std::optional<Symptom> look(const Subject& subject) {
  if (auto symptom = plain_math(subject, facts::routine::without_tensor_cores_s, first_with_fp16,
                                "half precision")) {
    symptom->advice = symptom->routine->kind == Kind::conv
                          ? "Call cudnnSetConvolutionMathType with CUDNN_TENSOR_OP_MATH, and keep "
                            "the channels multiples of 8."
                          : "Do not ask cuBLAS for pedantic math, and keep the sizes and leading "
                            "dimensions multiples of 8.";
    return symptom;
  }
  auto symptom = plain_math(subject, facts::routine::without_tf32_s, first_with_tf32, "fp32");
  if (!symptom) return symptom;
  symptom->evidence += " TF32 would use them, with the inputs rounded to 10 bits.";
  symptom->variant = "tf32";
  symptom->alters_answer = true;
  symptom->advice =
      symptom->routine->kind == Kind::conv
          ? "If that precision will do, call cudnnSetConvolutionMathType with "
            "CUDNN_TENSOR_OP_MATH, and let cuDNN choose the algorithm."
          : "If that precision will do, call cublasSetMathMode with CUBLAS_TF32_TENSOR_OP_MATH.";
  return symptom;
}

Proof prove(const Measured& measured) {
  if (measured.before->details.get(facts::tensor_cores_used) != false)
    return saves_a_real_share(measured);
  return {saves_a_small_share(measured).holds, "Its kernels use no tensor cores."};
}

}  // namespace

Rule rule() {
  return {.id = "tensor_cores_unused",
          .title = "The tensor cores are not used",
          .meaning =
              "Most of a GPU's reduced-precision throughput comes from its tensor cores. These "
              "matrix multiplications or convolutions run without them, because of the math mode, "
              "the precision or the sizes.",
          .remedy = "Enable tensor-op math, or use a precision that tensor cores support.",
          .detection =
              "In a trace, the kernel names show it, for matrix multiplications with all "
              "dimensions of 64 or more and convolutions with 16 channels or more. In a case, a "
              "trial with tensor cores is faster.",
          .thresholds = {real_share, share_after_start, costly_call_s, first_with_fp16,
                         first_with_tf32, assumed_gain, least_gain, least_known_gain},
          .look = look,
          .prove = prove};
}

}  // namespace gpugap::tensor_cores_unused
