#include <fftw3.h>
#include <fmt/format.h>

#include <optional>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/blocked_fft.hpp"
#include "backends/cpu/parallel.hpp"

namespace gpugap {
namespace {

using cpu::ColumnTransform;
using cpu::FftwPlan;
using cpu::PlaneTransform;

/// A contiguous batch. One large transform is one threaded FFTW call. Many are dealt to the threads
/// in cache-sized chunks, which is as fast and is planned in a fraction of the time.
class BatchTransform {
 public:
  BatchTransform(FftShape shape, Direction direction)
      : batch_(shape.batch),
        in_bytes_(cpu::signal_bytes(shape)),
        out_bytes_(cpu::spectrum_bytes(shape)),
        threads_(cpu::useful_threads(shape)) {
    if (direction == Direction::inverse) std::swap(in_bytes_, out_bytes_);
    // Every chunk must be aligned as the first is.
    Index step = 1;
    while (step * in_bytes_ % cpu::fftw_alignment != 0 ||
           step * out_bytes_ % cpu::fftw_alignment != 0)
      step *= 2;
    chunk_ = round_up(std::max<Index>(cpu::bytes_per_thread / in_bytes_, 1), step);
    if (batch_ < chunk_ * threads_) chunk_ = batch_;

    shape.batch = chunk_;
    whole_.emplace(shape, direction, chunk_ == batch_ ? threads_ : 1);
    shape.batch = batch_ % chunk_;
    if (shape.batch > 0) rest_.emplace(shape, direction, 1);
  }

  void execute(std::byte* in, std::byte* out) const {
    if (chunk_ == batch_) return whole_->execute(in, out);
    cpu::in_shares(divide_up(batch_, chunk_), threads_ > 1, [&](Range share) {
      for (Index first = share.first * chunk_; first < share.end() * chunk_; first += chunk_) {
        const FftwPlan& plan = first + chunk_ <= batch_ ? *whole_ : *rest_;
        plan.execute(in + first * in_bytes_, out + first * out_bytes_);
      }
    });
  }

  std::string method() const { return fmt::format("{}, {} in a call", whole_->method(), chunk_); }

 private:
  Index batch_;
  Index in_bytes_;
  Index out_bytes_;
  int threads_;
  Index chunk_ = 1;
  std::optional<FftwPlan> whole_;
  std::optional<FftwPlan> rest_;
};

/// Large complex 3D grids, as their planes and then their columns.
class VolumeTransform {
 public:
  static bool suits(const FftShape& shape) {
    return shape.lengths.size() == 3 && PlaneTransform::suits(planes_of(shape));
  }

  VolumeTransform(const FftShape& shape, Direction direction)
      : batch_(shape.batch),
        bytes_(cpu::signal_bytes(shape)),
        planes_(planes_of(shape), direction),
        columns_({.lengths = {shape.lengths[0]},
                  .batch = shape.lengths[1] * shape.lengths[2],
                  .precision = shape.precision},
                 direction) {}

  void execute(std::byte* in, std::byte* out) {
    for (Index at = 0; at < batch_ * bytes_; at += bytes_) {
      planes_.execute(in + at, out + at);
      columns_.execute(out + at, out + at);
    }
  }

  bool store_past_cache(bool wanted) { return planes_.store_past_cache(wanted); }

  std::string method() const { return columns_.method() + " after padded planes"; }

 private:
  static FftShape planes_of(FftShape shape) {
    shape.batch = shape.lengths[0];
    shape.lengths.erase(shape.lengths.begin());
    return shape;
  }

  Index batch_;
  Index bytes_;
  PlaneTransform planes_;
  ColumnTransform columns_;
};

template <class Transform>
class CpuFftPlan final : public FftPlan {
 public:
  CpuFftPlan(const FftShape& shape, Direction direction) {
    if (direction != Direction::inverse) forward_.emplace(shape, Direction::forward);
    if (direction != Direction::forward) inverse_.emplace(shape, Direction::inverse);
  }

  void execute(Direction direction, void* in, void* out) override {
    (direction == Direction::forward ? forward_ : inverse_)
        .value()
        .execute(static_cast<std::byte*>(in), static_cast<std::byte*>(out));
  }

  RowTransform* over_rows([[maybe_unused]] Direction direction) override {
    if constexpr (std::is_base_of_v<RowTransform, Transform>)
      return &(direction == Direction::forward ? forward_ : inverse_).value();
    return nullptr;
  }

  bool store_past_cache([[maybe_unused]] bool wanted) override {
    bool may = false;
    if constexpr (!std::is_same_v<Transform, BatchTransform>) {
      for (std::optional<Transform>* each : {&forward_, &inverse_}) {
        if (*each) may = (*each)->store_past_cache(wanted);
      }
    }
    return may;
  }

  std::string method() const override { return (forward_ ? forward_ : inverse_).value().method(); }

 private:
  std::optional<Transform> forward_;
  std::optional<Transform> inverse_;
};

}  // namespace

std::string CpuBackend::fft_library() { return static_cast<const char*>(fftw_version); }

std::unique_ptr<FftPlan> CpuBackend::plan_fft(const FftShape& shape, Direction direction) {
  if (shape.interleaved) return std::make_unique<CpuFftPlan<ColumnTransform>>(shape, direction);
  if (PlaneTransform::suits(shape))
    return std::make_unique<CpuFftPlan<PlaneTransform>>(shape, direction);
  if (VolumeTransform::suits(shape))
    return std::make_unique<CpuFftPlan<VolumeTransform>>(shape, direction);
  return std::make_unique<CpuFftPlan<BatchTransform>>(shape, direction);
}

}  // namespace gpugap
