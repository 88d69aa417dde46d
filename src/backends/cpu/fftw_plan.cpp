#include "backends/cpu/fftw_plan.hpp"

#include <algorithm>

#include "backends/cpu/parallel.hpp"
#include "support/error.hpp"

namespace gpugap::cpu {
namespace {

struct Double {
  using Real = double;
  using Value = fftw_complex;
  using Plan = fftw_plan;
  static constexpr auto init_threads = fftw_init_threads;
  static constexpr auto use_threads = fftw_plan_with_nthreads;
  static constexpr auto time_limit = fftw_set_timelimit;
  static constexpr auto plan_c2c = fftw_plan_guru64_dft;
  static constexpr auto plan_r2c = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftw_plan_guru64_dft_c2r;
  static constexpr auto c2c = fftw_execute_dft;
  static constexpr auto r2c = fftw_execute_dft_r2c;
  static constexpr auto c2r = fftw_execute_dft_c2r;
  static constexpr auto destroy = fftw_destroy_plan;
};

struct Single {
  using Real = float;
  using Value = fftwf_complex;
  using Plan = fftwf_plan;
  static constexpr auto init_threads = fftwf_init_threads;
  static constexpr auto use_threads = fftwf_plan_with_nthreads;
  static constexpr auto time_limit = fftwf_set_timelimit;
  static constexpr auto plan_c2c = fftwf_plan_guru64_dft;
  static constexpr auto plan_r2c = fftwf_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftwf_plan_guru64_dft_c2r;
  static constexpr auto c2c = fftwf_execute_dft;
  static constexpr auto r2c = fftwf_execute_dft_r2c;
  static constexpr auto c2r = fftwf_execute_dft_c2r;
  static constexpr auto destroy = fftwf_destroy_plan;
};

constexpr double planning_limit_s = 30;
constexpr Index longest_measured = 1 << 20;  // Measuring a longer line takes minutes.

Index real_bytes(const FftShape& shape) { return shape.precision == Precision::fp64 ? 8 : 4; }

Index lines(const FftShape& shape) {
  Index count = 1;
  for (std::size_t i = 0; i + 1 < shape.lengths.size(); ++i) count *= shape.lengths[i];
  return count;
}

/// The transform's dimensions, and last the batch's.
std::vector<fftw_iodim64> dimensions_of(const FftShape& shape, bool forward) {
  const std::size_t rank = shape.lengths.size();
  std::vector<fftw_iodim64> dimensions(rank + 1);
  Index signal = 1;
  Index spectrum = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const Index length = shape.lengths[i];
    dimensions[i] = {length, signal, spectrum};
    signal *= length;
    spectrum *= shape.real && i + 1 == rank ? length / 2 + 1 : length;
  }
  dimensions[rank] = {shape.batch, signal, spectrum};
  if (!forward) {
    for (auto& dimension : dimensions) std::swap(dimension.is, dimension.os);
  }
  return dimensions;
}

}  // namespace

Index signal_bytes(const FftShape& shape) {
  return lines(shape) * shape.lengths.back() * real_bytes(shape) * (shape.real ? 1 : 2);
}

Index spectrum_bytes(const FftShape& shape) {
  if (!shape.real) return signal_bytes(shape);
  return lines(shape) * (shape.lengths.back() / 2 + 1) * real_bytes(shape) * 2;
}

int useful_threads(const FftShape& shape) {
  return static_cast<int>(std::clamp<Index>(spectrum_bytes(shape) * shape.batch / bytes_per_thread,
                                            1, omp_get_max_threads()));
}

FftwPlan::FftwPlan(const FftShape& shape, Direction direction, int threads)
    : precision_(shape.precision),
      real_(shape.real),
      forward_(direction == Direction::forward),
      measured_(std::ranges::max(shape.lengths) <= longest_measured) {
  const auto make =
      precision_ == Precision::fp64 ? &FftwPlan::plan<Double> : &FftwPlan::plan<Single>;
  (this->*make)(dimensions_of(shape, forward_), spectrum_bytes(shape) * shape.batch, shape.in_place,
                threads);
}

FftwPlan::FftwPlan(const FftLines& lines, Direction direction)
    : precision_(lines.precision),
      real_(false),
      forward_(direction == Direction::forward),
      measured_(lines.along.n <= longest_measured) {
  const auto reach = [](const fftw_iodim64& axis) {
    return (axis.n - 1) * std::max(axis.is, axis.os);
  };
  const Index bytes = (reach(lines.along) + reach(lines.across) + 1) * complex_bytes(precision_);
  const auto make =
      precision_ == Precision::fp64 ? &FftwPlan::plan<Double> : &FftwPlan::plan<Single>;
  (this->*make)({lines.along, lines.across}, bytes, true, 1);
}

template <class Api>
void FftwPlan::plan(const std::vector<fftw_iodim64>& dimensions, Index bytes, bool in_place,
                    int threads) {
  [[maybe_unused]] static const int threads_ready = Api::init_threads();
  Api::use_threads(threads);
  Api::time_limit(planning_limit_s);

  // Measuring overwrites its arrays. A shape that FFTW has met before leaves these untouched.
  const Buffer first = allocate_aligned(bytes);
  const Buffer second = allocate_aligned(in_place ? 0 : bytes);
  void* in = first.get();
  void* out = in_place ? in : second.get();

  using Real = typename Api::Real;
  using Value = typename Api::Value;
  const auto rank = static_cast<int>(dimensions.size() - 1);
  const unsigned flags = measured_ ? FFTW_MEASURE : FFTW_ESTIMATE;
  typename Api::Plan made = nullptr;
  if (!real_) {
    made = Api::plan_c2c(rank, dimensions.data(), 1, &dimensions.back(), static_cast<Value*>(in),
                         static_cast<Value*>(out), forward_ ? FFTW_FORWARD : FFTW_BACKWARD, flags);
  } else if (forward_) {
    made = Api::plan_r2c(rank, dimensions.data(), 1, &dimensions.back(), static_cast<Real*>(in),
                         static_cast<Value*>(out), flags);
  } else {
    made = Api::plan_c2r(rank, dimensions.data(), 1, &dimensions.back(), static_cast<Value*>(in),
                         static_cast<Real*>(out), flags);
  }
  if (made == nullptr) throw VendorError("fftw_plan_guru64", "FFTW cannot plan this transform");
  plan_.reset(made, Api::destroy);
}

template <class Api>
void FftwPlan::run(void* in, void* out) const {
  using Real = typename Api::Real;
  using Value = typename Api::Value;
  auto* made = static_cast<typename Api::Plan>(plan_.get());
  if (!real_) return Api::c2c(made, static_cast<Value*>(in), static_cast<Value*>(out));
  if (forward_) return Api::r2c(made, static_cast<Real*>(in), static_cast<Value*>(out));
  Api::c2r(made, static_cast<Value*>(in), static_cast<Real*>(out));
}

void FftwPlan::execute(void* in, void* out) const {
  precision_ == Precision::fp64 ? run<Double>(in, out) : run<Single>(in, out);
}

}  // namespace gpugap::cpu
