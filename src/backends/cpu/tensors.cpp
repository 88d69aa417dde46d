#include <array>
#include <numeric>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/parallel.hpp"

namespace gpugap {
namespace {

template <class Bits>
void copy_tiles(const Tensor& to, const Tensor& from) {
  constexpr Index tile = 32;  // Both sides of a transposed tile stay in the cache.
  auto* out = reinterpret_cast<Bits*>(to.array.data);
  const auto* in = reinterpret_cast<const Bits*>(from.array.data);
  const Index tiles = divide_up(to.points, tile);
  cpu::in_shares(to.items * tiles, to.size() > 1 << 14, [&](Range share) {
    for (Index i = share.first; i < share.end(); ++i) {
      const Index item = i / tiles;
      const Index first = i % tiles * tile;
      for (Index channel = 0; channel < to.channels; ++channel) {
        for (Index point = first; point < std::min(first + tile, to.points); ++point) {
          out[to.at(item, channel, point)] =
              from.holds(item, channel, point) ? in[from.at(item, channel, point)] : 0;
        }
      }
    }
  });
}

template <class Real>
double sum_of(const Real* values, Range range) {
  constexpr Index lanes = 32;  // Independent sums, for the vector units.
  constexpr Index block = 64 * lanes;
  double total = 0;
  Index i = range.first;
  for (; i + block <= range.end(); i += block) {
    std::array<Real, lanes> sums{};
    for (Index row = 0; row < block; row += lanes) {
      for (Index lane = 0; lane < lanes; ++lane) sums[lane] += values[i + row + lane];
    }
    total = std::accumulate(sums.begin(), sums.end(), total);
  }
  return std::accumulate(values + i, values + range.end(), total);
}

}  // namespace

void CpuBackend::copy_tensor(const Tensor& to, const Tensor& from) {
  switch (bytes_of(to.array.precision)) {
    case 2: return copy_tiles<std::uint16_t>(to, from);
    case 4: return copy_tiles<std::uint32_t>(to, from);
    default: return copy_tiles<std::uint64_t>(to, from);
  }
}

void CpuBackend::reduce(Array values, Index count, double* result) {
  std::vector<double> parts(omp_get_max_threads());
  cpu::in_shares(count, count > 1 << 15, [&](Range share) {
    parts[omp_get_thread_num()] = values.precision == Precision::fp64
                                      ? sum_of(reinterpret_cast<const double*>(values.data), share)
                                      : sum_of(reinterpret_cast<const float*>(values.data), share);
  });
  *result = std::accumulate(parts.begin(), parts.end(), 0.0);
}

}  // namespace gpugap
