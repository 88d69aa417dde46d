#include <random>

#ifdef GPUGAP_HAVE_FFTW_MPI
#include <fftw3-mpi.h>
#endif

#include "on_each_backend.hpp"
#include "workloads/fft/reference.hpp"
#include "workloads/fft/transform.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class Fft : public OnEachBackend {
 protected:
  Parameters random_case() {
    const auto up_to = [&](Index most) { return 1 + static_cast<Index>(random_() % most); };
    const auto either = [&](const char* a, const char* b) { return random_() % 2 == 0 ? a : b; };
    Integers grid(std::min<Index>(up_to(5), 3));
    for (auto& length : grid) length = up_to(grid.size() == 1 ? 1500 : 14);
    return {{"grid", grid},
            {"batch", up_to(5)},
            {"pools", up_to(2) == 1 ? 1 : up_to(ranks().size())},
            {"transform", either("c2c", "r2c")},
            {"precision", either("fp64", "fp32")},
            {"decomposition", either("slab", "pencil")},
            {"exchange", either("alltoall", "shared")},
            {"plan", up_to(4) == 1 ? "every_call" : "once"},
            {"allocate", either("once", "every_call")},
            {"data", either("resident", "host")},
            {"fft_library", either("fftw", "gpugap")}};
  }

  void expect_right(const Parameters& values) {
    const auto workload = make_workload("fft", context("fft", values));
    workload->pass();
    EXPECT_EQ(workload->check().fault, "") << values.label();
  }

 private:
  std::mt19937 random_{2026};
};

/// Element `k` of the transform of one plane.
Complex direct_dft(const std::vector<Complex>& plane, Index columns, Index k, double sign) {
  const Index size = std::ssize(plane);
  const Index rows = size / columns;
  Complex sum;
  for (Index i = 0; i < size; ++i) {
    const Index turns =
        ((i / columns) * (k / columns) * columns + i % columns * (k % columns) * rows) % size;
    sum = sum +
          plane[i] * phase(sign * 2 * pi * static_cast<double>(turns) / static_cast<double>(size));
  }
  return sum;
}

TEST_P(Fft, RandomCasesMatchADirectDft) {
  for (int i = 0; i < 60; ++i) expect_right(random_case());
}

TEST_P(Fft, EdgesMatchADirectDft) {
  for (const Integers& grid :
       {Integers{1}, {2}, {1, 1, 1}, {1, 9, 4}, {2, 1, 7}, {5, 6, 1}, {1031}, {17, 19, 23}}) {
    for (const char* transform : {"c2c", "r2c"}) {
      expect_right(
          {{"grid", grid}, {"transform", transform}, {"precision", "fp32"}, {"batch", Index{3}}});
    }
  }
  // Many odd-sized transforms, whose chunks must stay aligned.
  expect_right({{"grid", Integers{15}},
                {"transform", "r2c"},
                {"precision", "fp32"},
                {"batch", Index{20011}}});
}

TEST_P(Fft, GridsThatOutgrowTheCacheMatchADirectDft) {
  if (GetParam() == "fake_gpu") GTEST_SKIP() << "it has the CPU's plans";
  for (const char* library : {"fftw", "gpugap"}) {
    const Parameters way{{"exchange", "shared"}, {"fft_library", library}};
    for (const char* decomposition : {"slab", "pencil"})
      expect_right(way.with({{"grid", Integers{130, 64, 65}}, {"decomposition", decomposition}}));
    // The second grid of the last batch is not aligned as the first is.
    for (const Integers& grid : {Integers{130, 64, 65}, {135, 63, 65}})
      expect_right(way.with({{"grid", grid}, {"batch", Index{2}}, {"precision", "fp32"}}));
    // Planes that end within a group of rows and within a strip, and prime lengths.
    for (const Integers& grid : {Integers{210, 63, 91}, {131, 131, 67}}) {
      for (const char* precision : {"fp64", "fp32"})
        expect_right(way.with({{"grid", grid}, {"precision", precision}}));
    }
    if (device().is_gpu()) break;
  }
}

TEST_P(Fft, EitherWayOfStoringGivesTheSameSpectrum) {
  if (GetParam() != "cpu") GTEST_SKIP() << "only a host has the choice";
  const Context run = context(
      "fft", {{"grid", Integers{132, 72, 63}}, {"exchange", "shared"}, {"fft_library", "gpugap"}});
  const fft::Layout layout = fft::lay_out(run.parameters, ranks().rank());
  const Buffer signal = host().allocate(layout.signal.size() * sizeof(Complex));
  fft::Reference(run.parameters, layout).write_signal(signal.get());
  fft::Transform transform(run, layout);
  std::vector<std::vector<std::byte>> spectra;
  for (const bool past_cache : {true, false}) {
    transform.allocate();
    transform.fill_work(0xff);
    EXPECT_TRUE(transform.use_streaming_stores(past_cache));
    const std::byte* spectrum = transform.forward(signal.get());
    spectra.emplace_back(spectrum, spectrum + layout.spectrum.size() * sizeof(Complex));
    transform.release();
  }
  EXPECT_TRUE(spectra[0] == spectra[1]);
}

TEST_P(Fft, PlanesWithABandOfRowsMatchADirectDft) {
  if (GetParam() != "cpu") GTEST_SKIP() << "only a host leaves rows out";
  constexpr std::array shapes{std::array<Index, 3>{45, 45, 11}, std::array<Index, 3>{18, 7, 4},
                              std::array<Index, 3>{32, 20, 0}, std::array<Index, 3>{27, 34, 6},
                              std::array<Index, 3>{9, 1, 4}};
  for (std::size_t turn = 0; turn < 2 * shapes.size(); ++turn) {
    const auto [rows, columns, band] = shapes.at(turn / 2);
    const FftLibrary library = turn % 2 == 0 ? FftLibrary::fftw : FftLibrary::gpugap;
    const Index size = rows * columns;
    const auto is_in_band = [rows = rows, band = band](Index row) {
      return std::min(row, rows - row) <= band;
    };
    const auto plan = device().plan_fft(
        {.lengths = {rows, columns}, .in_place = true, .band = band, .library = library},
        Direction::both);
    const Buffer memory = device().allocate(size * sizeof(Complex));
    for (const Direction direction : {Direction::forward, Direction::inverse}) {
      const bool forward = direction == Direction::forward;
      std::vector<Complex> input(size);
      std::vector<Complex> output(size);
      for (Index i = 0; i < size; ++i) {
        if (forward || is_in_band(i / columns)) input[i] = {seeded_value(1, i), seeded_value(2, i)};
      }
      device().upload(memory.get(), input.data(), size * sizeof(Complex));
      plan->execute(direction, memory.get(), memory.get());
      device().download(output.data(), memory.get(), size * sizeof(Complex));
      for (Index k = 0; k < size; k += 7) {
        if (forward && !is_in_band(k / columns)) continue;
        EXPECT_LT((output[k] - direct_dft(input, columns, k, forward ? -1 : 1)).norm(), 1e-20)
            << rows << " rows, at " << k;
      }
    }
  }
}

#ifdef GPUGAP_HAVE_FFTW_MPI
/// The whole spectrum of one grid of the batch, on every rank, as [x][y][z].
std::vector<Complex> fftw_mpi_spectrum(const fft::Reference& input, const Communicator& ranks,
                                       const std::array<Index, 3>& grid, Index member) {
  fftw_init_threads();
  fftw_mpi_init();
  const auto [nx, ny, nz] = grid;
  std::ptrdiff_t planes = 0;
  std::ptrdiff_t first = 0;
  std::vector<Complex> own(fftw_mpi_local_size_3d(nx, ny, nz, MPI_COMM_WORLD, &planes, &first) + 1);
  auto* data = reinterpret_cast<fftw_complex*>(own.data());
  fftw_plan plan =
      fftw_mpi_plan_dft_3d(nx, ny, nz, data, data, MPI_COMM_WORLD, FFTW_FORWARD, FFTW_ESTIMATE);
  for (Index i = 0; i < planes * ny * nz; ++i) {
    own[i] = input.signal_at({member, first + i / nz / ny, i / nz % ny, i % nz});
  }
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  std::vector<Complex> whole(nx * ny * nz);
  std::copy_n(own.begin(), planes * ny * nz, whole.begin() + first * ny * nz);
  ranks.sum({&whole[0].re, 2 * whole.size()});
  return whole;
}

TEST_P(Fft, WholeGridsEqualThoseOfFftwMpi) {
  for (int i = 0; i < 30; ++i) {
    Parameters values = random_case();
    // The last has fewer planes than three or four ranks.
    values["grid"] =
        std::array{Integers{12, 10, 9}, Integers{7, 5, 16}, Integers{2, 3, 6}}.at(i % 3);
    const Context run = context("fft", values);
    const fft::Layout layout = fft::lay_out(run.parameters, ranks().rank());
    const fft::Reference reference(run.parameters, layout);
    const std::size_t bytes = layout.work_elements * (values.is("precision", "fp64") ? 16 : 8);
    const Buffer on_host = host().allocate(bytes);
    const Buffer signal = device().allocate(bytes);
    reference.write_signal(on_host.get());
    device().upload(signal.get(), on_host.get(), bytes);
    fft::Transform transform(run, layout);
    transform.allocate();
    device().download(on_host.get(), transform.forward(signal.get()), bytes);
    EXPECT_EQ(transform.shares_memory(), values.is("exchange", "shared"));
    transform.release();

    const auto [nx, ny, nz] = layout.grid;
    double worst = 0;
    double compared = 0;
    for (Index member = 0; member < values.integer("batch"); ++member) {
      const std::vector<Complex> expected =
          fftw_mpi_spectrum(reference, ranks(), layout.grid, member);
      for (Index at = 0; at < nx * ny * nz; ++at) {
        const fft::Point point{member, at / nz / ny, at / nz % ny, at % nz};
        if (!layout.spectrum.holds(point)) continue;
        worst += (reference.spectrum_at(on_host.get(), point) - expected[at]).norm();
        compared += 1;
      }
    }
    const Index kept = values.is("transform", "r2c") ? nz / 2 + 1 : nz;
    EXPECT_EQ(ranks().sum(compared), values.integer("batch") * nx * ny * kept) << values.label();
    EXPECT_LT(std::sqrt(worst), values.is("precision", "fp64") ? 2e-12 : 1e-3) << values.label();
  }
}
#else
TEST_P(Fft, WholeGridsEqualThoseOfFftwMpi) { GTEST_SKIP() << "FFTW-MPI is not installed"; }
#endif

INSTANTIATE_TEST_SUITE_P(On, Fft, each_backend(), backend_name);

}  // namespace
}  // namespace gpugap
