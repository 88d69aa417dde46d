#include <cudnn.h>

#include <algorithm>

#include "fixer/hook.hpp"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// Each convolution gets a copy of its descriptor with tensor-op math, so the program's own, which
// other threads may be using, stays as it is.
namespace gpugap::fix::cudnn_math {
namespace {

/// Whether that function of the call's own cuDNN succeeds.
#define CUDNN(call, name, ...)                                                   \
  [&] {                                                                          \
    static constinit Symbol symbol(#name);                                       \
    auto* function = (call).template sibling<decltype(name)>(symbol);            \
    return function != nullptr && function(__VA_ARGS__) == CUDNN_STATUS_SUCCESS; \
  }()

class WithTensorOps {
 public:
  WithTensorOps(const Call& call, std::size_t argument) : call_(call) {
    auto* original = call.as<cudnnConvolutionDescriptor_t>(argument);
    cudnnMathType_t math{};
    cudnnConvolutionMode_t mode{};
    cudnnDataType_t sums{};
    std::array<int, CUDNN_DIM_MAX - 2> padding{};
    auto stride = padding;
    auto dilation = padding;
    int sides = 0;
    int groups = 0;
    is_needed = CUDNN(call, cudnnGetConvolutionMathType, original, &math) &&
                (math == CUDNN_DEFAULT_MATH || math == CUDNN_FMA_MATH) &&
                CUDNN(call, cudnnGetConvolutionNdDescriptor, original, int{padding.size()}, &sides,
                      padding.data(), stride.data(), dilation.data(), &mode, &sums) &&
                (sums == CUDNN_DATA_FLOAT || sums == CUDNN_DATA_HALF);
    is_made = is_needed && CUDNN(call, cudnnGetConvolutionGroupCount, original, &groups) &&
              CUDNN(call, cudnnCreateConvolutionDescriptor, &copy_) &&
              CUDNN(call, cudnnSetConvolutionNdDescriptor, copy_, sides, padding.data(),
                    stride.data(), dilation.data(), mode, sums) &&
              CUDNN(call, cudnnSetConvolutionGroupCount, copy_, groups) &&
              CUDNN(call, cudnnSetConvolutionMathType, copy_, CUDNN_TENSOR_OP_MATH);
    call_.words[argument] = reinterpret_cast<Word>(copy_);
  }
  WithTensorOps(const WithTensorOps&) = delete;
  WithTensorOps& operator=(const WithTensorOps&) = delete;
  ~WithTensorOps() {
    if (copy_ != nullptr) CUDNN(call_, cudnnDestroyConvolutionDescriptor, copy_);
  }

  Call& call() { return call_; }

  bool is_needed, is_made;

 private:
  Call call_;
  cudnnConvolutionDescriptor_t copy_ = nullptr;
};

/// Tensor cores may need more, as for another layout. The answer serves either way.
Word size_workspace(Call& call) {
  const int status = call.status();
  if (status != CUDNN_STATUS_SUCCESS) return status;
  WithTensorOps changed(call, 3);
  std::size_t bytes = 0;
  changed.call().words[6] = reinterpret_cast<Word>(&bytes);
  if (changed.is_made && changed.call().status() == CUDNN_STATUS_SUCCESS)
    *call.as<std::size_t*>(6) = std::max(*call.as<std::size_t*>(6), bytes);
  return status;
}

constinit Symbol forward("cudnnGetConvolutionForwardWorkspaceSize");
constinit Symbol backward_data("cudnnGetConvolutionBackwardDataWorkspaceSize");
constinit Symbol backward_filter("cudnnGetConvolutionBackwardFilterWorkspaceSize");

/// All passes have their arguments in the same places, but for the result's descriptor.
template <Symbol& Sizer, std::size_t Result = 11>
Word convolve(Call& call) {
  WithTensorOps changed(call, 6);
  if (!changed.is_needed) return call.pass_through();
  const auto& words = changed.call().words;
  auto* size_of = call.sibling<int(Word, Word, Word, Word, Word, Word, std::size_t*)>(Sizer);
  std::size_t bytes = 0;
  if (!changed.is_made || size_of == nullptr ||
      size_of(words[0], words[2], words[4], words[6], words[Result], words[7], &bytes) !=
          CUDNN_STATUS_SUCCESS)
    return pass_through(call, Fix::tensor_cores, Outcome::refused);
  if (bytes > words[9]) return pass_through(call, Fix::tensor_cores, Outcome::small_workspace);
  if (changed.call().status() != CUDNN_STATUS_SUCCESS)
    return pass_through(call, Fix::tensor_cores, Outcome::refused);
  count(Fix::tensor_cores, Outcome::changed);
  return CUDNN_STATUS_SUCCESS;
}

constexpr std::array hooks{
    Hook{"cudnnGetConvolutionForwardWorkspaceSize", size_workspace, Library::tensors},
    Hook{"cudnnGetConvolutionBackwardDataWorkspaceSize", size_workspace, Library::tensors},
    Hook{"cudnnGetConvolutionBackwardFilterWorkspaceSize", size_workspace, Library::tensors},
    Hook{"cudnnConvolutionForward", convolve<forward>, Library::tensors},
    Hook{"cudnnConvolutionBiasActivationForward", convolve<forward, 16>, Library::tensors},
    Hook{"cudnnConvolutionBackwardData", convolve<backward_data>, Library::tensors},
    Hook{"cudnnConvolutionBackwardFilter", convolve<backward_filter>, Library::tensors},
    Hook{"cudnnBackendExecute",
         [](Call& call) { return pass_through(call, Fix::tensor_cores, Outcome::other_interface); },
         Library::tensors}};

}  // namespace

const Hook* hook_for(std::string_view symbol) {
  return symbol.starts_with("cudnn") && is_on(Fix::tensor_cores) ? find_hook(hooks, symbol)
                                                                 : nullptr;
}

}  // namespace gpugap::fix::cudnn_math
