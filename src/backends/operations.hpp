#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/precision.hpp"

// What the back ends are asked to do, as plain data.
namespace gpugap {

/// Memory that frees itself. It may lie on a device.
using Buffer = std::unique_ptr<std::byte, void (*)(std::byte*)>;

inline Buffer no_buffer() { return {nullptr, nullptr}; }

/// Memory that another process of the node can open by its handle. Empty if the system has none.
struct SharedMemory {
  std::shared_ptr<std::byte> memory;
  std::string handle;
};

enum class Direction { forward, inverse, both };

/// Who transforms on a host. gpugap's own code leaves small, real and 1D shapes to FFTW.
enum class FftLibrary { fftw, gpugap };

/// A batch of unnormalised transforms. The last length runs fastest.
struct FftShape {
  std::vector<Index> lengths;
  Index batch = 1;
  Precision precision = Precision::fp64;
  bool real = false;  ///< The spectrum then has n/2 + 1 values along the last length.
  bool in_place = false;
  bool interleaved = false;  ///< 1D, complex and in place, with the batch index running fastest.
  /// 2D, fp64 and in place: spectra are zero, or not wanted, past this frequency along the first
  /// length. A plan may leave that work out.
  std::optional<Index> band;
  FftLibrary library = FftLibrary::fftw;
};

/// An interleaved batch whose rows lie anywhere, each as equal runs of columns.
struct FftRows {
  struct Row {
    std::byte* start = nullptr;
    Index run_stride = 0;
  };
  std::vector<Row> rows;
  Index run_bytes = 0;
};

/// Transforms an interleaved batch on its way from one place to another.
class RowTransform {
 public:
  virtual ~RowTransform() = default;
  virtual void execute(const FftRows& in, const FftRows& out) = 0;
};

class FftPlan {
 public:
  virtual ~FftPlan() = default;
  /// Out of place, only a real inverse may spoil its input.
  virtual void execute(Direction direction, void* in, void* out) = 0;
  /// Null unless it is an interleaved batch on the host.
  virtual RowTransform* over_rows(Direction /*direction*/) { return nullptr; }
  /// Whether results are written with non-temporal stores, as large ones on a host are by default.
  /// False if the plan has no such choice.
  virtual bool use_streaming_stores(bool /*wanted*/) { return false; }
  /// How the library does it, for the record.
  virtual std::string method() const = 0;
};

/// A box of rows x columns runs of bytes. Runs and strides are multiples of 8.
struct BlockCopy {
  struct Side {
    std::byte* start = nullptr;
    Index row_stride = 0;
    Index column_stride = 0;
  };
  Side from, to;
  Index rows = 0;
  Index columns = 0;
  Index run = 0;
};

/// C = alpha op(A) op(B) + beta C, column-major, for each of a batch. No size is zero.
struct Gemm {
  bool complex = false;
  bool transpose_a = false;
  Index m = 0, n = 0, k = 0;
  double alpha = 1, beta = 0;
  const void* a = nullptr;
  Index lda = 0;
  const void* b = nullptr;
  Index ldb = 0;
  void* c = nullptr;
  Index ldc = 0;
  bool transpose_b = false;
  bool conjugate = true;  ///< Transposing also conjugates.
  Precision precision = Precision::fp64;
  Index batch = 1, stride_a = 0, stride_b = 0, stride_c = 0;
  bool tensor_cores = true;
  bool search = false;  ///< Time the library's candidates when a shape is first met.
};

/// H x = e S x, from the upper triangles. The vectors replace H, in rising order, and S is spoilt.
struct EigenProblem {
  bool complex = false;
  Index order = 0;
  double* h = nullptr;
  double* s = nullptr;
  double* values = nullptr;
};

}  // namespace gpugap
