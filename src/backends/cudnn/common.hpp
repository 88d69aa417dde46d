#pragma once

#include <cudnn.h>

#include <array>
#include <map>

#include "backends/convolution.hpp"
#include "backends/cuda/runtime.hpp"

// A module of its own, so that a node without cuDNN still runs everything else.
namespace gpugap::cudnn {

inline void check(cudnnStatus_t status, const char* call, CallSite site = CallSite()) {
  if (status != CUDNN_STATUS_SUCCESS)
    cuda::fail(call, std::string("cuDNN refuses it: ") + cudnnGetErrorString(status), site);
}

/// One for each stream, already set to it.
cudnnHandle_t handle_for(cudaStream_t stream);

cudnnDataType_t storage_type(const ConvShape& shape);
cudnnDataType_t compute_type(const ConvShape& shape);

/// Lengths in the order NCHW, whatever the layout, and the strides that the layout gives them.
struct Dimensions {
  Dimensions(Index items, Index channels, const std::vector<Index>& points, bool channels_last);
  std::vector<Index> lengths, strides;
};

struct Operands {
  explicit Operands(const ConvShape& shape);
  Dimensions x, w, y, bias;
};

/// fp32 is meant exactly; tf32 is the precision that lets tensor cores round it.
inline bool may_use_tensor_cores(const ConvShape& shape) {
  return shape.tensor_cores && shape.precision != Precision::fp32;
}

/// Picks among a library's candidates, and keeps a work space for each stream.
class Plan : public ConvPlan {
 public:
  Plan(ConvShape shape, const cudaStream_t& stream) : shape_(std::move(shape)), stream_(stream) {}

  void prepare(const ConvArrays& arrays) final;
  void execute(const ConvArrays& arrays) final;
  Method method() const final { return method_; }

 protected:
  virtual std::size_t candidate_count() const = 0;
  /// Absent if the library does not support that candidate.
  virtual std::optional<Method> build(std::size_t candidate) = 0;
  virtual cudnnStatus_t run(std::size_t candidate, const ConvArrays& arrays, void* workspace,
                            std::size_t bytes) = 0;

  const ConvShape& shape() const { return shape_; }
  cudnnHandle_t handle() const { return handle_for(stream_); }

 private:
  ConvShape shape_;
  const cudaStream_t& stream_;  ///< The back end's current one.
  std::optional<std::size_t> chosen_;
  Method method_;
  std::map<cudaStream_t, cuda::Workspace> workspaces_;
};

std::unique_ptr<ConvPlan> make_legacy_plan(const ConvShape& shape, const cudaStream_t& stream);
std::unique_ptr<ConvPlan> make_graph_plan(const ConvShape& shape, const cudaStream_t& stream);

}  // namespace gpugap::cudnn
