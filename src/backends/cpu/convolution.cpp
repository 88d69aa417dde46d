#include <fmt/format.h>

#include <array>
#include <dnnl.hpp>
#include <unordered_map>

#include "backends/cpu/backend.hpp"
#include "support/error.hpp"

namespace gpugap {
namespace {

using dnnl::memory;
using Tag = memory::format_tag;

/// oneDNN 3 dropped the separate operation descriptors of oneDNN 2.
template <class Primitive, class... Arguments>
typename Primitive::primitive_desc describe_forward(const dnnl::engine& engine,
                                                    const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine, arguments...};
#else
  return {typename Primitive::desc(arguments...), engine};
#endif
}

template <class Primitive, class... Arguments>
typename Primitive::primitive_desc describe_backward(
    const dnnl::engine& engine, const dnnl::convolution_forward::primitive_desc& forward,
    const Arguments&... arguments) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine, arguments..., forward};
#else
  return {typename Primitive::desc(arguments...), engine, forward};
#endif
}

memory::dims joined(memory::dims first, const std::vector<Index>& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

class OneDnnPlan final : public ConvPlan {
 public:
  explicit OneDnnPlan(const ConvShape& shape) {
    const auto type =
        shape.precision == Precision::bf16 ? memory::data_type::bf16 : memory::data_type::f32;
    const bool flat = shape.image.size() == 2;
    const Tag data =
        shape.channels_last ? (flat ? Tag::nhwc : Tag::ndhwc) : (flat ? Tag::nchw : Tag::ncdhw);
    memory::desc w(joined({shape.channels_out, shape.channels_in / shape.groups}, shape.filter),
                   type, data);
    const auto grouped =
        joined({shape.groups, shape.channels_out / shape.groups, shape.channels_in / shape.groups},
               shape.filter);
    const auto w_dims =
        shape.groups > 1 ? grouped : joined({shape.channels_out, shape.channels_in}, shape.filter);
    const auto x_dims = joined({shape.batch, shape.channels_in}, shape.image);
    const auto y_dims = joined({shape.batch, shape.channels_out}, shape.output);
    const memory::desc x(x_dims, type, data), y(y_dims, type, data);
    if (shape.groups > 1) w = w.reshape(grouped);

    // Its fast kernels take channels-last as it is, and want blocks in place of channels-first.
    const memory::desc any_x = shape.channels_last ? x : memory::desc(x_dims, type, Tag::any);
    const memory::desc any_y = shape.channels_last ? y : memory::desc(y_dims, type, Tag::any);
    const memory::desc any_w(w_dims, type, Tag::any);
    const memory::desc bias =
        shape.bias ? memory::desc({shape.channels_out}, type, Tag::x) : memory::desc();
    const memory::dims stride = joined({}, shape.stride), padding = joined({}, shape.padding);
    memory::dims gaps = joined({}, shape.dilation);
    for (auto& gap : gaps) --gap;

    constexpr auto algorithm = dnnl::algorithm::convolution_direct;
    const auto forward = describe_forward<dnnl::convolution_forward>(
        engine_, dnnl::prop_kind::forward_training, algorithm, any_x, any_w, bias, any_y, stride,
        gaps, padding, padding);
    if (shape.pass == ConvPass::forward) {
      adopt(forward, {DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST}, {x, w, y}, 2);
      if (shape.bias) arguments_[DNNL_ARG_BIAS] = memory(bias, engine_, DNNL_MEMORY_NONE);
    } else if (shape.pass == ConvPass::backward_data) {
      adopt(describe_backward<dnnl::convolution_backward_data>(
                engine_, forward, algorithm, any_x, any_w, any_y, stride, gaps, padding, padding),
            {DNNL_ARG_DIFF_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DIFF_DST}, {x, w, y}, 0);
    } else {
      adopt(describe_backward<dnnl::convolution_backward_weights>(
                engine_, forward, algorithm, any_x, any_w, any_y, stride, gaps, padding, padding),
            {DNNL_ARG_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DIFF_DST}, {x, w, y}, 1);
    }
  }

  bool converts() const override { return true; }

  void convert_inputs(const ConvArrays& arrays) override {
    const std::array pointers{arrays.x, arrays.w, arrays.y};
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      operands_[i].users.set_data_handle(pointers.at(i));
      if (i != written_ && operands_[i].reorder)
        operands_[i].reorder.execute(stream_, operands_[i].users, operands_[i].own);
    }
  }

  void execute(const ConvArrays& arrays) override {
    if (arguments_.contains(DNNL_ARG_BIAS)) arguments_[DNNL_ARG_BIAS].set_data_handle(arrays.bias);
    primitive_.execute(stream_, arguments_);
    stream_.wait();
  }

  void convert_output(const ConvArrays& /*arrays*/) override {
    Operand& output = operands_[written_];
    if (output.reorder) output.reorder.execute(stream_, output.own, output.users);
    stream_.wait();
  }

  Method method() const override { return {.name = "oneDNN " + implementation_}; }
  bool is_reference_code() const { return implementation_.starts_with("ref"); }

 private:
  struct Operand {
    memory users, own;
    dnnl::reorder reorder;
  };

  void adopt(const dnnl::primitive_desc& chosen, std::array<int, 3> roles,
             const std::array<memory::desc, 3>& users, std::size_t written) {
    primitive_ = dnnl::primitive(chosen);
    implementation_ = chosen.impl_info_str();
    written_ = written;
    for (std::size_t i = 0; i < roles.size(); ++i) {
      const memory::desc wanted = chosen.query_md(dnnl::query::exec_arg_md, roles.at(i));
      Operand operand{.users = memory(users.at(i), engine_, DNNL_MEMORY_NONE)};
      operand.own = operand.users;
      if (wanted != users.at(i)) {
        operand.own = memory(wanted, engine_);
        operand.reorder = i == written ? dnnl::reorder(operand.own, operand.users)
                                       : dnnl::reorder(operand.users, operand.own);
      }
      arguments_[roles.at(i)] = operand.own;
      operands_.push_back(operand);
    }
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::primitive primitive_;
  std::string implementation_;
  std::vector<Operand> operands_;
  std::size_t written_ = 0;
  std::unordered_map<int, memory> arguments_;
};

}  // namespace

bool CpuBackend::convolves_in_bf16() {
  const auto wanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

std::unique_ptr<ConvPlan> CpuBackend::plan_convolution(const ConvShape& shape) {
  if (shape.precision == Precision::fp64) return nullptr;
  try {
    auto plan = std::make_unique<OneDnnPlan>(shape);
    // Its reference loops are far slower than a GEMM.
    if (plan->is_reference_code() && shape.precision != Precision::bf16) return nullptr;
    static const std::string version = fmt::format("{}.{}.{}", dnnl::version()->major,
                                                   dnnl::version()->minor, dnnl::version()->patch);
    static const Library onednn{"onednn", version, "oneDNN " + version};
    note_use(onednn);
    return plan;
  } catch (const dnnl::error& error) {
    if (error.status == dnnl_unimplemented && shape.precision != Precision::bf16) return nullptr;
    throw VendorError("oneDNN's convolution", error.what());
  }
}

}  // namespace gpugap
