// Each result is held to a naive transform, and all of them are summed up bit by bit.
#include <fftw3.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <complex>
#include <mutex>
#include <numbers>
#include <random>
#include <string_view>

#include "scenarios.hpp"

namespace {

using Complex = std::complex<double>;
using Values = std::vector<Complex>;

fftw_complex* raw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

Values noise(std::size_t count, std::mt19937& random) {
  Values values(count);
  std::uniform_real_distribution<double> part(-1, 1);
  for (Complex& each : values) each = {part(random), part(random)};
  return values;
}

void expect_transform(const Values& input, const Complex* output, int sign) {
  const std::size_t length = input.size();
  for (std::size_t k = 0; k < length; ++k) {
    Complex sum;
    for (std::size_t i = 0; i < length; ++i)
      sum +=
          input[i] * std::polar(1.0, sign * 2 * std::numbers::pi * double(i * k) / double(length));
    expect(std::abs(sum - output[k]) < 1e-10);
  }
}

void use_once(int length, unsigned flags = FFTW_ESTIMATE) {
  static std::mt19937 random;
  const Values input = noise(length, random);
  alignas(64) static std::array<Complex, 256> values;
  fftw_plan plan =
      fftw_plan_dft_1d(length, raw(values.data()), raw(values.data()), FFTW_FORWARD, flags);
  std::ranges::copy(input, values.begin());
  fftw_execute(plan);
  expect_transform(input, values.data(), FFTW_FORWARD);
  fftw_destroy_plan(plan);
}

/// Plans for any place in one array, with several alive at once, by every kind of planner.
void any_plan_on_any_arrays() {
  std::mt19937 random(3);
  alignas(64) static std::array<double, 4096> memory;
  std::ranges::generate(memory, [&] { return double(random() % 1000); });
  std::array<fftw_plan, 3> alive{};
  std::size_t digest = 0;
  for (int step = 0; step < 4000; ++step) {
    const std::size_t at = random() % 2 + 8 * (random() % 100);
    double* in = &memory[at];
    double* out = random() % 2 == 0 ? in : &memory[2048 + at % 8 + 8 * (random() % 100)];
    auto* complex_in = reinterpret_cast<fftw_complex*>(in);
    auto* complex_out = reinterpret_cast<fftw_complex*>(out);
    const int pick = static_cast<int>(random() % 2);
    const std::array<int, 2> lengths{6, 4 + pick};
    const fftw_iodim64 side{16, 1, 1 + (in == out ? 0 : pick)};
    const fftw_r2r_kind kind = pick == 0 ? FFTW_REDFT10 : FFTW_RODFT01;
    fftw_plan& plan = alive[random() % alive.size()];
    fftw_destroy_plan(plan);
    switch (random() % 6) {
      case 0:
        plan = fftw_plan_dft_1d(30, complex_in, complex_out, 2 * pick - 1, FFTW_ESTIMATE);
        break;
      case 1: plan = fftw_plan_dft_r2c(2, lengths.data(), in, complex_out, FFTW_ESTIMATE); break;
      case 2: plan = fftw_plan_dft_c2r_2d(6, 4 + pick, complex_in, out, FFTW_ESTIMATE); break;
      case 3: plan = fftw_plan_r2r(1, lengths.data(), in, out, &kind, FFTW_ESTIMATE); break;
      case 4:
        plan =
            fftw_plan_guru64_dft(1, &side, 0, nullptr, complex_in, complex_out, 1, FFTW_ESTIMATE);
        break;
      default:
        plan = fftw_plan_many_dft(1, lengths.data(), 3, complex_in, nullptr, 1, 6 + pick,
                                  complex_out, nullptr, 1, 6 + pick, 1, FFTW_ESTIMATE);
    }
    for (fftw_plan each : alive) {
      if (each != nullptr) fftw_execute(each);
    }
    digest ^=
        std::hash<std::string_view>()({reinterpret_cast<char*>(memory.data()), sizeof memory});
    for (double& each : memory) each = std::fmod(each, 1000);
  }
  std::printf("%zx\n", digest);
}

void threads_plan_under_their_own_lock() {
  std::mutex planner;
  in_threads(4, [&](int thread) {
    std::mt19937 random(thread);
    for (int turn = 0; turn < 200; ++turn) {
      Values input = noise(24, random);
      Values output(24);
      std::unique_lock lock(planner);
      fftw_plan plan =
          fftw_plan_dft_1d(24, raw(input.data()), raw(output.data()), 1, FFTW_ESTIMATE);
      lock.unlock();
      fftw_execute(plan);
      expect_transform(input, output.data(), 1);
      lock.lock();
      fftw_destroy_plan(plan);
    }
  });
}

void the_planner_starts_afresh() {
  for (const auto afresh :
       {fftw_cleanup, +[] { fftw_plan_with_nthreads(2); }, fftw_cleanup_threads}) {
    for (int turn = 0; turn < 3; ++turn) use_once(60);
    afresh();
  }
  use_once(60, FFTW_MEASURE);
  for (int turn = 0; turn < 2; ++turn) use_once(60, FFTW_WISDOM_ONLY);
  fftw_forget_wisdom();
  alignas(64) std::array<Complex, 60> values;
  expect(fftw_plan_dft_1d(60, raw(values.data()), raw(values.data()), FFTW_FORWARD,
                          FFTW_WISDOM_ONLY) == nullptr);
}

void more_shapes_than_are_kept() {
  for (int length = 2; length < 200; ++length) use_once(length);
  use_once(2);
  use_once(199);
}

void a_child_goes_on() {
  use_once(60);
  const pid_t child = fork();
  use_once(60);
  if (child == 0) std::_Exit(0);
  int status = 1;
  waitpid(child, &status, 0);
  check(status);
}

}  // namespace

int main(int argc, char** argv) {
  return run_scenario(argc, argv,
                      {{"any", any_plan_on_any_arrays},
                       {"threads", threads_plan_under_their_own_lock},
                       {"afresh", the_planner_starts_afresh},
                       {"many", more_shapes_than_are_kept},
                       {"fork", a_child_goes_on}});
}
