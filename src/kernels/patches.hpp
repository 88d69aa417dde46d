#pragma once

#include "kernels/tensors.hpp"

// A convolution as a GEMM. Each output point gets a patch: the inputs under the filter,
// in the filter's own order, then a 1 that multiplies the bias, then zeros up to a multiple of 8.
namespace gpugap::kernels {

inline constexpr Index patch_step = 8;

struct Extent {
  std::int32_t d = 0, h = 0, w = 0;
};

/// One entry of a patch: its channel, and its offset from the patch's corner.
struct alignas(16) Tap {
  static constexpr std::int32_t zero = -1, one = -2;
  std::int32_t channel = zero;
  Extent shift;
};

struct PatchGrid {
  Extent image, output, stride;
  const Tap* taps;
  Index length;  ///< Of a patch.
};

/// Over (item, point * length / 8 + piece): eight entries at a time, so that stores are wide.
struct GatherPatches {
  std::byte* patches;
  Tensor input;
  PatchGrid grid;
  Index first_channel;
  std::uint64_t one_bits;

  GPUGAP_ANYWHERE void operator()(Index item, Index i) const {
    switch (bytes_of(input.array.precision)) {
      case 2: return gather<std::uint16_t>(item, i);
      case 4: return gather<std::uint32_t>(item, i);
      default: return gather<std::uint64_t>(item, i);
    }
  }

  template <class Bits>
  GPUGAP_ANYWHERE void gather(Index item, Index i) const {
    struct alignas(16) Piece {
      Bits values[patch_step];  // NOLINT(*-avoid-c-arrays): std::array is not for devices.
    };
    const Index pieces = grid.length / patch_step;
    const auto point = static_cast<std::int32_t>(i / pieces);
    const Tap* taps = grid.taps + (i - point * pieces) * patch_step;
    const std::int32_t line = point / grid.output.w;
    const Extent corner{line / grid.output.h * grid.stride.d, line % grid.output.h * grid.stride.h,
                        point % grid.output.w * grid.stride.w};
    const Bits* values =
        reinterpret_cast<const Bits*>(input.array.data) + input.at(item, first_channel, 0);
    Piece piece{};
    for (Index j = 0; j < patch_step; ++j) {
      const Tap tap = taps[j];
      const Extent at{corner.d + tap.shift.d, corner.h + tap.shift.h, corner.w + tap.shift.w};
      const bool inside = at.d >= 0 && at.d < grid.image.d && at.h >= 0 && at.h < grid.image.h &&
                          at.w >= 0 && at.w < grid.image.w;
      if (tap.channel == Tap::one) piece.values[j] = static_cast<Bits>(one_bits);
      if (tap.channel >= 0 && inside)
        piece.values[j] =
            values[input.at(0, tap.channel, (at.d * grid.image.h + at.h) * grid.image.w + at.w)];
    }
    reinterpret_cast<Piece*>(
        patches)[item * grid.output.d * grid.output.h * grid.output.w * pieces + i] = piece;
  }
};

/// The transpose of GatherPatches, over (item, channel * points + point) of one group's input.
struct ScatterPatches {
  Tensor input;
  Array patches;
  PatchGrid grid;
  Index first_channel;
  Tensor filter;  ///< For the order of the taps.

  GPUGAP_ANYWHERE void operator()(Index item, Index i) const {
    const Index channel = i / input.points;
    const Index point = i % input.points;
    const auto source = [](Index position, Index stride, Index length) {
      return position >= 0 && position % stride == 0 && position / stride < length
                 ? position / stride
                 : -1;
    };
    double sum = 0;
    for (Index r = 0; r < filter.points; ++r) {
      const Index entry = filter.at(0, channel, r);
      const Extent shift = grid.taps[entry].shift;
      const Index d =
          source(point / grid.image.w / grid.image.h - shift.d, grid.stride.d, grid.output.d);
      const Index h =
          source(point / grid.image.w % grid.image.h - shift.h, grid.stride.h, grid.output.h);
      const Index w = source(point % grid.image.w - shift.w, grid.stride.w, grid.output.w);
      if (d < 0 || h < 0 || w < 0) continue;
      sum += patches.get((((item * grid.output.d + d) * grid.output.h + h) * grid.output.w + w) *
                             grid.length +
                         entry);
    }
    input.array.set(input.at(item, first_channel + channel, point), sum);
  }
};

/// Over (output channel, entry): the filter, laid out to multiply patches. `bias` may have no data.
struct FilterMatrix {
  Array matrix, filter, bias;
  Index filter_length, patch_length;

  GPUGAP_ANYWHERE void operator()(Index channel, Index entry) const {
    double value = entry < filter_length ? filter.get(channel * filter_length + entry) : 0;
    if (entry == filter_length && bias.data != nullptr) value = bias.get(channel);
    matrix.set(channel * patch_length + entry, value);
  }
};

}  // namespace gpugap::kernels
