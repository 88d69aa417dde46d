#include <map>

#include "exchange/exchanger.hpp"
#include "workloads/common/dense_record.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/conv/im2col.hpp"
#include "workloads/conv/reference.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

using conv::Geometry;
using Tensors = std::array<Tensor, 3>;  // x, w and y, as conv::Input numbers them.

ConvPass pass_of(const Parameters& run) {
  if (run.is("pass", "forward")) return ConvPass::forward;
  return run.is("pass", "backward_data") ? ConvPass::backward_data : ConvPass::backward_filter;
}

class ConvWorkload final : public Workload {
 public:
  explicit ConvWorkload(const Context& context)
      : context_(context),
        run_(context.parameters),
        layer_(run_),
        pass_(pass_of(run_)),
        written_(std::array{conv::y_input, conv::x_input, conv::w_input}.at(
            static_cast<std::size_t>(pass_))),
        own_(share_of(run_.integer("batch"), context.ranks.size(), context.ranks.rank())),
        im2col_(run_.is("algorithm", "im2col")),
        precision_(precision_for(context, !im2col_)),
        has_bias_(run_.flag("bias") && pass_ == ConvPass::forward),
        fuses_bias_(has_bias_ && (run_.flag("fuse_bias") || im2col_ || !device().is_gpu())),
        replans_(run_.is("plan", "every_call")),
        streams_(device().is_gpu() ? run_.integer("streams") : 1),
        parts_(std::min(std::max(streams_, run_.integer("split")), own_.count)),
        operands_(context),
        exchanger_(context.parameters, context.profile, Role::step),
        convolution_(context.profile.declare({"convolution", Kind::conv})),
        bias_pass_(context.profile.declare({"bias"})),
        layout_(context.profile.declare({"layout"})),
        padding_(context.profile.declare({"padding"})),
        plan_(context.profile.declare({"plan", Kind::plan})),
        allreduce_(context.profile.declare({"allreduce_copies", Kind::exchange})),
        stored_(tensors(run_.text("layout"), 1)),
        used_(tensors(run_.text(run_.is("compute_layout", "same") ? "layout" : "compute_layout"),
                      run_.integer("pad"))) {
    for (const conv::Input i : {conv::x_input, conv::w_input, conv::y_input}) {
      i == written_ ? operands_.set_output(stored_.at(i))
                    : operands_.add_input(stored_.at(i), i == conv::w_input ? 0 : own_.first, i);
      if (is_converted(i)) operands_.add_scratch(used_.at(i));
    }
    bias_ = {{nullptr, precision_}, 1, used_[conv::y_input].channels, 1};
    if (has_bias_) operands_.add_input(bias_, 0, conv::bias_input);
    if (pass_ == ConvPass::backward_filter) {
      // Each part's start is aligned as an allocation is.
      partial_filters_ = {{nullptr, precision_},
                          parts_ == 1 ? 0 : parts_,
                          1,
                          round_up(used_[conv::w_input].size(), 128)};
      operands_.add_scratch(partial_filters_);
      wide_filter_ = {{nullptr, Precision::fp64},
                      context.ranks.size() > 1 ? 1 : 0,
                      1,
                      stored_[conv::w_input].size()};
      operands_.add_scratch(wide_filter_);
      host_filter_.resize(wide_filter_.size());
    }
  }

  void pass() override {
    operands_.begin_pass();
    if (replans_ || plans_.empty()) make_plans();
    for (const conv::Input i : {conv::x_input, conv::w_input, conv::y_input}) {
      if (i != written_ && is_converted(i)) convert(used_.at(i), stored_.at(i));
    }
    convolve();
    if (is_converted(written_)) convert(stored_.at(written_), used_.at(written_));
    if (has_bias_ && !fuses_bias_) {
      const auto timed = profile().scope(bias_pass_, device().clock());
      const Tensor& y = stored_[conv::y_input];
      device().launch(divide_up(y.items, 2), y.item_size(), kernels::AddBias{y, bias_.array});
    }
    if (!host_filter_.empty()) sum_filter_over_ranks();
    operands_.end_pass();
  }

  Check check() override {
    operands_.poison_output();
    pass();
    const Method method = plans_.empty() ? Method{} : plans_.rbegin()->second->method();
    const double products = static_cast<double>(run_.integer("batch") * layer_.channels_out *
                                                Geometry::volume(layer_.output)) *
                            static_cast<double>(layer_.filter_length());
    const Tensor& output = stored_.at(written_);
    const double outputs = static_cast<double>(
        written_ == conv::w_input ? output.size() : run_.integer("batch") * output.item_size());
    const double terms = std::ceil(products / outputs) + 1;

    Check check =
        check_samples(context_, differences(terms), terms, tolerance_of(precision_, terms, method));
    check.details.add(precision_note(context_, precision_));
    record_method(method, device().kernels_of([&] { convolve(); }), check.details);
    const auto bytes = [&](std::size_t i) {
      return context_.ranks.sum(static_cast<double>(stored_.at(i).bytes()));
    };
    const double written = bytes(written_);
    record_limits(context_, {2 * products, bytes(0) + bytes(1) + bytes(2) - written, written},
                  precision_, check.details);
    return check;
  }

  Parameters choices() const override { return {{"precision", name_of(precision_)}}; }

 private:
  Backend& device() const { return context_.device; }
  Profile& profile() const { return context_.profile; }

  Tensors tensors(const std::string& layout, Index multiple) const {
    const Index in = round_up(layer_.channels_in, multiple);
    const Index out = round_up(layer_.channels_out, multiple);
    const auto tensor = [&](Index items, Index channels, const Geometry::Axes& points) {
      return Tensor{
          {nullptr, precision_}, items, channels, Geometry::volume(points), layout == "nhwc"};
    };
    return {tensor(own_.count, in, layer_.image), tensor(out, in / layer_.groups, layer_.filter),
            tensor(own_.count, out, layer_.output)};
  }

  bool is_converted(std::size_t i) const {
    return used_.at(i).size() != stored_.at(i).size() ||
           used_.at(i).channels_last != stored_.at(i).channels_last;
  }
  const Tensor& in_use(std::size_t i) const { return (is_converted(i) ? used_ : stored_).at(i); }

  void convert(const Tensor& to, const Tensor& from) {
    const auto timed = profile().scope(to.channels_last == from.channels_last ? padding_ : layout_,
                                       device().clock());
    device().copy_tensor(to, from);
  }

  ConvShape shape_for(Index batch) const {
    return {.batch = batch,
            .channels_in = used_[conv::x_input].channels,
            .channels_out = used_[conv::y_input].channels,
            .groups = layer_.groups,
            .image = layer_.stated(layer_.image),
            .filter = layer_.stated(layer_.filter),
            .output = layer_.stated(layer_.output),
            .stride = layer_.stated(layer_.stride),
            .padding = layer_.stated(layer_.padding),
            .dilation = layer_.stated(layer_.dilation),
            .pass = pass_,
            .precision = precision_,
            .channels_last = used_[conv::x_input].channels_last,
            .bias = fuses_bias_,
            .is_part = parts_ > 1,
            .tensor_cores = run_.flag("tensor_cores"),
            .legacy = run_.is("api", "legacy"),
            .algorithm = run_.text("algorithm")};
  }

  void make_plans() {
    device().synchronize();
    const auto timed = profile().scope(plan_);
    plans_.clear();
    for (Index part = 0; part < parts_; ++part) {
      const Index batch = share_of(own_.count, parts_, part).count;
      auto& plan = plans_[batch];
      if (!plan && !im2col_) plan = device().plan_convolution(shape_for(batch));
      if (!plan) plan = conv::make_im2col_plan(context_, layer_, shape_for(batch));
      plan->prepare(arrays_of(part));
    }
  }

  ConvArrays arrays_of(Index part) const {
    const Index first = share_of(own_.count, parts_, part).first;
    const auto start = [&](std::size_t i) {
      return in_use(i).array.from(first * in_use(i).item_size()).data;
    };
    std::byte* w = partial_filters_.items > 0
                       ? partial_filters_.array.from(part * partial_filters_.points).data
                       : in_use(conv::w_input).array.data;
    return {start(conv::x_input), w, start(conv::y_input), bias_.array.data};
  }

  void convolve() {
    const auto plan_of = [&](Index part) -> ConvPlan& {
      return *plans_.at(share_of(own_.count, parts_, part).count);
    };
    if (parts_ > 0 && plan_of(0).converts()) {
      for (Index part = 0; part < parts_; ++part) {
        const auto timed_as = [&](RoutineId routine, void (ConvPlan::*step)(const ConvArrays&)) {
          const auto timed = profile().scope(routine, device().clock());
          (plan_of(part).*step)(arrays_of(part));
        };
        timed_as(layout_, &ConvPlan::convert_inputs);
        timed_as(convolution_, &ConvPlan::execute);
        timed_as(layout_, &ConvPlan::convert_output);
      }
    } else {
      const auto timed = profile().scope(convolution_, device().clock(), parts_);
      device().over_streams(streams_, parts_,
                            [&](Index part) { plan_of(part).execute(arrays_of(part)); });
    }
    if (pass_ == ConvPass::backward_filter && parts_ != 1) {
      const auto timed = profile().scope(convolution_, device().clock(), 0);
      const Tensor& w = in_use(conv::w_input);
      device().launch(
          1, w.size(),
          kernels::SumParts{w.array, partial_filters_.array, partial_filters_.points, parts_});
    }
  }

  /// MPI cannot sum half precision, so every precision travels as fp64.
  void sum_filter_over_ranks() {
    const Tensor& w = stored_[conv::w_input];
    {
      const auto timed = profile().scope(allreduce_, device().clock());
      device().launch(1, w.size(), kernels::SumParts{wide_filter_.array, w.array, w.size(), 1});
      device().download(host_filter_.data(), wide_filter_.array.data, wide_filter_.bytes());
    }
    exchanger_.sum(context_.ranks, host_filter_);
    const auto timed = profile().scope(allreduce_, device().clock());
    device().upload(wide_filter_.array.data, host_filter_.data(), wide_filter_.bytes());
    device().launch(1, w.size(), kernels::SumParts{w.array, wide_filter_.array, w.size(), 1});
  }

  std::vector<double> differences(double terms) const {
    const conv::Reference reference(run_, precision_);
    const Tensor& output = stored_.at(written_);
    const std::vector<Index> positions = sample_positions(output.size(), terms);
    std::vector<double> values;
    for (const Index at : positions) {
      const Index item = at / output.item_size();
      const Index channel = output.channel_at(at % output.item_size());
      const Index point = output.point_at(at % output.item_size());
      if (pass_ == ConvPass::forward)
        values.push_back(reference.forward(own_.first + item, channel, point, has_bias_));
      if (pass_ == ConvPass::backward_data)
        values.push_back(reference.backward_data(own_.first + item, channel, point));
      if (pass_ == ConvPass::backward_filter)
        values.push_back(reference.backward_filter(own_, item, channel, point));
    }
    if (pass_ == ConvPass::backward_filter) context_.ranks.sum(values);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] -= operands_.output_at(positions[i]);
    return values;
  }

  Context context_;
  const Parameters& run_;
  Geometry layer_;
  ConvPass pass_;
  conv::Input written_;
  Range own_;
  bool im2col_;
  Precision precision_;
  bool has_bias_, fuses_bias_, replans_;
  Index streams_, parts_;
  Operands operands_;
  Exchanger exchanger_;
  RoutineId convolution_, bias_pass_, layout_, padding_, plan_, allreduce_;
  Tensors stored_;  ///< As the program keeps them.
  Tensors used_;    ///< As the library gets them.
  Tensor bias_, partial_filters_, wide_filter_;
  std::vector<double> host_filter_;
  std::map<Index, std::unique_ptr<ConvPlan>> plans_;  ///< By the size of a part.
};

}  // namespace

std::unique_ptr<Workload> make_conv(const Context& context) {
  return std::make_unique<ConvWorkload>(context);
}

}  // namespace gpugap
