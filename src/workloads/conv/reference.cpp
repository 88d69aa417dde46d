#include "workloads/conv/reference.hpp"

#include "workloads/common/operands.hpp"

namespace gpugap::conv {
namespace {

using Axes = Geometry::Axes;

Axes unflatten(Index i, const Axes& lengths) {
  return {i / lengths[2] / lengths[1], i / lengths[2] % lengths[1], i % lengths[2]};
}

Index flatten(const Axes& at, const Axes& lengths) {
  for (std::size_t i = 0; i < 3; ++i) {
    if (at.at(i) < 0 || at.at(i) >= lengths.at(i)) return -1;
  }
  return (at[0] * lengths[1] + at[1]) * lengths[2] + at[2];
}

}  // namespace

Reference::Reference(const Parameters& parameters, Precision precision)
    : layer_(parameters), precision_(precision), first_seed_(stream_of(parameters, 0)) {}

double Reference::x(Index item, Index channel, Index point) const {
  if (point < 0) return 0;
  return stored_value(
      first_seed_ + x_input,
      (item * layer_.channels_in + channel) * Geometry::volume(layer_.image) + point, precision_);
}

double Reference::w(Index channel_out, Index channel, Index tap) const {
  return stored_value(
      first_seed_ + w_input,
      (channel_out * layer_.group_in() + channel) * Geometry::volume(layer_.filter) + tap,
      precision_);
}

double Reference::y(Index item, Index channel, Index point) const {
  return stored_value(
      first_seed_ + y_input,
      (item * layer_.channels_out + channel) * Geometry::volume(layer_.output) + point, precision_);
}

Index Reference::source(Index point, Index tap) const {
  Axes at = unflatten(point, layer_.output);
  const Axes shift = unflatten(tap, layer_.filter);
  for (std::size_t i = 0; i < 3; ++i)
    at.at(i) =
        at.at(i) * layer_.stride.at(i) - layer_.padding.at(i) + shift.at(i) * layer_.dilation.at(i);
  return flatten(at, layer_.image);
}

double Reference::forward(Index item, Index channel, Index point, bool bias) const {
  const Index first = channel / layer_.group_out() * layer_.group_in();
  double sum = bias ? stored_value(first_seed_ + bias_input, channel, precision_) : 0;
  for (Index tap = 0; tap < Geometry::volume(layer_.filter); ++tap) {
    const Index from = source(point, tap);
    for (Index c = 0; c < layer_.group_in(); ++c)
      sum += x(item, first + c, from) * w(channel, c, tap);
  }
  return sum;
}

double Reference::backward_data(Index item, Index channel, Index point) const {
  const Index first = channel / layer_.group_in() * layer_.group_out();
  double sum = 0;
  for (Index tap = 0; tap < Geometry::volume(layer_.filter); ++tap) {
    Axes at = unflatten(point, layer_.image);
    const Axes shift = unflatten(tap, layer_.filter);
    for (std::size_t i = 0; i < 3; ++i)
      at.at(i) = (at.at(i) + layer_.padding.at(i) - shift.at(i) * layer_.dilation.at(i)) /
                 layer_.stride.at(i);
    const Index output = flatten(at, layer_.output);
    if (output < 0 || source(output, tap) != point) continue;
    for (Index k = first; k < first + layer_.group_out(); ++k)
      sum += y(item, k, output) * w(k, channel % layer_.group_in(), tap);
  }
  return sum;
}

double Reference::backward_filter(Range items, Index channel_out, Index channel, Index tap) const {
  const Index input = channel_out / layer_.group_out() * layer_.group_in() + channel;
  const Index points = Geometry::volume(layer_.output);
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (Index point = 0; point < points; ++point) {
    const Index from = source(point, tap);
    for (Index item = items.first; item < items.end(); ++item)
      sum += x(item, input, from) * y(item, channel_out, point);
  }
  return sum;
}

}  // namespace gpugap::conv
