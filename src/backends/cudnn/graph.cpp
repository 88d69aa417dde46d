#include <algorithm>
#include <numeric>

#include "backends/cudnn/common.hpp"

// The graph API, through its C interface, which every cuDNN 9 has.
namespace gpugap::cudnn {
namespace {

class Descriptor {
 public:
  explicit Descriptor(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made = nullptr;
    check(cudnnBackendCreateDescriptor(type, &made), "cudnnBackendCreateDescriptor");
    handle_.reset(made, cudnnBackendDestroyDescriptor);
  }

  cudnnBackendDescriptor_t get() const { return handle_.get(); }

  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                  const std::vector<T>& values) {
    check(cudnnBackendSetAttribute(get(), name, type, std::ssize(values), values.data()),
          "cudnnBackendSetAttribute");
    return *this;
  }
  template <class T>
  Descriptor& set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, T value) {
    check(cudnnBackendSetAttribute(get(), name, type, 1, &value), "cudnnBackendSetAttribute");
    return *this;
  }
  Descriptor& set(cudnnBackendAttributeName_t name, const Descriptor& other) {
    return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, other.get());
  }

  bool try_to_finish() const { return cudnnBackendFinalize(get()) == CUDNN_STATUS_SUCCESS; }
  Descriptor finish() const {
    check(cudnnBackendFinalize(get()), "cudnnBackendFinalize");
    return *this;
  }

  /// Reads into `values`, and shortens it to what there is.
  template <class T>
  std::vector<T> read(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                      std::vector<T> values) const {
    std::int64_t count = 0;
    if (cudnnBackendGetAttribute(get(), name, type, std::ssize(values), &count, values.data()) !=
        CUDNN_STATUS_SUCCESS)
      count = 0;
    values.resize(std::min<std::size_t>(count, values.size()));
    return values;
  }
  Index integer(cudnnBackendAttributeName_t name) const {
    const auto values = read(name, CUDNN_TYPE_INT64, std::vector<Index>(1));
    return values.empty() ? 0 : values[0];
  }

 private:
  std::shared_ptr<void> handle_;
};

enum Uid : Index { x_uid = 1, w_uid, y_uid, bias_uid, sum_uid };

struct OperationNames {
  cudnnBackendDescriptorType_t type;
  cudnnBackendAttributeName_t x, w, y, convolution, alpha, beta;
};

OperationNames names_for(ConvPass pass) {
  if (pass == ConvPass::backward_data) {
    return {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA};
  }
  if (pass == ConvPass::backward_filter) {
    return {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
            CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA};
  }
  return {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
          CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA};
}

class GraphPlan final : public Plan {
 public:
  GraphPlan(const ConvShape& s, const cudaStream_t& stream) : Plan(s, stream) {
    const Operands operands(s);
    const Descriptor y = tensor(operands.y, y_uid);
    const Descriptor sum = s.bias ? tensor(operands.y, sum_uid) : y;
    std::vector<cudnnBackendDescriptor_t> operations{convolution(operands, sum).get()};
    if (s.bias) operations.push_back(addition(sum, tensor(operands.bias, bias_uid), y).get());
    const Descriptor graph =
        keep(Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                 .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, operations)
                 .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle()));
    add_candidates(graph, CUDNN_HEUR_MODE_A);
    add_candidates(graph, CUDNN_HEUR_MODE_FALLBACK);
  }

 private:
  Descriptor keep(const Descriptor& descriptor) { return parts_.emplace_back(descriptor.finish()); }

  Descriptor tensor(const Dimensions& dimensions, Uid uid) {
    Index alignment = 32;
    if (shape().is_part && (uid == x_uid || uid == y_uid)) {
      alignment = std::gcd(alignment, dimensions.strides[0] * bytes_of(shape().precision));
    }
    return keep(Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
                    .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE,
                         uid == sum_uid ? compute_type(shape()) : storage_type(shape()))
                    .set(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, dimensions.lengths)
                    .set(CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, dimensions.strides)
                    .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, Index{uid})
                    .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, alignment)
                    .set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, uid == sum_uid));
  }

  Descriptor convolution(const Operands& operands, const Descriptor& y) {
    const ConvShape& s = shape();
    const Descriptor settings =
        keep(Descriptor(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
                 .set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, compute_type(s))
                 .set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE,
                      CUDNN_CROSS_CORRELATION)
                 .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, std::ssize(s.image))
                 .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, s.padding)
                 .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, s.padding)
                 .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, s.dilation)
                 .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, s.stride));
    const OperationNames names = names_for(s.pass);
    Descriptor operation(names.type);
    operation.set(names.x, tensor(operands.x, x_uid))
        .set(names.w, tensor(operands.w, w_uid))
        .set(names.y, y)
        .set(names.convolution, settings);
    if (s.precision == Precision::fp64) {
      operation.set(names.alpha, CUDNN_TYPE_DOUBLE, 1.0).set(names.beta, CUDNN_TYPE_DOUBLE, 0.0);
    } else {
      operation.set(names.alpha, CUDNN_TYPE_FLOAT, 1.0F).set(names.beta, CUDNN_TYPE_FLOAT, 0.0F);
    }
    return keep(operation);
  }

  Descriptor addition(const Descriptor& sum, const Descriptor& bias, const Descriptor& y) {
    const Descriptor add =
        keep(Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
                 .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_ADD)
                 .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, compute_type(shape())));
    return keep(Descriptor(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
                    .set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, add)
                    .set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, sum)
                    .set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, bias)
                    .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, y));
  }

  void add_candidates(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
    constexpr std::size_t most = 48;
    Descriptor heuristic(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    heuristic.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
    if (!heuristic.try_to_finish()) return;
    parts_.push_back(heuristic);
    std::vector<Descriptor> configurations;
    std::vector<cudnnBackendDescriptor_t> handles;
    while (handles.size() < most)
      handles.push_back(configurations.emplace_back(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR).get());
    const auto found = std::ssize(
        heuristic.read(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, handles));
    candidates_.insert(candidates_.end(), configurations.begin(), configurations.begin() + found);
  }

  std::size_t candidate_count() const override { return candidates_.size(); }

  std::optional<Method> build(std::size_t candidate) override {
    const Descriptor engine(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    candidates_[candidate].read(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                                std::vector{engine.get()});
    const auto notes =
        engine.read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE,
                    std::vector<cudnnBackendNumericalNote_t>(CUDNN_NUMERICAL_NOTE_TYPE_COUNT));
    const auto noted = [&](cudnnBackendNumericalNote_t note) {
      return std::ranges::count(notes, note) > 0;
    };
    if (noted(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) ||
        (noted(CUDNN_NUMERICAL_NOTE_TENSOR_CORE) && !may_use_tensor_cores(shape()))) {
      return std::nullopt;
    }
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle())
        .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, candidates_[candidate]);
    if (!plan.try_to_finish()) return std::nullopt;
    plans_.emplace(candidate, plan);
    return Method{
        .name = "engine " + std::to_string(engine.integer(CUDNN_ATTR_ENGINE_GLOBAL_INDEX)),
        .workspace_bytes =
            static_cast<std::size_t>(plan.integer(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)),
        .tensor_cores = noted(CUDNN_NUMERICAL_NOTE_TENSOR_CORE),
        .saves_operations =
            noted(CUDNN_NUMERICAL_NOTE_FFT) || noted(CUDNN_NUMERICAL_NOTE_WINOGRAD)};
  }

  cudnnStatus_t run(std::size_t candidate, const ConvArrays& arrays, void* workspace,
                    std::size_t /*bytes*/) override {
    std::vector<Index> uids{x_uid, w_uid, y_uid, bias_uid};
    std::vector<void*> pointers{arrays.x, arrays.w, arrays.y, arrays.bias};
    uids.resize(shape().bias ? 4 : 3);
    pointers.resize(uids.size());
    const Descriptor pack =
        Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
            .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, uids)
            .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers)
            .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace)
            .finish();
    return cudnnBackendExecute(handle(), plans_.at(candidate).get(), pack.get());
  }

  std::vector<Descriptor> parts_;
  std::vector<Descriptor> candidates_;
  std::map<std::size_t, Descriptor> plans_;
};

}  // namespace

std::unique_ptr<ConvPlan> make_graph_plan(const ConvShape& shape, const cudaStream_t& stream) {
  return std::make_unique<GraphPlan>(shape, stream);
}

}  // namespace gpugap::cudnn
