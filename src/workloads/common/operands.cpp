#include "workloads/common/operands.hpp"

#include <algorithm>
#include <array>

#include "results/facts.hpp"

namespace gpugap {
namespace {

constexpr std::array precision_names{"fp64", "fp32", "tf32", "fp16", "bf16"};

}  // namespace

std::string name_of(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Precision precision_for(const Context& context, bool convolution) {
  const auto named = static_cast<Precision>(
      std::ranges::find(precision_names, context.parameters.text("precision")) -
      precision_names.begin());
  return context.device.is_fast_in(named, convolution) ? named : Precision::fp32;
}

RunDetails precision_note(const Context& context, Precision precision) {
  if (context.parameters.is("precision", name_of(precision))) return {};
  return {{facts::precision_asked, context.parameters.text("precision")}};
}

double element_of(Backend& device, Array array, Index i) {
  alignas(double) std::array<std::byte, sizeof(double)> bytes{};
  device.download(bytes.data(), array.from(i).data, bytes_of(array.precision));
  return Array{bytes.data(), array.precision}.get(0);
}

Range own_elements(const Context& context) {
  return share_of(context.parameters.integer("elements"), context.ranks.size(),
                  context.ranks.rank());
}

Operands::Operands(const Context& context)
    : context_(context),
      transfers_(context, Role::step),
      allocate_(context.profile.declare({"allocate", Kind::alloc})),
      through_host_(context.device.is_gpu() && context.parameters.is("data", "host")),
      reallocates_(context.parameters.is("allocate", "every_call")) {}

void Operands::add_input(Tensor& tensor, Index first_item, int input, Index first_element) {
  Backend& device = context_.device;
  const Input& added = inputs_.emplace_back(
      Input{device.allocate(tensor.bytes()),
            through_host_ ? context_.host.allocate(tensor.bytes()) : no_buffer(), tensor.bytes()});
  tensor.array.data = added.on_device.get();
  device.launch(tensor.items, tensor.item_size(),
                kernels::FillTensor{tensor, first_item * tensor.item_size() + first_element,
                                    stream_of(context_.parameters, input)});
  if (through_host_) device.download(added.on_host.get(), added.on_device.get(), added.bytes);
}

void Operands::set_output(Tensor& tensor) {
  output_ = &tensor;
  output_memory_ = context_.device.allocate(tensor.bytes());
  tensor.array.data = output_memory_.get();
  if (through_host_) host_output_ = context_.host.allocate(tensor.bytes());
}

void Operands::add_scratch(Tensor& tensor) {
  tensor.array.data = scratch_.emplace_back(context_.device.allocate(tensor.bytes())).get();
  context_.device.fill(tensor.array.data, 0, tensor.bytes());
}

void Operands::begin_pass() {
  if (reallocates_) {
    context_.device.synchronize();
    const auto timed = context_.profile.scope(allocate_);
    output_memory_.reset();
    output_memory_ = context_.device.allocate(output_->bytes());
    output_->array.data = output_memory_.get();
  }
  if (poisons_) context_.device.fill(output_->array.data, 0xff, output_->bytes());
  if (!through_host_) return;
  for (const Input& input : inputs_)
    transfers_.upload(input.on_device.get(), input.on_host.get(), input.bytes);
}

void Operands::end_pass() {
  if (through_host_) transfers_.download(host_output_.get(), output_->array.data, output_->bytes());
}

double Operands::output_at(Index i) const {
  const Precision precision = output_->array.precision;
  if (through_host_) return Array{host_output_.get(), precision}.get(i);
  return element_of(context_.device, output_->array, i);
}

}  // namespace gpugap
