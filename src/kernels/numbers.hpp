#pragma once

#include <cmath>
#include <cstdint>

#include "support/partition.hpp"

// Kernel bodies are written once, and compiled by each back end for its own processors.
#ifdef __CUDACC__
#define GPUGAP_ANYWHERE __host__ __device__
#else
#define GPUGAP_ANYWHERE
#endif

namespace gpugap {

inline constexpr double pi = 3.14159265358979323846;

/// std::complex's layout, usable on a device and free of its slow checks for NaN.
struct alignas(16) Complex {
  double re = 0;
  double im = 0;

  GPUGAP_ANYWHERE Complex operator+(Complex b) const { return {re + b.re, im + b.im}; }
  GPUGAP_ANYWHERE Complex operator-(Complex b) const { return {re - b.re, im - b.im}; }
  GPUGAP_ANYWHERE Complex operator*(double b) const { return {re * b, im * b}; }
  GPUGAP_ANYWHERE Complex operator*(Complex b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
  GPUGAP_ANYWHERE Complex conj() const { return {re, -im}; }
  GPUGAP_ANYWHERE Complex times_i() const { return {-im, re}; }
  GPUGAP_ANYWHERE double norm() const { return re * re + im * im; }
};

GPUGAP_ANYWHERE inline Complex phase(double angle) { return {std::cos(angle), std::sin(angle)}; }

struct Vector {
  double x = 0;
  double y = 0;
  double z = 0;

  GPUGAP_ANYWHERE Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z}; }
  GPUGAP_ANYWHERE double dot(Vector b) const { return x * b.x + y * b.y + z * b.z; }
  GPUGAP_ANYWHERE double norm() const { return dot(*this); }
};

/// SplitMix64's finaliser.
GPUGAP_ANYWHERE inline std::uint64_t scramble(std::uint64_t bits) {
  bits += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Uniform in [-1, 1) and exact in fp32. It depends on the global index alone, so every rank count
/// and device gets the same input.
GPUGAP_ANYWHERE inline double seeded_value(std::uint64_t seed, std::uint64_t index) {
  constexpr double half_range = 1U << 23U;
  return static_cast<std::int32_t>(scramble(scramble(seed) + index) >> 40U) / half_range - 1;
}

}  // namespace gpugap
