#include <algorithm>

#include "backends/backend.hpp"
#include "backends/cudnn/common.hpp"
#include "support/text.hpp"

// The calls that programs made before the graph API.
namespace gpugap::cudnn {
namespace {

using TensorHandle = cuda::Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;

std::vector<int> narrowed(const std::vector<Index>& values) {
  std::vector<int> result(values.size());
  std::ranges::transform(values, result.begin(), narrow);
  return result;
}

/// In the order of cuDNN's enumerations.
Names algorithms_of(ConvPass pass) {
  if (pass == ConvPass::backward_data)
    return {"algo_0", "algo_1", "fft", "fft_tiling", "winograd", "winograd_nonfused"};
  if (pass == ConvPass::backward_filter)
    return {"algo_0", "algo_1", "fft", "algo_3", "winograd", "winograd_nonfused", "fft_tiling"};
  return {"implicit_gemm", "implicit_precomp_gemm", "gemm", "direct", "fft", "fft_tiling",
          "winograd",      "winograd_nonfused"};
}

class LegacyPlan final : public Plan {
 public:
  LegacyPlan(const ConvShape& s, const cudaStream_t& stream)
      : Plan(s, stream), names_(algorithms_of(s.pass)) {
    const Operands operands(s);
    x_ = describe(operands.x);
    y_ = describe(operands.y);
    bias_ = describe(operands.bias);
    const int rank = narrow(std::ssize(s.image));
    w_ = create<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor>(cudnnCreateFilterDescriptor);
    check(cudnnSetFilterNdDescriptor(w_.get(), storage_type(s),
                                     s.channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW,
                                     rank + 2, narrowed(operands.w.lengths).data()),
          "cudnnSetFilterNdDescriptor");
    conv_ = create<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor>(
        cudnnCreateConvolutionDescriptor);
    check(cudnnSetConvolutionNdDescriptor(conv_.get(), rank, narrowed(s.padding).data(),
                                          narrowed(s.stride).data(), narrowed(s.dilation).data(),
                                          CUDNN_CROSS_CORRELATION, compute_type(s)),
          "cudnnSetConvolutionNdDescriptor");
    check(cudnnSetConvolutionGroupCount(conv_.get(), narrow(s.groups)),
          "cudnnSetConvolutionGroupCount");
    // Default math keeps half precision off the tensor cores, but lets them round fp32.
    cudnnMathType_t math = bytes_of(s.precision) == 2 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH;
    if (may_use_tensor_cores(s)) math = CUDNN_TENSOR_OP_MATH;
    check(cudnnSetConvolutionMathType(conv_.get(), math), "cudnnSetConvolutionMathType");
    identity_ = create<cudnnActivationDescriptor_t, cudnnDestroyActivationDescriptor>(
        cudnnCreateActivationDescriptor);
    cudnnSetActivationDescriptor(identity_.get(), CUDNN_ACTIVATION_IDENTITY,
                                 CUDNN_NOT_PROPAGATE_NAN, 0);
    list_candidates();
  }

 private:
  template <class Handle, auto Destroy>
  static cuda::Owned<Handle, Destroy> create(cudnnStatus_t (*make)(Handle*)) {
    Handle made = nullptr;
    check(make(&made), "creating a descriptor");
    return cuda::Owned<Handle, Destroy>(made);
  }

  TensorHandle describe(const Dimensions& tensor) const {
    if (tensor.lengths[0] * tensor.strides[0] > std::numeric_limits<int>::max()) {
      cuda::fail(
          "cudnnSetTensorNdDescriptor",
          "cuDNN refuses it: the legacy calls take no tensor of 2^31 elements or more; set split, "
          "or api = \"graph\"");
    }
    auto made =
        create<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>(cudnnCreateTensorDescriptor);
    check(cudnnSetTensorNdDescriptor(
              made.get(), storage_type(shape()), narrow(std::ssize(tensor.lengths)),
              narrowed(tensor.lengths).data(), narrowed(tensor.strides).data()),
          "cudnnSetTensorNdDescriptor");
    return made;
  }

  template <class Estimate, class Query, class First, class Second, class Result>
  void rank_by_heuristic(Query query, First first, Second second, Result result) {
    std::array<Estimate, 32> estimates{};
    int count = 0;
    check(query(handle(), first, second, conv_.get(), result, estimates.size(), &count,
                estimates.data()),
          "cuDNN's heuristic");
    for (int i = 0; i < count; ++i) {
      const int algorithm = estimates.at(i).algo;
      if (estimates.at(i).status == CUDNN_STATUS_SUCCESS &&
          std::ranges::count(candidates_, algorithm) == 0)
        candidates_.push_back(algorithm);
    }
  }

  void list_candidates() {
    const std::string& wanted = shape().algorithm;
    if (wanted != "heuristic" && wanted != "search") {
      if (const auto at = std::ranges::find(names_, wanted); at != names_.end())
        candidates_ = {narrow(at - names_.begin())};
    } else if (shape().bias) {
      candidates_ = {
          CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM};  // The only one without an activation.
    } else if (shape().pass == ConvPass::forward) {
      rank_by_heuristic<cudnnConvolutionFwdAlgoPerf_t>(cudnnGetConvolutionForwardAlgorithm_v7,
                                                       x_.get(), w_.get(), y_.get());
    } else if (shape().pass == ConvPass::backward_data) {
      rank_by_heuristic<cudnnConvolutionBwdDataAlgoPerf_t>(
          cudnnGetConvolutionBackwardDataAlgorithm_v7, w_.get(), y_.get(), x_.get());
    } else {
      rank_by_heuristic<cudnnConvolutionBwdFilterAlgoPerf_t>(
          cudnnGetConvolutionBackwardFilterAlgorithm_v7, x_.get(), y_.get(), w_.get());
    }
  }

  std::size_t candidate_count() const override { return candidates_.size(); }

  std::optional<Method> build(std::size_t candidate) override {
    const int algorithm = candidates_[candidate];
    const std::string& name = names_.at(algorithm);
    Method method{.name = "legacy " + name,
                  .saves_operations = contains(name, "fft") || contains(name, "winograd")};
    cudnnStatus_t status{};
    if (shape().pass == ConvPass::forward) {
      status = cudnnGetConvolutionForwardWorkspaceSize(
          handle(), x_.get(), w_.get(), conv_.get(), y_.get(),
          static_cast<cudnnConvolutionFwdAlgo_t>(algorithm), &method.workspace_bytes);
    } else if (shape().pass == ConvPass::backward_data) {
      status = cudnnGetConvolutionBackwardDataWorkspaceSize(
          handle(), w_.get(), y_.get(), conv_.get(), x_.get(),
          static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm), &method.workspace_bytes);
    } else {
      status = cudnnGetConvolutionBackwardFilterWorkspaceSize(
          handle(), x_.get(), y_.get(), conv_.get(), w_.get(),
          static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm), &method.workspace_bytes);
    }
    return status == CUDNN_STATUS_SUCCESS ? std::optional(method) : std::nullopt;
  }

  cudnnStatus_t run(std::size_t candidate, const ConvArrays& a, void* workspace,
                    std::size_t bytes) override {
    const int algorithm = candidates_[candidate];
    const double wide_one = 1;
    const float narrow_one = 1;
    const double zero = 0;  // Zero in either width.
    const void* one =
        shape().precision == Precision::fp64 ? static_cast<const void*>(&wide_one) : &narrow_one;
    if (shape().pass == ConvPass::backward_data) {
      return cudnnConvolutionBackwardData(handle(), one, w_.get(), a.w, y_.get(), a.y, conv_.get(),
                                          static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm),
                                          workspace, bytes, &zero, x_.get(), a.x);
    }
    if (shape().pass == ConvPass::backward_filter) {
      return cudnnConvolutionBackwardFilter(handle(), one, x_.get(), a.x, y_.get(), a.y,
                                            conv_.get(),
                                            static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm),
                                            workspace, bytes, &zero, w_.get(), a.w);
    }
    const auto forward = static_cast<cudnnConvolutionFwdAlgo_t>(algorithm);
    if (shape().bias) {
      return cudnnConvolutionBiasActivationForward(
          handle(), one, x_.get(), a.x, w_.get(), a.w, conv_.get(), forward, workspace, bytes,
          &zero, y_.get(), a.y, bias_.get(), a.bias, identity_.get(), y_.get(), a.y);
    }
    return cudnnConvolutionForward(handle(), one, x_.get(), a.x, w_.get(), a.w, conv_.get(),
                                   forward, workspace, bytes, &zero, y_.get(), a.y);
  }

  Names names_;
  TensorHandle x_, y_, bias_;
  cuda::Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor> w_;
  cuda::Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor> conv_;
  cuda::Owned<cudnnActivationDescriptor_t, cudnnDestroyActivationDescriptor> identity_;
  std::vector<int> candidates_;
};

}  // namespace

std::unique_ptr<ConvPlan> make_legacy_plan(const ConvShape& shape, const cudaStream_t& stream) {
  return std::make_unique<LegacyPlan>(shape, stream);
}

}  // namespace gpugap::cudnn
