#include <fftw3.h>
#include <fmt/format.h>

#include <cstring>
#include <optional>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/fftw_plan.hpp"
#include "backends/cpu/parallel.hpp"

namespace gpugap {
namespace {

using cpu::FftwPlan;

constexpr Index bytes_per_thread = 1 << 16;  // With less, a thread costs more than it gives.

int useful_threads(const FftShape& shape) {
  return static_cast<int>(std::clamp<Index>(
      cpu::spectrum_bytes(shape) * shape.batch / bytes_per_thread, 1, omp_get_max_threads()));
}

/// A contiguous batch. One large transform is one threaded FFTW call. Many are dealt to the threads
/// in cache-sized chunks, which is as fast and is planned in a fraction of the time.
class BatchTransform {
 public:
  BatchTransform(FftShape shape, Direction direction)
      : batch_(shape.batch),
        in_bytes_(cpu::signal_bytes(shape)),
        out_bytes_(cpu::spectrum_bytes(shape)),
        threads_(useful_threads(shape)) {
    if (direction == Direction::inverse) std::swap(in_bytes_, out_bytes_);
    // Every chunk must be aligned as the first is, to FFTW's 16 bytes.
    Index step = 1;
    while (step * in_bytes_ % 16 != 0 || step * out_bytes_ % 16 != 0) step *= 2;
    chunk_ = divide_up(std::max<Index>(bytes_per_thread / in_bytes_, 1), step) * step;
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

  std::string method() const {
    return fmt::format("{}, {} in a call", whole_->measured() ? "FFTW_MEASURE" : "FFTW_ESTIMATE",
                       chunk_);
  }

 private:
  Index batch_;
  Index in_bytes_;
  Index out_bytes_;
  int threads_;
  Index chunk_ = 1;
  std::optional<FftwPlan> whole_;
  std::optional<FftwPlan> rest_;
};

/// An interleaved batch. Its long strides defeat the cache, most of all at powers of two, so a few
/// columns at a time are copied into a compact tile and transformed there.
class TiledTransform {
 public:
  TiledTransform(const FftShape& shape, Direction direction)
      : length_(shape.lengths[0]),
        element_bytes_(cpu::signal_bytes(shape) / length_),
        stride_(shape.batch * element_bytes_),
        threaded_(useful_threads(shape) > 1),
        plan_({.lengths = shape.lengths,
               .batch = width / element_bytes_,
               .precision = shape.precision,
               .interleaved = true},
              direction, 1),
        tiles_(cpu::allocate_aligned(2 * length_ * width * omp_get_max_threads())) {
    std::memset(tiles_.get(), 0, 2 * length_ * width * omp_get_max_threads());
  }

  void execute(std::byte* data, std::byte* /*the same*/) const {
    cpu::in_shares(divide_up(stride_, width), threaded_, [&](Range share) {
      std::byte* in = tiles_.get() + 2 * length_ * width * omp_get_thread_num();
      std::byte* out = in + length_ * width;
      for (Index first = share.first * width; first < share.end() * width; first += width) {
        const Index bytes = std::min(width, stride_ - first);
        for (Index row = 0; row < length_; ++row) {
          const std::byte* from = data + row * stride_ + first;
          copy_row(in + row * width, from, bytes);
          // The hardware follows only a few streams, and here every row is one.
          for (Index line = width; line < 2 * width; line += 64)
            __builtin_prefetch(from + line, 1, 2);
        }
        plan_.execute(in, out);
        for (Index row = 0; row < length_; ++row)
          copy_row(data + row * stride_ + first, out + row * width, bytes);
      }
    });
  }

  std::string method() const {
    return fmt::format("FFTW_MEASURE, tiles of {} columns", width / element_bytes_);
  }

 private:
  static constexpr Index width = 192;  // Bytes: whole cache lines, but no power of two.

  static void copy_row(std::byte* to, const std::byte* from, Index bytes) {
    // A constant size is copied inline.
    bytes == width ? std::memcpy(to, from, width) : std::memcpy(to, from, bytes);
  }

  Index length_;
  Index element_bytes_;
  Index stride_;
  bool threaded_;
  FftwPlan plan_;
  Buffer tiles_;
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

  std::string method() const override { return (forward_ ? forward_ : inverse_).value().method(); }

 private:
  std::optional<Transform> forward_;
  std::optional<Transform> inverse_;
};

}  // namespace

std::string CpuBackend::fft_library() { return static_cast<const char*>(fftw_version); }

std::unique_ptr<FftPlan> CpuBackend::plan_fft(const FftShape& shape, Direction direction) {
  if (shape.interleaved) return std::make_unique<CpuFftPlan<TiledTransform>>(shape, direction);
  return std::make_unique<CpuFftPlan<BatchTransform>>(shape, direction);
}

}  // namespace gpugap
