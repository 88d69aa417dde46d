#include <algorithm>
#include <cstddef>

#include "preload/hook.hpp"

namespace gpugap::preload {
namespace {

constexpr int most_dimensions = 8;

bool is_fortran(const Arguments& call) { return call.symbol[0] != 'f'; }
bool named(const Arguments& call, std::string_view part) {
  return std::string_view(call.symbol).find(part) != std::string_view::npos;
}

/// Fortran passes the plan first, and all else by reference.
class Planner {
 public:
  explicit Planner(const Arguments& call) : call_(call), fortran_(is_fortran(call)) {}

  bool is_distributed() const { return named(call_, "_mpi_"); }
  int integer(std::size_t i) const { return fortran_ ? call_.at<int>(i + 1) : call_.integer(i); }
  int rank(std::size_t i) const { return std::clamp(integer(i), 0, most_dimensions); }
  /// From an array of T, in which lengths stand `step` apart.
  template <class T>
  std::int64_t length(std::size_t i, int which, int step = 1) const {
    const T* values = call_.as<const T*>(fortran_ ? i + 1 : i);
    return values == nullptr ? 0 : values[which * step];
  }
  std::int64_t guru_length(std::size_t i, int which) const {
    return named(call_, "guru64") ? length<std::ptrdiff_t>(i, which, 3) : length<int>(i, which, 3);
  }

 private:
  const Arguments& call_;
  bool fortran_;
};

void describe_transform(const Arguments& call, Shape& shape) {
  const Planner planner(call);
  std::array<std::int64_t, most_dimensions> grid{};
  std::int64_t batch = 1;
  int rank = 0;
  for (const char* fixed : {"_1d", "_2d", "_3d"}) {
    if (named(call, fixed)) rank = fixed[1] - '0';
  }
  if (rank > 0) {
    for (int i = 0; i < rank; ++i) grid[i] = planner.integer(i);
  } else if (named(call, "guru")) {
    rank = planner.rank(0);
    for (int i = 0; i < rank; ++i) grid[i] = planner.guru_length(1, i);
    for (int i = 0; i < planner.rank(2); ++i) batch *= planner.guru_length(3, i);
  } else {
    rank = planner.rank(0);
    for (int i = 0; i < rank; ++i) {
      grid[i] = planner.is_distributed() ? planner.length<std::ptrdiff_t>(1, i)
                                         : planner.length<int>(1, i);
    }
    if (named(call, "many")) batch = planner.integer(2);
  }
  if (rank == 0) return;
  if (is_fortran(call)) std::reverse(grid.begin(), grid.begin() + rank);
  shape.lengths("grid", std::span(grid).first(rank));
  shape.length("batch", batch);
  const bool real = named(call, "r2c") || named(call, "c2r");
  shape.word("transform", named(call, "r2r") ? "r2r" : (real ? "r2c" : "c2c"));
  shape.word("precision", named(call, "fftwf_") || named(call, "sfftw_") ? "fp32" : "fp64");
}

Word handle_in(const Arguments& call) {
  return is_fortran(call) ? call.at<Word>(0) : call.words[0];
}

constexpr Treatment planning{
    Family::fft, Group::fft, Use::plan,
    [](const Arguments& call, Shape& shape) { shape.plans(plan_from(call, describe_transform)); },
    [](const Arguments& call, Word result) {
      const Word handle = is_fortran(call) ? call.at<Word>(0) : result;
      if (handle != 0) remember_plan(handle, plan_from(call, describe_transform));
    }};
constexpr Treatment transform{
    Family::fft, Group::fft, Use::work,
    [](const Arguments& call, Shape& shape) { shape.runs(find_plan(handle_in(call))); }};
// Before the call: after it, another thread may already have been given the same address.
constexpr Treatment destroying{
    Family::fft, Group::fft, Use::release,
    [](const Arguments& call, Shape& /*shape*/) { remember_plan(handle_in(call), nullptr); }};

}  // namespace

#define FFTW_C(count, name, treatment) \
  GPUGAP_HOOK(count, fftw_##name, treatment) GPUGAP_HOOK(count, fftwf_##name, treatment)
#define FFTW(count, name, treatment)                                \
  FFTW_C(count, name, treatment)                                    \
  GPUGAP_HOOK_AS(count, dfftw_##name##_, "dfftw_" #name, treatment) \
  GPUGAP_HOOK_AS(count, sfftw_##name##_, "sfftw_" #name, treatment)
// clang-format off
#define FFTW_KIND(kind)                                                                \
  FFTW(6, execute_##kind, transform)                                                   \
  FFTW(16, plan_##kind, planning) FFTW(16, plan_many_##kind, planning)                 \
  FFTW(16, plan_##kind##_1d, planning) FFTW(16, plan_##kind##_2d, planning)            \
  FFTW(16, plan_##kind##_3d, planning)                                                 \
  FFTW_C(16, plan_guru_##kind, planning) FFTW_C(16, plan_guru64_##kind, planning) \
  FFTW_C(6, mpi_execute_##kind, transform)                                             \
  FFTW_C(16, mpi_plan_##kind, planning) FFTW_C(16, mpi_plan_many_##kind, planning)     \
  FFTW_C(16, mpi_plan_##kind##_2d, planning) FFTW_C(16, mpi_plan_##kind##_3d, planning)

FFTW_KIND(dft) FFTW_KIND(dft_r2c) FFTW_KIND(dft_c2r) FFTW_KIND(r2r)
FFTW(6, execute, transform) FFTW(6, destroy_plan, destroying)
FFTW(6, execute_split_dft, transform) FFTW_C(16, plan_guru_split_dft, planning)
FFTW_C(16, mpi_plan_dft_1d, planning)
// clang-format on

}  // namespace gpugap::preload
