#include <algorithm>

#include "on_each_backend.hpp"
#include "workloads/planewave/scf.hpp"
#include "workloads/planewave/spec/routines.hpp"
#include "workloads/workloads.hpp"

namespace gpugap::planewave {
namespace {

Parameters small_case(const Parameters& changes) {
  return Parameters{{"grid", Integers{18, 20, 21}},
                    {"smooth_grid", Integers{15, 16, 18}},
                    {"bands", Index{5}},
                    {"projectors", Index{7}}}
      .with(changes);
}

/// A density of the form mean + amplitude cos(G.r), and the potential that goes with it.
class Ripple {
 public:
  explicit Ripple(const Context& context)
      : stage(context), crystal(stage), potential(stage, crystal), density(stage, crystal) {}

  void set(double mean, double amplitude) {
    Complex* coefficients = density.in_g.zeroed(stage.context.host);
    const Sphere& sphere = crystal.spheres.dense;
    for (Index g = 0; g < sphere.size(); ++g) {
      const Vector v = sphere.g_vectors[g];
      if (g == sphere.origin) coefficients[g].re = mean;
      if (std::abs(std::abs(v.dot(wave)) - wave.norm()) + std::abs(v.norm() - wave.norm()) < 1e-9) {
        coefficients[g].re = amplitude / 2;
      }
    }
    density.transform(stage.context.device, crystal.dense_fft);
  }

  double energy(double mean, double amplitude) {
    set(mean, amplitude);
    return potential.compute(density);
  }

  /// cos(G.r) at one of this rank's points.
  double cosine(Index i) const {
    const Grid& n = crystal.cell.dense;
    const auto turns = [&](Index index, std::size_t axis) {
      return static_cast<double>(index) / static_cast<double>(n.at(axis));
    };
    return std::cos(2 * pi *
                    (turns(crystal.dense_fft.planes().first + i / n[2] / n[1], 0) +
                     2 * turns(i / n[2] % n[1], 1) - turns(i % n[2], 2)));
  }

  Stage stage;
  Crystal crystal;
  Potential potential;
  Density density;
  Vector wave{crystal.cell.g(0, 1), crystal.cell.g(1, 2), crystal.cell.g(2, -1)};
};

using Planewave = OnEachBackend;

TEST_P(Planewave, HartreePotentialOfACosine) {
  constexpr double amplitude = 0.01;
  Ripple ripple(context("planewave", small_case({})));
  ripple.set(0.02, amplitude);
  ripple.potential.values().zeroed(device());
  const double energy = ranks().sum(ripple.potential.add_hartree(ripple.density));

  const double height = 4 * pi * amplitude / ripple.wave.norm();
  EXPECT_NEAR(energy, height * amplitude * ripple.crystal.cell.volume / 4, 1e-13);
  const double* values = ripple.potential.values().read(host());
  for (Index i = 0; i < ripple.potential.values().size(); ++i) {
    ASSERT_NEAR(values[i], height * ripple.cosine(i), 1e-14);
  }
}

TEST_P(Planewave, UniformGasHasItsKnownEnergy) {
  // At r_s = 2, exchange is -0.458165 / r_s, and Ceperley and Alder's correlation -0.0448.
  const double density = 3 / (4 * pi * 8);
  for (const char* functional : {"lda", "gga"}) {
    Ripple ripple(context("planewave", small_case({{"functional", functional}})));
    EXPECT_NEAR(ripple.energy(density, 0) / (density * ripple.crystal.cell.volume),
                -0.2290826 - 0.0448, 2e-3);
  }
}

TEST_P(Planewave, PotentialIsTheDerivativeOfTheEnergy) {
  constexpr double mean = 0.03;
  constexpr double amplitude = 0.02;
  constexpr double step = 1e-6;
  std::vector<double> energies;
  for (const bool gamma : {false, true}) {
    for (const char* functional : {"lda", "gga", "vdw"}) {
      Ripple ripple(
          context("planewave", small_case({{"functional", functional}, {"gamma", gamma}})));
      const double slope =
          (ripple.energy(mean, amplitude + step) - ripple.energy(mean, amplitude - step)) /
          (2 * step);
      energies.push_back(ripple.energy(mean, amplitude));
      const double* values = ripple.potential.values().read(host());
      double projection = 0;
      for (Index i = 0; i < ripple.potential.values().size(); ++i)
        projection += values[i] * ripple.cosine(i);
      EXPECT_NEAR(ranks().sum(projection) * ripple.crystal.point_volume(), slope, 1e-6)
          << functional << gamma;
    }
  }
  EXPECT_GT(std::abs(energies[1] - energies[0]), 1e-3) << "the gradient terms must count";
  EXPECT_LT(energies[2], energies[1] - 1e-3) << "the nonlocal term must attract";
}

TEST_P(Planewave, FreeElectronsHaveTheirKineticEnergies) {
  constexpr Index bands = 7;
  constexpr double floor = -0.25;
  for (const bool gamma : {false, true}) {
    Stage stage(
        context("planewave", {{"grid", Integers{12, 12, 12}}, {"bands", bands}, {"gamma", gamma}}));
    Crystal crystal(stage);
    Hamiltonian hamiltonian(stage, crystal);
    BandSolver solver(stage, crystal, hamiltonian);
    std::fill_n(hamiltonian.potential().write(host()), hamiltonian.potential().size(), floor);
    const Vector k = gamma ? Vector{} : Vector{0.05, -0.02, 0.03};
    Field<Complex> psi(stage.transfers, bands * crystal.spheres.wave.size());
    write_orbitals(device(), crystal, psi, bands, k, 0.9, 0.5, 1);
    hamiltonian.select(k);
    std::vector<double> energies;
    for (int i = 0; i < 60; ++i) energies = solver.improve(psi, k);

    std::vector<double> exact;
    const Cell& cell = crystal.cell;
    for (Index i = 0; i < 27; ++i) {
      const Vector g{cell.g(0, i / 9 - 1), cell.g(1, i / 3 % 3 - 1), cell.g(2, i % 3 - 1)};
      exact.push_back((g + k).norm() / 2 + floor);
    }
    std::ranges::sort(exact);
    for (Index band = 0; band < bands; ++band)
      EXPECT_NEAR(energies[band], exact[band], 1e-9) << gamma;
  }
}

TEST_P(Planewave, RealAndComplexWaveFunctionsConvergeToOneEnergy) {
  std::vector<double> energies;
  for (const bool gamma : {false, true}) {
    Scf scf(
        context("planewave",
                small_case({{"gamma", gamma}, {"functional", "gga"}, {"iterations", Index{28}}})));
    scf.run();
    EXPECT_LT(scf.accuracy(), 1e-12);
    EXPECT_NEAR(scf.electrons(), 10, 1e-10);
    energies.push_back(scf.energy());
  }
  EXPECT_NEAR(energies[0], energies[1], 1e-9);
}

TEST_P(Planewave, MakesTheDenseFftsOfPwx) {
  struct Expected {
    const char* functional;
    bool gamma;
    double calls;
  };
  for (const Expected expected : {Expected{"lda", true, 1},
                                  {"lda", false, 1},
                                  {"gga", true, 6},
                                  {"gga", false, 8},
                                  {"vdw", true, 56},
                                  {"vdw", false, 58}}) {
    Ripple ripple(context(
        "planewave", small_case({{"functional", expected.functional}, {"gamma", expected.gamma}})));
    ripple.set(0.03, 0.01);
    profile().start_recording(device().clock());
    ripple.potential.compute(ripple.density);
    EXPECT_EQ(
        profile().stop_recording().at(static_cast<std::size_t>(profile().declare({"fft"}))).calls,
        expected.calls);
  }
}

TEST_P(Planewave, HalfTheWavesOrTheOtherFftGiveTheSameNonlocalEnergy) {
  const auto energy = [&](const Parameters& way) {
    Ripple ripple(context("planewave", small_case(way.with({{"functional", "vdw"}}))));
    return ripple.energy(0.03, 0.02);
  };
  const double expected = energy({});
  EXPECT_NEAR(energy({{"gamma", true}}), expected, 1e-10);
  EXPECT_NEAR(energy({{"fft_library", "gpugap"}}), expected, 1e-10);
}

TEST_P(Planewave, AnyRoutineMayStayOnTheHost) {
  const auto answer = [&](const Names& on_host) {
    const auto workload = make_workload(
        "planewave", context("planewave", small_case({{"grid", Integers{12, 12, 15}},
                                                      {"smooth_grid", Integers{12, 12, 12}},
                                                      {"functional", "vdw"},
                                                      {"on_host", on_host}})));
    workload->pass();
    const Check check = workload->check();
    EXPECT_EQ(check.fault, "");
    return check.answer.value_or(0);
  };
  const double expected = answer({});
  EXPECT_LT(expected, -1);
  if (!device().is_gpu()) return;
  for (const Routine& routine : routine_tree(false))
    EXPECT_NEAR(answer({routine.name}), expected, 1e-10) << routine.name;
}

INSTANTIATE_TEST_SUITE_P(On, Planewave, each_backend(), backend_name);

}  // namespace
}  // namespace gpugap::planewave
