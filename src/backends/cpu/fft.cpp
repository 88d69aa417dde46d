#include <fftw3.h>
#include <fmt/format.h>

#include <optional>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/blocked_fft.hpp"
#include "backends/cpu/parallel.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using cpu::ColumnTransform;
using cpu::FftwPlan;
using cpu::PlaneTransform;

/// A contiguous batch. One large transform is one threaded FFTW call. Many are distributed over the
/// threads in cache-sized chunks, which is as fast and is planned in a fraction of the time.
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

/// Planes of which only a band of rows holds a spectrum. As in pw.x, FFTW gets no other rows.
class BandTransform {
 public:
  BandTransform(const FftShape& shape, Direction direction)
      : batch_(shape.batch),
        bytes_(cpu::signal_bytes(shape)),
        high_start_(cpu::empty_rows_of(shape).end() * bytes_ / shape.lengths[0]),
        threads_(cpu::useful_threads(shape)),
        rows_last_(direction == Direction::forward),
        columns_({{shape.lengths[0], shape.lengths[1], shape.lengths[1]}, {shape.lengths[1], 1, 1}},
                 direction),
        low_rows_(rows_of(shape, *shape.band + 1), direction) {
    if (shape.band > 0) high_rows_.emplace(rows_of(shape, *shape.band), direction);
  }

  void execute(std::byte* data, std::byte* /*the same*/) const {
    cpu::in_shares(batch_, threads_ > 1, [&](Range share) {
      for (Index i = share.first; i < share.end(); ++i) {
        std::byte* plane = data + i * bytes_;
        if (rows_last_) columns_.execute(plane, plane);
        low_rows_.execute(plane, plane);
        if (high_rows_) high_rows_->execute(plane + high_start_, plane + high_start_);
        if (!rows_last_) columns_.execute(plane, plane);
      }
    });
  }

  std::string method() const {
    return fmt::format("{}, without the empty rows", columns_.method());
  }

 private:
  static cpu::FftLines rows_of(const FftShape& shape, Index count) {
    return {{shape.lengths[1], 1, 1}, {count, shape.lengths[1], shape.lengths[1]}};
  }

  Index batch_;
  Index bytes_;
  Index high_start_;  ///< Of the negative frequencies, in bytes.
  int threads_;
  bool rows_last_;
  FftwPlan columns_;
  FftwPlan low_rows_;
  std::optional<FftwPlan> high_rows_;
};

FftShape planes_of(FftShape volume) {
  volume.batch = volume.lengths[0];
  volume.lengths.erase(volume.lengths.begin());
  return volume;
}

bool is_large_volume(const FftShape& shape) {
  return shape.lengths.size() == 3 && cpu::has_large_planes(planes_of(shape)) &&
         (shape.batch == 1 || cpu::signal_bytes(shape) % cpu::fftw_alignment == 0);
}

template <class Transform>
constexpr bool chooses_stores = requires(Transform transform) {
  transform.use_streaming_stores(true);
};

/// Large complex 3D grids, as their planes and then their columns.
template <class Planes>
class VolumeTransform {
 public:
  VolumeTransform(const FftShape& shape, Direction direction)
      : batch_(shape.batch),
        bytes_(cpu::signal_bytes(shape)),
        planes_(planes_of(shape), direction),
        columns_({.lengths = {shape.lengths[0]},
                  .batch = shape.lengths[1] * shape.lengths[2],
                  .precision = shape.precision,
                  .library = shape.library},
                 direction) {}

  void execute(std::byte* in, std::byte* out) {
    for (Index at = 0; at < batch_ * bytes_; at += bytes_) {
      planes_.execute(in + at, out + at);
      columns_.execute(out + at, out + at);
    }
  }

  bool use_streaming_stores([[maybe_unused]] bool wanted) {
    if constexpr (chooses_stores<Planes>) return planes_.use_streaming_stores(wanted);
    return false;
  }

  std::string method() const { return columns_.method() + " after planes"; }

 private:
  Index batch_;
  Index bytes_;
  Planes planes_;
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

  bool use_streaming_stores([[maybe_unused]] bool wanted) override {
    bool may = false;
    if constexpr (chooses_stores<Transform>) {
      for (std::optional<Transform>* each : {&forward_, &inverse_}) {
        if (*each) may = (*each)->use_streaming_stores(wanted);
      }
    }
    return may;
  }

  std::string method() const override { return (forward_ ? forward_ : inverse_).value().method(); }

 private:
  std::optional<Transform> forward_;
  std::optional<Transform> inverse_;
};

template <class Transform>
std::unique_ptr<FftPlan> plan_as(const FftShape& shape, Direction direction) {
  return std::make_unique<CpuFftPlan<Transform>>(shape, direction);
}

std::unique_ptr<FftPlan> plan_with_fftw(const FftShape& shape, Direction direction) {
  if (shape.interleaved) return plan_as<ColumnTransform>(shape, direction);
  if (cpu::empty_rows_of(shape).count > 0) return plan_as<BandTransform>(shape, direction);
  if (is_large_volume(shape)) return plan_as<VolumeTransform<BatchTransform>>(shape, direction);
  return plan_as<BatchTransform>(shape, direction);
}

/// Null for a shape that it leaves to FFTW.
std::unique_ptr<FftPlan> plan_with_own_code(const FftShape& shape, Direction direction) {
  if (shape.interleaved) return plan_as<ColumnTransform>(shape, direction);
  if (shape.band || cpu::has_large_planes(shape)) return plan_as<PlaneTransform>(shape, direction);
  if (is_large_volume(shape)) return plan_as<VolumeTransform<PlaneTransform>>(shape, direction);
  return nullptr;
}

/// FFTW calls itself "fftw-3.3.10-sse2-avx". A library with its interface has words of its own.
Library identify_fftw() {
  const std::string version = static_cast<const char*>(fftw_version);
  const auto parts = split(version, '-');
  const bool is_fftw = parts.size() > 1 && parts[0] == "fftw";
  return {"fftw", version, is_fftw ? fmt::format("FFTW {}", parts[1]) : version};
}

}  // namespace

std::unique_ptr<FftPlan> CpuBackend::plan_fft(const FftShape& shape, Direction direction) {
  static const Library fftw = identify_fftw();
  static const Library own{"gpugap_fft", GPUGAP_VERSION, "gpugap's own FFT"};
  auto plan = shape.library == FftLibrary::gpugap ? plan_with_own_code(shape, direction) : nullptr;
  for (const Index length : shape.lengths)
    note_use(plan && cpu::has_own_kernels(length) ? own : fftw);
  return plan ? std::move(plan) : plan_with_fftw(shape, direction);
}

}  // namespace gpugap
