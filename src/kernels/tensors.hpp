#pragma once

#include "kernels/precision.hpp"

namespace gpugap {

/// A dense tensor as items of channels by points. A matrix is columns by rows, channels first.
struct Tensor {
  Array array;
  Index items = 0, channels = 0, points = 0;
  bool channels_last = false;

  GPUGAP_ANYWHERE Index item_size() const { return channels * points; }
  GPUGAP_ANYWHERE Index size() const { return items * item_size(); }
  GPUGAP_ANYWHERE Index channel_stride() const { return channels_last ? 1 : points; }
  GPUGAP_ANYWHERE Index point_stride() const { return channels_last ? channels : 1; }
  GPUGAP_ANYWHERE Index at(Index item, Index channel, Index point) const {
    return item * item_size() + channel * channel_stride() + point * point_stride();
  }
  GPUGAP_ANYWHERE bool holds(Index item, Index channel, Index point) const {
    return item < items && channel < channels && point < points;
  }
  /// Of the element at `offset` in an item.
  GPUGAP_ANYWHERE Index channel_at(Index offset) const {
    return channels_last ? offset % channels : offset / points;
  }
  GPUGAP_ANYWHERE Index point_at(Index offset) const {
    return channels_last ? offset / channels : offset % points;
  }
  std::size_t bytes() const { return size() * bytes_of(array.precision); }
};

// These run over (item, offset in the item).
namespace kernels {

/// Values follow from the position in the whole batch, whatever the layout and the rank count.
struct FillTensor {
  Tensor tensor;
  Index first;  ///< The position of this part's first element.
  std::uint64_t seed;

  GPUGAP_ANYWHERE void operator()(Index item, Index offset) const {
    const Index position = first +
                           (item * tensor.channels + tensor.channel_at(offset)) * tensor.points +
                           tensor.point_at(offset);
    tensor.array.set(item * tensor.item_size() + offset, seeded_value(seed, position));
  }
};

/// Over (pair of items, offset). Two loads in flight make it about as fast as a framework's.
struct AddBias {
  Tensor tensor;
  Array bias;

  GPUGAP_ANYWHERE void operator()(Index pair, Index offset) const {
    const Index first = 2 * pair * tensor.item_size() + offset;
    const Index second = 2 * pair + 1 < tensor.items ? first + tensor.item_size() : first;
    const Index channel = tensor.channel_at(offset);
    const Array& y = tensor.array;
    // In fp32 unless the tensor is fp64, since many GPUs are slow at that.
    if (y.precision == Precision::fp64) {
      const double later = y.get(second) + bias.get(channel);
      y.set(first, y.get(first) + bias.get(channel));
      y.set(second, later);
    } else {
      const float shift = bias.get_narrow(channel);
      const float earlier = y.get_narrow(first);
      const float later = y.get_narrow(second);
      y.set_narrow(first, earlier + shift);
      y.set_narrow(second, later + shift);
    }
  }
};

/// to[i] = the sum over the parts of from[part][i], in any two precisions. Over (0, i).
struct SumParts {
  Array to, from;
  Index size, parts;

  GPUGAP_ANYWHERE void operator()(Index /*row*/, Index i) const {
    double sum = 0;
    for (Index part = 0; part < parts; ++part) sum += from.get(part * size + i);
    to.set(i, sum);
  }
};

}  // namespace kernels
}  // namespace gpugap
