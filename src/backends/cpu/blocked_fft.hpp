#pragma once

#include "backends/cpu/row_fft.hpp"

// Long strides defeat the cache, most of all at powers of two. These transforms work in a block of
// each thread's own, whose rows are an odd number of cache lines apart.
namespace gpugap::cpu {

/// The rows of a plane that lie beyond the shape's band.
Range empty_rows_of(const FftShape& shape);
/// Whether it is a batch of complex planes that together outgrow the cache.
bool has_large_planes(const FftShape& shape);

/// An interleaved batch, a panel of columns at a time.
class ColumnTransform final : public RowTransform {
 public:
  ColumnTransform(const FftShape& shape, Direction direction);

  void execute(std::byte* data, std::byte* /*the same*/);
  void execute(const FftRows& in, const FftRows& out) override;
  bool use_streaming_stores(bool wanted);
  std::string method() const;

 private:
  void transform_panel(const FftRows& in, const FftRows& out, Range bytes) const;

  Index length_;
  Index element_bytes_;
  Index row_bytes_;
  Index panel_bytes_;
  Index stride_bytes_;
  int threads_;
  bool outgrows_cache_;
  bool streaming_ = true;
  StripFft columns_;
  Buffer blocks_;
  FftRows contiguous_;
};

/// gpugap's own code for a batch of complex planes that are large, or of which only a band of rows
/// holds a spectrum. A plane's rows are transformed on their way into or out of the block, and its
/// columns in it.
class PlaneTransform {
 public:
  PlaneTransform(const FftShape& shape, Direction direction);

  void execute(std::byte* in, std::byte* out) const;
  bool use_streaming_stores(bool wanted);
  std::string method() const;

 private:
  void rows_then_columns(const std::byte* in, std::byte* block, std::byte* out) const;
  void columns_then_rows(const std::byte* in, std::byte* block, std::byte* out) const;
  template <class From, class To>
  void transform_rows(std::byte* block, const From& from, const To& to) const;

  Index batch_;
  Index height_;
  Index row_bytes_;
  Index padded_bytes_;
  Range empty_rows_;
  bool rows_last_;
  int threads_;
  bool streaming_;
  StripFft columns_;
  RowFft rows_;
  Index thread_bytes_;  ///< A block, and after it the rows' strip.
  Buffer blocks_;
};

}  // namespace gpugap::cpu
