#pragma once

#include "kernels/numbers.hpp"

namespace gpugap::kernels {

/// A value with its derivatives by the density and by its squared gradient, so that a potential is
/// the exact derivative of the energy as written.
struct Dual {
  double value = 0;
  double by_rho = 0;
  double by_sigma = 0;

  /// f(*this), given f and its slope here.
  GPUGAP_ANYWHERE Dual through(double f, double slope) const {
    return {f, slope * by_rho, slope * by_sigma};
  }
  GPUGAP_ANYWHERE Dual operator+(double b) const { return {value + b, by_rho, by_sigma}; }
  GPUGAP_ANYWHERE Dual operator*(double b) const { return through(value * b, b); }
  GPUGAP_ANYWHERE Dual operator+(Dual b) const {
    return {value + b.value, by_rho + b.by_rho, by_sigma + b.by_sigma};
  }
  GPUGAP_ANYWHERE Dual operator*(Dual b) const {
    return {value * b.value, by_rho * b.value + value * b.by_rho,
            by_sigma * b.value + value * b.by_sigma};
  }
  GPUGAP_ANYWHERE Dual inverse() const {
    const double f = 1 / value;
    return through(f, -f * f);
  }
  GPUGAP_ANYWHERE Dual operator/(Dual b) const { return *this * b.inverse(); }
  GPUGAP_ANYWHERE Dual sqrt() const {
    const double f = std::sqrt(value);
    return through(f, 0.5 / f);
  }
  GPUGAP_ANYWHERE Dual cbrt() const {
    const double f = std::cbrt(value);
    return through(f, f / (3 * value));
  }
  GPUGAP_ANYWHERE Dual exp() const {
    const double f = std::exp(value);
    return through(f, f);
  }
  GPUGAP_ANYWHERE Dual log() const { return through(std::log(value), 1 / value); }
};

}  // namespace gpugap::kernels
