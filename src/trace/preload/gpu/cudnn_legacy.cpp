#include "preload/gpu/layer.hpp"
#include "preload/hook.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace gpugap::preload {
namespace {

constexpr int most = CUDNN_DIM_MAX;
using Numbers = std::array<int, most>;

Lengths first(const Numbers& numbers, int count) {
  return {numbers.begin(), numbers.begin() + std::clamp(count, 0, most)};
}

Layer layer_of(const Arguments& call, std::size_t input, std::size_t filter) {
  static constinit Symbol tensor_getter("cudnnGetTensorNdDescriptor");
  static constinit Symbol filter_getter("cudnnGetFilterNdDescriptor");
  static constinit Symbol convolution_getter("cudnnGetConvolutionNdDescriptor");
  Layer layer;
  Numbers a{};
  Numbers b{};
  Numbers c{};
  int count = 0;
  cudnnDataType_t type{};
  if (call.ask<decltype(cudnnGetTensorNdDescriptor)>(tensor_getter,
                                                     call.as<cudnnTensorDescriptor_t>(input), most,
                                                     &type, &count, a.data(), b.data())) {
    layer = {.input = first(a, count), .input_strides = first(b, count), .type = type};
  }
  cudnnTensorFormat_t format{};
  if (call.ask<decltype(cudnnGetFilterNdDescriptor)>(filter_getter,
                                                     call.as<cudnnFilterDescriptor_t>(filter), most,
                                                     &type, &format, &count, a.data())) {
    layer.filter = first(a, count);
  }
  cudnnConvolutionMode_t mode{};
  if (call.ask<decltype(cudnnGetConvolutionNdDescriptor)>(
          convolution_getter, call.as<cudnnConvolutionDescriptor_t>(6), most - 2, &count, a.data(),
          b.data(), c.data(), &mode, &type)) {
    layer.padding = first(a, count);
    layer.stride = first(b, count);
    layer.dilation = first(c, count);
  }
  return layer;
}

/// `algorithms` are in the order of cuDNN's numbers for this pass.
void describe(const Arguments& call, const Layer& layer, std::span<const char* const> algorithms,
              Shape& shape) {
  static constinit Symbol math_getter("cudnnGetConvolutionMathType");
  if (!layer.describe(shape)) return;
  shape.word("api", "legacy");
  if (const auto number = static_cast<unsigned>(call.integer(7)); number < algorithms.size())
    shape.word("algorithm", algorithms[number]);
  cudnnMathType_t math = CUDNN_TENSOR_OP_MATH;
  call.ask<decltype(cudnnGetConvolutionMathType)>(math_getter,
                                                  call.as<cudnnConvolutionDescriptor_t>(6), &math);
  if (layer.type != CUDNN_DATA_FLOAT && layer.type != CUDNN_DATA_DOUBLE &&
      (math == CUDNN_DEFAULT_MATH || math == CUDNN_FMA_MATH)) {
    shape.word("tensor_cores", "false");
  }
}

template <bool Bias>
void describe_forward(const Arguments& call, Shape& shape) {
  Layer layer = layer_of(call, 2, 4);
  layer.pass = "forward";
  layer.bias = Bias;
  describe(call, layer,
           std::array{"implicit_gemm", "implicit_precomp_gemm", "gemm", "direct", "fft",
                      "fft_tiling", "winograd", "winograd_nonfused"},
           shape);
}

void describe_backward_data(const Arguments& call, Shape& shape) {
  Layer layer = layer_of(call, 11, 2);
  layer.pass = "backward_data";
  describe(call, layer,
           std::array{"algo_0", "algo_1", "fft", "fft_tiling", "winograd", "winograd_nonfused"},
           shape);
}

void describe_backward_filter(const Arguments& call, Shape& shape) {
  Layer layer = layer_of(call, 2, 11);
  layer.pass = "backward_filter";
  describe(call, layer,
           std::array{"algo_0", "algo_1", "fft", "algo_3", "winograd", "winograd_nonfused",
                      "fft_tiling"},
           shape);
}

template <auto Describe>
constexpr Treatment shaped{Family::cuda_library, Group::conv, Use::work, Describe};
constexpr Treatment search{Family::cuda_library, Group::conv, Use::plan};
constexpr Treatment setup{Family::cuda_library, Group::setup, Use::setup};
constexpr Treatment addition{
    .family = Family::cuda_library,
    .group = Group::kernel,
    .relabel = [](const Arguments& /*call*/, Label& label) { label.after = self.last_conv; }};

}  // namespace

GPUGAP_HOOK(6, cudnnCreate, setup)
GPUGAP_HOOK(16, cudnnConvolutionForward, shaped<describe_forward<false>>)
GPUGAP_HOOK(26, cudnnConvolutionBiasActivationForward, shaped<describe_forward<true>>)
GPUGAP_HOOK(16, cudnnConvolutionBackwardData, shaped<describe_backward_data>)
GPUGAP_HOOK(16, cudnnConvolutionBackwardFilter, shaped<describe_backward_filter>)
GPUGAP_HOOK(16, cudnnAddTensor, addition)
GPUGAP_HOOK(16, cudnnFindConvolutionForwardAlgorithm, search)
GPUGAP_HOOK(16, cudnnFindConvolutionForwardAlgorithmEx, search)
GPUGAP_HOOK(16, cudnnFindConvolutionBackwardDataAlgorithm, search)
GPUGAP_HOOK(16, cudnnFindConvolutionBackwardDataAlgorithmEx, search)
GPUGAP_HOOK(16, cudnnFindConvolutionBackwardFilterAlgorithm, search)
GPUGAP_HOOK(16, cudnnFindConvolutionBackwardFilterAlgorithmEx, search)

}  // namespace gpugap::preload
