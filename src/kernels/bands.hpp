#pragma once

#include "kernels/numbers.hpp"
#include "kernels/sphere.hpp"

// Wave functions are columns of plane-wave coefficients. These run over (column, g) unless they
// say otherwise.
namespace gpugap::kernels {

/// Gaussian orbitals on the atoms in turn: first s on each, then px, py and pz. They serve as the
/// projectors and, with some noise, as the starting wave functions.
struct Orbitals {
  Complex* columns;
  const Vector* g_vectors;
  const Index* labels;  ///< A G-vector's number in the whole grid, on any rank count.
  const Vector* atoms;
  Index size, atom_count;
  Vector k;
  double width, volume, noise;
  std::uint64_t seed;
  bool half_sphere;

  GPUGAP_ANYWHERE void operator()(Index column, Index g) const {
    const Vector q = g_vectors[g] + k;
    const double norm = std::sqrt(8 * pi * std::sqrt(pi) * width * width * width / volume);
    Complex value = phase(-q.dot(atoms[column % atom_count])) *
                    (norm * std::exp(-q.norm() * width * width / 2));
    if (const Index channel = column / atom_count % 4; channel > 0) {
      const double along = channel == 1 ? q.x : (channel == 2 ? q.y : q.z);
      value = value.times_i() * (-along * width * half_sphere_scale);
    }
    if (noise > 0) {
      const std::uint64_t stream = scramble(seed) + column;
      const Complex random{seeded_value(stream, 2 * labels[g]),
                           seeded_value(stream, 2 * labels[g] + 1)};
      value = value + random * (noise * norm / (1 + q.norm() * q.norm()));
    }
    if (half_sphere) value = q.norm() == 0 ? Complex{value.re, 0} : value * half_sphere_scale;
    columns[column * size + g] = value;
  }
};

struct Kinetic {
  Complex* h_psi;
  const Complex* psi;
  const Vector* g_vectors;
  Index size;
  Vector k;

  GPUGAP_ANYWHERE void operator()(Index band, Index g) const {
    h_psi[band * size + g] = psi[band * size + g] * ((g_vectors[g] + k).norm() / 2);
  }
};

/// The same for every band, so that the search space does not depend on how an eigensolver happens
/// to mix bands of equal energy.
struct Precondition {
  Complex* residuals;
  const Vector* g_vectors;
  Index size;
  Vector k;

  GPUGAP_ANYWHERE void operator()(Index band, Index g) const {
    Complex& value = residuals[band * size + g];
    value = value * (1 / (1 + (g_vectors[g] + k).norm() / 2));
  }
};

/// Over (0, i) for i from `first` on. Converged residuals become linearly dependent. Each is given
/// a tiny private component of high energy, which keeps the overlap positive and is never chosen.
struct Regularise {
  double* hamiltonian;
  double* overlap;
  Index order, first, components;
  double high_energy;

  GPUGAP_ANYWHERE void operator()(Index /*row*/, Index i) const {
    const Index at = (first + i) * (order + 1) * components;
    const double extra = 1e-12 * overlap[at] + 1e-40;
    overlap[at] += extra;
    hamiltonian[at] += extra * high_energy;
  }
};

/// Over (x, column of the plane).
struct ApplyPotential {
  Complex* planes;
  const double* potential;
  Index transforms, columns;

  GPUGAP_ANYWHERE void operator()(Index x, Index column) const {
    const double v = potential[x * columns + column];
    for (Index t = 0; t < transforms; ++t) {
      Complex& value = planes[(x * transforms + t) * columns + column];
      value = value * v;
    }
  }
};

/// Over (x, column of the plane). It is also right for a pair of real functions.
struct AddDensity {
  double* density;
  const Complex* planes;
  Index transforms, columns;
  double weight;

  GPUGAP_ANYWHERE void operator()(Index x, Index column) const {
    double sum = 0;
    for (Index t = 0; t < transforms; ++t)
      sum += planes[(x * transforms + t) * columns + column].norm();
    density[x * columns + column] += weight * sum;
  }
};

}  // namespace gpugap::kernels
