#pragma once

#include <cstring>

#include "kernels/numbers.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace gpugap {

/// tf32 is stored as fp32. All but fp64 accumulate in fp32.
enum class Precision { fp64, fp32, tf32, fp16, bf16 };

GPUGAP_ANYWHERE inline Index bytes_of(Precision precision) {
  if (precision == Precision::fp64) return 8;
  return precision == Precision::fp16 || precision == Precision::bf16 ? 2 : 4;
}

GPUGAP_ANYWHERE inline float from_half(std::uint16_t bits, Precision precision) {
  if (precision == Precision::bf16) {
    const std::uint32_t wide = std::uint32_t{bits} << 16U;
    float value = 0;
    std::memcpy(&value, &wide, sizeof(value));
    return value;
  }
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(bits));
#else
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float size = exponent == 0 ? std::ldexp(static_cast<float>(fraction), -24)
                             : std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VALF : NAN;
  return bits >= 0x8000 ? -size : size;
#endif
}

/// To the nearest, and ties to even.
GPUGAP_ANYWHERE inline std::uint16_t to_half(float value, Precision precision) {
  if (precision == Precision::bf16) {
    std::uint32_t wide = 0;
    std::memcpy(&wide, &value, sizeof(wide));
    return std::isnan(value)
               ? 0x7fff
               : static_cast<std::uint16_t>((wide + 0x7fffU + (wide >> 16U & 1U)) >> 16U);
  }
#ifdef __CUDA_ARCH__
  return __half_as_ushort(__float2half_rn(value));
#else
  const int sign = std::signbit(value) ? 0x8000 : 0;
  const float size = std::abs(value);
  if (!(size < 65520))
    return static_cast<std::uint16_t>(sign | (std::isnan(value) ? 0x7e00 : 0x7c00));
  const int exponent = size < 0x1p-14F ? -14 : std::ilogb(size);
  const auto steps = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return static_cast<std::uint16_t>(sign | ((exponent + 14) * 1024 + steps));
#endif
}

/// An array whose precision is known only at run time.
struct Array {
  std::byte* data = nullptr;
  Precision precision = Precision::fp32;

  GPUGAP_ANYWHERE Array from(Index i) const { return {data + i * bytes_of(precision), precision}; }

  GPUGAP_ANYWHERE double get(Index i) const {
    return precision == Precision::fp64 ? reinterpret_cast<const double*>(data)[i] : get_narrow(i);
  }
  GPUGAP_ANYWHERE void set(Index i, double value) const {
    if (precision != Precision::fp64) return set_narrow(i, static_cast<float>(value));
    reinterpret_cast<double*>(data)[i] = value;
  }
  GPUGAP_ANYWHERE float get_narrow(Index i) const {
    if (bytes_of(precision) == 4) return reinterpret_cast<const float*>(data)[i];
    return from_half(reinterpret_cast<const std::uint16_t*>(data)[i], precision);
  }
  GPUGAP_ANYWHERE void set_narrow(Index i, float value) const {
    if (bytes_of(precision) == 4) {
      reinterpret_cast<float*>(data)[i] = value;
    } else {
      reinterpret_cast<std::uint16_t*>(data)[i] = to_half(value, precision);
    }
  }
};

/// A seeded value as an array of that precision holds it.
GPUGAP_ANYWHERE inline double stored_value(std::uint64_t seed, Index index, Precision precision) {
  const double value = seeded_value(seed, index);
  return bytes_of(precision) > 2
             ? value
             : from_half(to_half(static_cast<float>(value), precision), precision);
}

}  // namespace gpugap
