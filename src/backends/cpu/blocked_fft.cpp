#include "backends/cpu/blocked_fft.hpp"

#include <fmt/format.h>

#include <cstring>

#include "backends/cpu/parallel.hpp"
#include "backends/cpu/streaming.hpp"

namespace gpugap::cpu {
namespace {

Index odd_lines(Index bytes) { return (divide_up(bytes, line_bytes) | 1) * line_bytes; }

/// Wider panels reach memory in longer runs, as long as they fit the cache.
Index panel_bytes_for(Index length, Index row_bytes) {
  constexpr Index cached_bytes = 1 << 19;
  constexpr Index widest = 32;
  const Index lines = std::clamp<Index>(cached_bytes / length / line_bytes, 2, widest);
  return std::min(round_up(row_bytes, line_bytes), lines * line_bytes);
}

/// Zeros, since the columns that a last panel or the padding leaves over are transformed too.
Buffer block_for_each_thread(Index bytes) {
  Buffer blocks = allocate_aligned(bytes * omp_get_max_threads());
  in_shares(omp_get_max_threads(), true, [&](Range share) {
    std::memset(blocks.get() + share.first * bytes, 0, share.count * bytes);
  });
  return blocks;
}

/// Calls visit(row, place in the array, place in the panel's row, bytes) for each piece of each
/// row.
template <class Visit>
void for_each_piece(const FftRows& array, Range bytes, const Visit& visit) {
  for (Index at = bytes.first; at < bytes.end();) {
    const Index run = at / array.run_bytes;
    const Index offset = at % array.run_bytes;
    const Index count = std::min(array.run_bytes - offset, bytes.end() - at);
    Index index = 0;
    for (const FftRows::Row& row : array.rows)
      visit(index++, row.start + run * row.run_stride + offset, at - bytes.first, count);
    at += count;
  }
}

}  // namespace

Range empty_rows_of(const FftShape& shape) {
  const Index count = shape.band ? shape.lengths[0] - 2 * *shape.band - 1 : 0;
  return count > 0 ? Range{*shape.band + 1, count} : Range{};
}

bool has_large_planes(const FftShape& shape) {
  constexpr Index shortest = 32;
  constexpr Index largest_plane_bytes = 16 << 20;
  const Index threads = useful_threads(shape);
  const Index bytes = signal_bytes(shape);
  return shape.lengths.size() == 2 && !shape.real && !shape.in_place &&
         std::ranges::min(shape.lengths) >= shortest && bytes <= largest_plane_bytes &&
         shape.batch >= 2 * threads && outgrows_cache(bytes * shape.batch / threads);
}

ColumnTransform::ColumnTransform(const FftShape& shape, Direction direction)
    : length_(shape.lengths[0]),
      element_bytes_(complex_bytes(shape.precision)),
      row_bytes_(shape.batch * element_bytes_),
      panel_bytes_(panel_bytes_for(length_, row_bytes_)),
      stride_bytes_(odd_lines(panel_bytes_)),
      threads_(useful_threads(shape)),
      outgrows_cache_(outgrows_cache(length_ * row_bytes_ / threads_)),
      columns_(length_, stride_bytes_, shape.precision, direction, shape.library),
      blocks_(block_for_each_thread(length_ * stride_bytes_)),
      contiguous_{std::vector<FftRows::Row>(length_), row_bytes_} {}

void ColumnTransform::execute(std::byte* data, std::byte* /*the same*/) {
  for (Index row = 0; row < length_; ++row) contiguous_.rows[row].start = data + row * row_bytes_;
  execute(contiguous_, contiguous_);
}

void ColumnTransform::execute(const FftRows& in, const FftRows& out) {
  in_shares(divide_up(row_bytes_, line_bytes), threads_ > 1, [&](Range lines) {
    const Index end = std::min(lines.end() * line_bytes, row_bytes_);
    for (Index at = lines.first * line_bytes; at < end; at += panel_bytes_)
      transform_panel(in, out, {at, std::min(panel_bytes_, end - at)});
    finish_stores();
  });
}

void ColumnTransform::transform_panel(const FftRows& in, const FftRows& out, Range bytes) const {
  const bool streaming = streaming_ && outgrows_cache_ && &in != &out;
  std::byte* block = blocks_.get() + length_ * stride_bytes_ * omp_get_thread_num();
  for_each_piece(in, bytes, [&](Index row, const std::byte* from, Index at, Index count) {
    std::memcpy(block + row * stride_bytes_ + at, from, count);
  });
  columns_.execute(block, bytes.count);
  for_each_piece(out, bytes, [&](Index row, std::byte* to, Index at, Index count) {
    store(to, block + columns_.places()[row] * stride_bytes_ + at, count, streaming);
  });
}

bool ColumnTransform::use_streaming_stores(bool wanted) {
  streaming_ = wanted;
  return outgrows_cache_;
}

std::string ColumnTransform::method() const {
  return fmt::format("{}, panels of {} columns", columns_.method(), panel_bytes_ / element_bytes_);
}

PlaneTransform::PlaneTransform(const FftShape& shape, Direction direction)
    : batch_(shape.batch),
      height_(shape.lengths[0]),
      row_bytes_(shape.lengths[1] * complex_bytes(shape.precision)),
      padded_bytes_(odd_lines(row_bytes_)),
      empty_rows_(empty_rows_of(shape)),
      rows_last_(empty_rows_.count > 0 && direction == Direction::forward),
      threads_(useful_threads(shape)),
      streaming_(!shape.in_place),
      columns_(height_, padded_bytes_, shape.precision, direction, FftLibrary::gpugap),
      rows_(shape.lengths[1], shape.precision, direction),
      thread_bytes_(height_ * padded_bytes_ + rows_.strip_bytes()),
      blocks_(block_for_each_thread(thread_bytes_)) {}

void PlaneTransform::execute(std::byte* in, std::byte* out) const {
  in_shares(batch_, threads_ > 1, [&](Range share) {
    std::byte* block = blocks_.get() + thread_bytes_ * omp_get_thread_num();
    for (Index plane = share.first; plane < share.end(); ++plane) {
      const Index at = plane * height_ * row_bytes_;
      rows_last_ ? columns_then_rows(in + at, block, out + at)
                 : rows_then_columns(in + at, block, out + at);
    }
    finish_stores();
  });
}

template <class From, class To>
void PlaneTransform::transform_rows(std::byte* block, const From& from, const To& to) const {
  const Index count = height_ - empty_rows_.count;
  for (Index first = 0; first < count; first += rows_.rows()) {
    RowFft::Rows<const std::byte> before{};
    RowFft::Rows<std::byte> after{};
    for (Index i = 0; i < rows_.rows(); ++i) {
      Index row = std::min(first + i, count - 1);
      if (row >= empty_rows_.first) row += empty_rows_.count;
      before[i] = from(row);
      after[i] = to(row);
    }
    rows_.execute(before, block + height_ * padded_bytes_, after);
  }
}

void PlaneTransform::rows_then_columns(const std::byte* in, std::byte* block,
                                       std::byte* out) const {
  transform_rows(
      block, [&](Index row) { return in + row * row_bytes_; },
      [&](Index row) { return block + row * padded_bytes_; });
  std::memset(block + empty_rows_.first * padded_bytes_, 0, empty_rows_.count * padded_bytes_);
  columns_.execute(block, row_bytes_);
  for (Index row = 0; row < height_; ++row) {
    store(out + row * row_bytes_, block + columns_.places()[row] * padded_bytes_, row_bytes_,
          streaming_);
  }
}

void PlaneTransform::columns_then_rows(const std::byte* in, std::byte* block,
                                       std::byte* out) const {
  for (Index row = 0; row < height_; ++row)
    std::memcpy(block + row * padded_bytes_, in + row * row_bytes_, row_bytes_);
  columns_.execute(block, row_bytes_);
  transform_rows(
      block, [&](Index row) { return block + columns_.places()[row] * padded_bytes_; },
      [&](Index row) { return out + row * row_bytes_; });
}

bool PlaneTransform::use_streaming_stores(bool wanted) {
  streaming_ = wanted;
  return true;
}

std::string PlaneTransform::method() const {
  return fmt::format("{} by {}, {}", columns_.method(), rows_.method(),
                     empty_rows_.count > 0 ? "without the empty rows" : "in padded planes");
}

}  // namespace gpugap::cpu
