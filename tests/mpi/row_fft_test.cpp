#include "backends/cpu/row_fft.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>
#include <random>

#include "backends/cpu/parallel.hpp"

namespace gpugap::cpu {
namespace {

using Exact = std::complex<double>;

template <class Real>
std::vector<Exact> dft_of(const std::complex<Real>* row, Index length, Direction direction) {
  const double turn = (direction == Direction::forward ? -2 : 2) * std::numbers::pi;
  std::vector<Exact> roots;
  for (Index i = 0; i < length; ++i)
    roots.push_back(std::polar(1.0, turn * static_cast<double>(i) / static_cast<double>(length)));
  std::vector<Exact> spectrum(length);
  for (Index k = 0; k < length; ++k) {
    for (Index i = 0; i < length; ++i) spectrum[k] += Exact(row[i]) * roots[i * k % length];
  }
  return spectrum;
}

template <class Real>
void expect_direct_dft(Index length, Precision precision, Direction direction) {
  std::mt19937 random(length);
  std::uniform_real_distribution<Real> part(-1, 1);
  const Index rows = line_bytes / complex_bytes(precision);
  std::vector<std::complex<Real>> signal(rows * length);
  for (auto& value : signal) value = {part(random), part(random)};
  std::vector<Exact> expected;
  for (Index row = 0; row < rows; ++row)
    std::ranges::copy(dft_of(&signal[row * length], length, direction), back_inserter(expected));

  for (Index vector_bytes = 16; vector_bytes <= widest_vector_bytes(); vector_bytes *= 2) {
    const RowFft fft(length, precision, direction, vector_bytes);
    std::vector<std::complex<Real>> spectrum(signal.size());
    RowFft::Rows<const std::byte> in{};
    RowFft::Rows<std::byte> out{};
    for (Index row = 0; row < rows; ++row) {
      in.at(row) = reinterpret_cast<const std::byte*>(&signal[row * length]);
      out.at(row) = reinterpret_cast<std::byte*>(&spectrum[row * length]);
    }
    fft.execute(in, allocate_aligned(fft.strip_bytes()).get(), out);
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      error += std::norm(Exact(spectrum[i]) - expected[i]);
      size += std::norm(expected[i]);
    }
    EXPECT_LT(std::sqrt(error / size), 10 * std::numeric_limits<Real>::epsilon())
        << length << " points by " << fft.method();
  }
}

TEST(RowFft, EveryRadixAndWidthOfVectorMatchesADirectDft) {
  std::vector<Index> lengths{17, 34, 127, 128, 131, 180, 273, 17 * 19};
  // Each radix alone, and in a stage with twiddles.
  for (Index radix = 1; radix <= largest_unrolled; ++radix)
    lengths.insert(lengths.end(), {radix, radix * radix, radix * 13});
  for (const Index length : lengths) {
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      expect_direct_dft<double>(length, Precision::fp64, direction);
      expect_direct_dft<float>(length, Precision::fp32, direction);
    }
  }
}

TEST(RowFft, LeavesOnlyLargePrimeFactorsToFftw) {
  const auto method = [](Index length) {
    return RowFft(length, Precision::fp64, Direction::forward, 16).method();
  };
  EXPECT_EQ(method(180), "radix 12x15 in 128 bits");
  EXPECT_EQ(method(2 * 11 * 13), "radix 2x11x13 in 128 bits");
  EXPECT_EQ(method(8 * 17), "radix 8x17 in 128 bits");
  EXPECT_EQ(method(2 * 131), "FFTW_MEASURE");
}

}  // namespace
}  // namespace gpugap::cpu
