#include "backends/cpu/butterflies.hpp"

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <utility>

#include "backends/cpu/vectors.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops a vector's attribute.
namespace gpugap::cpu {
namespace {

constexpr int any_prime = 0;

constexpr int first_factor(int radix) {
  if (radix > 4 && radix % 4 == 0) return 4;
  int factor = 2;
  while (radix % factor != 0) ++factor;
  return factor;
}

/// Complex numbers, with real and imaginary parts in turn.
template <class Real, int Bytes>
struct Lanes {
  using Vector = typename VectorOf<Real, Bytes>::Type;
  static constexpr std::size_t count = Bytes / sizeof(Real);

  Vector signs;  ///< Times these, swapped parts are a quarter turn in the transform's direction.

  template <std::size_t... I>
  [[gnu::always_inline]] static void swap_parts(Vector& x, std::index_sequence<I...> /*lanes*/) {
    x = __builtin_shufflevector(x, x, (I ^ 1U)...);
  }

  [[gnu::always_inline]] void turn(Vector& x) const {
    swap_parts(x, std::make_index_sequence<count>());
    x *= signs;
  }

  [[gnu::always_inline]] void rotate(Vector& x, double cosine, double sine) const {
    Vector swapped = x;
    swap_parts(swapped, std::make_index_sequence<count>());
    x = x * static_cast<Real>(cosine) + swapped * (signs * static_cast<Real>(sine));
  }

  // The loops are unrolled, so the compiler works these out.
  [[gnu::always_inline]] static double angle(int part, int whole) {
    return 2 * std::numbers::pi * (part % whole) / whole;
  }

  /// Opposite points share their sines and cosines.
  template <int N>
  [[gnu::always_inline]] void transform_odd(Vector* x) const {
    Vector sums[N / 2 + 1];
    Vector differences[N / 2 + 1];
    const Vector first = x[0];
#pragma GCC unroll 16
    for (int j = 1; j <= N / 2; ++j) {
      sums[j] = x[j] + x[N - j];
      differences[j] = x[j] - x[N - j];
      x[0] += sums[j];
    }
#pragma GCC unroll 16
    for (int k = 1; k <= N / 2; ++k) {
      Vector even = first + sums[1] * static_cast<Real>(std::cos(angle(k, N)));
      Vector odd = differences[1] * static_cast<Real>(std::sin(angle(k, N)));
#pragma GCC unroll 16
      for (int j = 2; j <= N / 2; ++j) {
        even += sums[j] * static_cast<Real>(std::cos(angle(j * k, N)));
        odd += differences[j] * static_cast<Real>(std::sin(angle(j * k, N)));
      }
      turn(odd);
      x[k] = even + odd;
      x[N - k] = even - odd;
    }
  }

  /// As a grid of A by B. Coprime factors need no twiddles, once the points are reordered.
  template <int A, int B>
  [[gnu::always_inline]] void transform_grid(Vector* x) const {
    constexpr bool coprime = std::gcd(A, B) == 1;
    Vector grid[A][B];
#pragma GCC unroll 16
    for (int b = 0; b < B; ++b) {
      Vector column[A];
#pragma GCC unroll 16
      for (int a = 0; a < A; ++a) column[a] = x[coprime ? (a * B + b * A) % (A * B) : a * B + b];
      transform<A>(column);
#pragma GCC unroll 16
      for (int a = 0; a < A; ++a) {
        if (!coprime) twiddle(column[a], a * b, A * B);
        grid[a][b] = column[a];
      }
    }
#pragma GCC unroll 16
    for (int a = 0; a < A; ++a) transform<B>(grid[a]);
#pragma GCC unroll 16
    for (int k = 0; k < A * B; ++k) x[k] = grid[k % A][coprime ? k % B : k / A];
  }

  [[gnu::always_inline]] void twiddle(Vector& x, int part, int whole) const {
    if (4 * part == whole) return turn(x);
    if (part != 0) rotate(x, std::cos(angle(part, whole)), std::sin(angle(part, whole)));
  }

  template <int N>
  [[gnu::always_inline]] void transform(Vector* x) const {
    if constexpr (N == 2) {
      const Vector difference = x[0] - x[1];
      x[0] += x[1];
      x[1] = difference;
    } else if constexpr (first_factor(N) == N) {
      transform_odd<N>(x);
    } else {
      transform_grid<first_factor(N), N / first_factor(N)>(x);
    }
  }

  template <int N>
  [[gnu::always_inline]] void butterfly(std::byte* first, Index leg, const double* twiddles) const {
    Vector x[N];
#pragma GCC unroll 16
    for (int k = 0; k < N; ++k) std::memcpy(&x[k], first + k * leg, Bytes);
    transform<N>(x);
    if (twiddles != nullptr) {
#pragma GCC unroll 16
      for (int k = 1; k < N; ++k) rotate(x[k], twiddles[2 * k - 2], twiddles[2 * k - 1]);
    }
#pragma GCC unroll 16
    for (int k = 0; k < N; ++k) std::memcpy(first + k * leg, &x[k], Bytes);
  }

  /// As transform_odd(), for a radix that is not known beforehand.
  [[gnu::always_inline]] void prime_butterfly(const Butterflies& all, std::byte* first,
                                              const double* twiddles) const {
    const Index n = all.radix;
    const Index leg = all.leg_bytes;
    Vector sums[largest_radix / 2 + 1];
    Vector differences[largest_radix / 2 + 1];
    std::memcpy(&sums[0], first, Bytes);
    Vector total = sums[0];
    Vector low;
    Vector high;
    for (Index j = 1; j <= n / 2; ++j) {
      std::memcpy(&low, first + j * leg, Bytes);
      std::memcpy(&high, first + (n - j) * leg, Bytes);
      sums[j] = low + high;
      differences[j] = low - high;
      total += sums[j];
    }
    std::memcpy(first, &total, Bytes);
    for (Index k = 1; k <= n / 2; ++k) {
      Vector even = sums[0];
      Vector odd{};
      for (Index j = 1, jk = k; j <= n / 2; ++j, jk += jk + k < n ? k : k - n) {
        even += sums[j] * static_cast<Real>(all.roots[2 * jk]);
        odd += differences[j] * static_cast<Real>(all.roots[2 * jk + 1]);
      }
      turn(odd);
      low = even + odd;
      high = even - odd;
      if (twiddles != nullptr) {
        rotate(low, twiddles[2 * k - 2], twiddles[2 * k - 1]);
        rotate(high, twiddles[2 * (n - k) - 2], twiddles[2 * (n - k) - 1]);
      }
      std::memcpy(first + k * leg, &low, Bytes);
      std::memcpy(first + (n - k) * leg, &high, Bytes);
    }
  }

  template <int N>
  [[gnu::always_inline]] void run(const Butterflies& all, std::byte* strip) {
    for (std::size_t i = 0; i < count; ++i)
      signs[i] = static_cast<Real>(i % 2 == 0 ? -all.sign : all.sign);
    const double* twiddles = all.twiddles.empty() ? nullptr : all.twiddles.data();
    const Index leg = all.leg_bytes;
    for (const Index start : all.starts) {
#pragma GCC unroll 1
      for (Index at = 0; at < line_bytes; at += Bytes) {
        if constexpr (N == any_prime) {
          prime_butterfly(all, strip + start + at, twiddles);
        } else {
          butterfly<N>(strip + start + at, leg, twiddles);
        }
      }
      if (twiddles != nullptr) twiddles += 2 * (all.radix - 1);
    }
  }
};

template <class Real, int Radix>
struct Stage {
  template <int Bytes>
  [[gnu::always_inline]] static void run(const Butterflies& all, std::byte* strip) {
    Lanes<Real, Bytes>().template run<Radix>(all, strip);
  }
};

template <class Real, int Radix = 2>
Butterflies::Kernel kernel_of(Index radix, Index vector_bytes) {
  if constexpr (Radix > largest_unrolled) {
    return compiled_for<Butterflies::Kernel, Stage<Real, any_prime>>(vector_bytes);
  } else {
    return radix == Radix ? compiled_for<Butterflies::Kernel, Stage<Real, Radix>>(vector_bytes)
                          : kernel_of<Real, Radix + 1>(radix, vector_bytes);
  }
}

}  // namespace

bool has_kernel(Index radix) {
  return radix >= 2 && radix <= largest_radix &&
         (radix <= largest_unrolled || first_factor(static_cast<int>(radix)) == radix);
}

Butterflies::Kernel kernel_for(Index radix, Precision precision, Index vector_bytes) {
  return precision == Precision::fp64 ? kernel_of<double>(radix, vector_bytes)
                                      : kernel_of<float>(radix, vector_bytes);
}

}  // namespace gpugap::cpu
// NOLINTEND(modernize-avoid-c-arrays)
