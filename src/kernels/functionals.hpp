#pragma once

#include "kernels/dual.hpp"

// Exchange and correlation, in Hartree atomic units. The bodies that are summed give the energy.
namespace gpugap::kernels {

/// The uniform electron gas at one point: Slater exchange and Chachiyo's correlation.
struct Gas {
  Dual rho, fermi, exchange, correlation;  ///< The energies are per electron.

  // A smooth floor, where a cut-off would let rounding switch points on and off.
  GPUGAP_ANYWHERE explicit Gas(double density)
      : rho((Dual{density, 1, 0} * Dual{density, 1, 0} + 1e-12).sqrt()),
        fermi((rho * (3 * pi * pi)).cbrt()),
        exchange(fermi * (-0.75 / pi)),
        correlation(correlation_at(fermi * 0.52106176119784802)) {}

  GPUGAP_ANYWHERE static Dual correlation_at(Dual inverse_rs) {
    return (inverse_rs * (inverse_rs + 1) * 20.4562557 + 1).log() * -0.015545345434827447;
  }

  /// The reduced gradient, squared.
  GPUGAP_ANYWHERE Dual s2(const double* gradient, Index points, Index i) const {
    const Vector g{gradient[i], gradient[points + i], gradient[2 * points + i]};
    return Dual{g.norm(), 0, 1} / (fermi * fermi * rho * rho * 4);
  }
};

struct LocalXc {
  double* potential;
  const double* density;

  GPUGAP_ANYWHERE double operator()(Index i) const {
    const Gas gas(density[i]);
    const Dual energy = gas.rho * (gas.exchange + gas.correlation);
    potential[i] = energy.by_rho;
    return energy.value;
  }
};

/// PBE's corrections. The potential still lacks -div(stiffness * gradient).
struct GradientXc {
  double* potential;
  double* stiffness;
  const double* density;
  const double* gradient;
  Index points;

  GPUGAP_ANYWHERE double operator()(Index i) const {
    constexpr double kappa = 0.804;
    constexpr double mu = 0.2195149727645171;
    constexpr double gamma = 0.031090690869654895;
    constexpr double beta_over_gamma = 0.06672455060314922 / gamma;
    const Gas gas(density[i]);
    const Dual s2 = gas.s2(gradient, points, i);
    const Dual enhancement = s2 * mu / (s2 * (mu / kappa) + 1);
    const Dual t2 = s2 * gas.fermi * (pi / 4);
    const Dual at2 = t2 * beta_over_gamma / ((gas.correlation * (-1 / gamma)).exp() + -1);
    const Dual h = (t2 * beta_over_gamma * (at2 + 1) / (at2 * (at2 + 1) + 1) + 1).log() * gamma;
    const Dual energy = gas.rho * (gas.exchange * enhancement + h);
    potential[i] += energy.by_rho;
    stiffness[i] = 2 * energy.by_sigma;
    return energy.value;
  }
};

// The nonlocal term has the form of vdW-DF as Roman-Perez and Soler evaluate it: the density is
// split over a mesh of local wave numbers q by cubic splines, and the parts interact in G-space.
inline constexpr Index q_mesh_size = 20;
inline constexpr double q_mesh_end = 5;  ///< Point a is at q_mesh_end * (a / 19)^2.

/// A grid point's density, and its place on the q mesh.
struct MeshPoint {
  Dual rho, position;

  /// Its share of the density for mesh point `a`. `curvatures` is [a][mesh point].
  GPUGAP_ANYWHERE Dual theta(Index a, const double* curvatures) const {
    // Written so that a NaN stays inside the table and reaches the check.
    const Index low =
        position.value < q_mesh_size - 1 ? static_cast<Index>(position.value) : q_mesh_size - 2;
    const double up = position.value - static_cast<double>(low);
    const double down = 1 - up;
    const double at_low = a == low ? 1 : 0;
    const double at_high = a == low + 1 ? 1 : 0;
    const double bend_low = curvatures[a * q_mesh_size + low] / 6;
    const double bend_high = curvatures[a * q_mesh_size + low + 1] / 6;
    const double p =
        down * (at_low + (down * down - 1) * bend_low) + up * (at_high + (up * up - 1) * bend_high);
    const double slope =
        at_high - at_low + (3 * up * up - 1) * bend_high - (3 * down * down - 1) * bend_low;
    return rho * position.through(p, slope);
  }
};

struct LocateOnMesh {
  MeshPoint* mesh_points;
  const double* density;
  const double* gradient;
  Index points;
  bool serial;

  GPUGAP_ANYWHERE void operator()(Index /*row*/, Index i) const {
    const Gas gas(density[i]);
    const Dual q = gas.fermi * (gas.s2(gradient, points, i) * (0.8491 / 9) + 1) +
                   gas.correlation * (-4 * pi / 3);
    const Dual saturated = q / (q * q + q_mesh_end * q_mesh_end).sqrt();
    mesh_points[i] = {gas.rho, saturated.sqrt() * (q_mesh_size - 1)};
  }
};

struct Theta {
  Complex* out;
  const MeshPoint* mesh_points;
  const double* curvatures;
  Index a;
  bool serial;

  GPUGAP_ANYWHERE void operator()(Index /*row*/, Index i) const {
    out[i] = {mesh_points[i].theta(a, curvatures).value, 0};
  }
};

/// Over G: replaces theta_a by u_a = sum_b kernel_ab(|G|) theta_b.
struct ApplyVdwKernel {
  Complex* thetas;
  const Vector* g_vectors;
  const double* table;  ///< [|G| / step][a][b].
  Index size;
  double step;
  bool serial;

  GPUGAP_ANYWHERE double operator()(Index g) const {
    const double where = std::sqrt(g_vectors[g].norm()) / step;
    const double up = where - std::floor(where);
    const double* low = table + static_cast<Index>(where) * q_mesh_size * q_mesh_size;
    const double* high = low + q_mesh_size * q_mesh_size;
    Complex theta[q_mesh_size];  // NOLINT(*-avoid-c-arrays): std::array is not for devices.
    for (Index b = 0; b < q_mesh_size; ++b) theta[b] = thetas[b * size + g];
    double energy = 0;
    for (Index a = 0; a < q_mesh_size; ++a) {
      Complex u;
      for (Index b = 0; b < q_mesh_size; ++b) {
        const Index at = a * q_mesh_size + b;
        u = u + theta[b] * (low[at] + up * (high[at] - low[at]));
      }
      thetas[a * size + g] = u;
      energy += (theta[a].conj() * u).re / 2;
    }
    return energy;
  }
};

struct AddVdwPotential {
  double* potential;
  double* stiffness;
  const Complex* u;
  const MeshPoint* mesh_points;
  const double* curvatures;
  Index a;
  bool serial;

  GPUGAP_ANYWHERE void operator()(Index /*row*/, Index i) const {
    const Dual theta = mesh_points[i].theta(a, curvatures);
    potential[i] += u[i].re * theta.by_rho;
    stiffness[i] += 2 * u[i].re * theta.by_sigma;
  }
};

}  // namespace gpugap::kernels
