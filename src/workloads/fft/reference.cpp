#include "workloads/fft/reference.hpp"

#include <algorithm>
#include <limits>

namespace gpugap::fft {
namespace {

constexpr Index chunk = 1024;  // Long rows are taken in chunks, each with an exact first phase.

/// exp(-2 pi i j k / n), reduced exactly. Lengths are under 2^31, so the product fits.
Complex twiddle(Index j, Index k, Index n) {
  return phase(-2 * pi * static_cast<double>(j * k % n) / static_cast<double>(n));
}

}  // namespace

Reference::Reference(const Parameters& parameters, Layout layout)
    : layout_(std::move(layout)),
      batch_(parameters.integer("batch")),
      seed_(parameters.integer("seed")),
      real_(parameters.is("transform", "r2c")),
      wide_(parameters.is("precision", "fp64")) {}

Complex Reference::signal_at(const Point& point) const {
  const auto [nx, ny, nz] = layout_.grid;
  const Index index = ((point[0] * nx + point[1]) * ny + point[2]) * nz + point[3];
  return {seeded_value(seed_, 2 * index), real_ ? 0 : seeded_value(seed_, 2 * index + 1)};
}

Index Reference::rows() const { return layout_.signal.size() / layout_.grid[2]; }

Point Reference::row_start(Index row) const {
  const auto& [batch, x, y, z] = layout_.signal.ranges;
  return {batch.first + row / y.count / x.count, x.first + row / y.count % x.count,
          y.first + row % y.count, 0};
}

double Reference::load(const std::byte* array, Index i) const {
  return wide_ ? reinterpret_cast<const double*>(array)[i]
               : reinterpret_cast<const float*>(array)[i];
}

void Reference::write_signal(std::byte* signal) const {
  const auto store = [&](Index i, double value) {
    if (wide_) reinterpret_cast<double*>(signal)[i] = value;
    if (!wide_) reinterpret_cast<float*>(signal)[i] = static_cast<float>(value);
  };
  const Index row_count = rows();
#pragma omp parallel for
  for (Index row = 0; row < row_count; ++row) {
    Point point = row_start(row);
    for (Index at = layout_.signal.offset(point); point[3] < layout_.grid[2]; ++point[3], ++at) {
      const Complex value = signal_at(point);
      store(real_ ? at : 2 * at, value.re);
      if (!real_) store(2 * at + 1, value.im);
    }
  }
}

std::vector<Point> Reference::sampled_frequencies() const {
  constexpr Index count = 12;
  const auto [nx, ny, nz] = layout_.grid;
  const Point ends{batch_, nx, ny, real_ ? nz / 2 + 1 : nz};
  std::vector<Point> points{{0, 0, 0, 0}, {ends[0] - 1, ends[1] - 1, ends[2] - 1, ends[3] - 1}};
  for (Index i = 2; i < count; ++i) {
    // Spread evenly along every axis, so that each rank's part of the spectrum is likely met.
    Point point{};
    for (std::size_t axis = 0; axis < 4; ++axis) {
      const Index stratum = (i * std::array{1, 3, 7, 9}.at(axis)) % (count - 2);
      const double within = (seeded_value(~seed_, 4 * i + axis) + 1) / 2;
      point.at(axis) = static_cast<Index>((static_cast<double>(stratum) + within) / (count - 2) *
                                          static_cast<double>(ends.at(axis)));
    }
    points.push_back(point);
  }
  return points;
}

Complex Reference::partial_sum(const Point& frequency) const {
  const Range batch = layout_.signal.ranges[0];
  if (!batch.holds(frequency[0])) return {};
  const Index nz = layout_.grid[2];
  std::vector<Complex> steps(std::min(chunk, nz));
  for (Index j = 0; j < std::ssize(steps); ++j) steps[j] = twiddle(j, frequency[3], nz);

  const Index rows_each = rows() / batch.count;
  const Index chunks = divide_up(nz, chunk);
  long double re = 0;
  long double im = 0;
#pragma omp parallel for reduction(+ : re, im)
  for (Index piece = 0; piece < rows_each * chunks; ++piece) {
    Point point = row_start((frequency[0] - batch.first) * rows_each + piece / chunks);
    const Index first = piece % chunks * chunk;
    Complex sum;
    for (point[3] = first; point[3] < std::min(first + chunk, nz); ++point[3]) {
      sum = sum + signal_at(point) * steps[point[3] - first];
    }
    sum = sum * twiddle(point[1], frequency[1], layout_.grid[0]) *
          twiddle(point[2], frequency[2], layout_.grid[1]) * twiddle(first, frequency[3], nz);
    re += sum.re;
    im += sum.im;
  }
  return {static_cast<double>(re), static_cast<double>(im)};
}

Complex Reference::spectrum_at(const std::byte* spectrum, const Point& frequency) const {
  if (!layout_.spectrum.holds(frequency)) return {};
  const Index at = layout_.spectrum.offset(frequency);
  return {load(spectrum, 2 * at), load(spectrum, 2 * at + 1)};
}

double Reference::round_trip_error(const std::byte* result) const {
  const double scale = 1 / grid_size();
  const Index row_count = rows();
  double worst = 0;
#pragma omp parallel for reduction(max : worst)
  for (Index row = 0; row < row_count; ++row) {
    Point point = row_start(row);
    for (Index at = layout_.signal.offset(point); point[3] < layout_.grid[2]; ++point[3], ++at) {
      const Complex got = real_ ? Complex{load(result, at), 0}
                                : Complex{load(result, 2 * at), load(result, 2 * at + 1)};
      const double error = (got * scale - signal_at(point)).norm();
      worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
    }
  }
  return std::sqrt(worst);
}

double Reference::tolerance() const {
  // Rounding grows at worst with the number of butterfly levels. The factor leaves room for
  // Bluestein's three longer transforms, and for the worst of very many elements.
  const double epsilon =
      wide_ ? std::numeric_limits<double>::epsilon() : std::numeric_limits<float>::epsilon();
  return 8 * epsilon * (2 + std::log2(grid_size()));
}

double Reference::grid_size() const {
  return static_cast<double>(layout_.grid[0] * layout_.grid[1] * layout_.grid[2]);
}

}  // namespace gpugap::fft
