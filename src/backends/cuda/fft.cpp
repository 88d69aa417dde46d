#include <cufftXt.h>

#include <optional>

#include "backends/cuda/backend.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

void check(cufftResult status, const char* call, CallSite site = CallSite()) {
  switch (status) {
    case CUFFT_SUCCESS: return;
    case CUFFT_ALLOC_FAILED: cuda::fail(call, "its work space does not fit in device memory", site);
    case CUFFT_INVALID_SIZE: cuda::fail(call, "cuFFT does not support this size", site);
    default: cuda::fail(call, "cuFFT status " + std::to_string(status), site);
  }
}

cufftType type_of(const FftShape& shape, Direction direction) {
  const bool wide = shape.precision == Precision::fp64;
  if (!shape.real) return wide ? CUFFT_Z2Z : CUFFT_C2C;
  if (direction == Direction::forward) return wide ? CUFFT_D2Z : CUFFT_R2C;
  return wide ? CUFFT_Z2D : CUFFT_C2R;
}

class Handle {
 public:
  Handle() { check(cufftCreate(&handle_), "cufftCreate"); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { cufftDestroy(handle_); }
  cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

class CudaFftPlan final : public FftPlan {
 public:
  CudaFftPlan(const FftShape& shape, Direction direction, cudaStream_t stream) {
    make(first_, shape, direction == Direction::both ? Direction::forward : direction, stream);
    // A complex plan serves both directions.
    if (shape.real && direction == Direction::both) {
      make(inverse_.emplace(), shape, Direction::inverse, stream);
    }
  }

  void execute(Direction direction, void* in, void* out) override {
    const bool forward = direction == Direction::forward;
    const Handle& handle = !forward && inverse_ ? *inverse_ : first_;
    check(cufftXtExec(handle.get(), in, out, forward ? CUFFT_FORWARD : CUFFT_INVERSE),
          "cufftXtExec");
  }

  std::string method() const override {
    return "cuFFT, " + format_bytes(static_cast<double>(work_bytes_)) + " of work space";
  }

 private:
  void make(const Handle& handle, const FftShape& shape, Direction direction, cudaStream_t stream) {
    std::vector<long long> lengths(shape.lengths.begin(), shape.lengths.end());
    long long* embedding = shape.interleaved ? lengths.data() : nullptr;
    const long long stride = shape.interleaved ? shape.batch : 1;
    std::size_t bytes = 0;
    check(cufftMakePlanMany64(handle.get(), static_cast<int>(lengths.size()), lengths.data(),
                              embedding, stride, 1, embedding, stride, 1, type_of(shape, direction),
                              shape.batch, &bytes),
          "cufftMakePlanMany64");
    check(cufftSetStream(handle.get(), stream), "cufftSetStream");
    work_bytes_ += bytes;
  }

  Handle first_;
  std::optional<Handle> inverse_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

std::unique_ptr<FftPlan> CudaBackend::plan_fft(const FftShape& shape, Direction direction) {
  static const Library cufft = cuda::identify("cufft", "cuFFT", cufftGetProperty);
  note_use(cufft);
  return std::make_unique<CudaFftPlan>(shape, direction, stream());
}

}  // namespace gpugap
