#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "backends/convolution.hpp"
#include "backends/loops.hpp"
#include "backends/operations.hpp"
#include "results/details.hpp"
#include "support/error.hpp"
#include "support/parameters.hpp"
#include "timing/clock.hpp"

namespace gpugap {

/// A numerical library, as a run records it.
struct Library {
  std::string key;      ///< Of the run's details: "fftw".
  std::string version;  ///< In the library's own words.
  std::string title;    ///< For people: "FFTW 3.3.10".
};

/// One processor and its memory. Work runs in the order asked, and may still be queued when a call
/// returns. A library's failure throws VendorError.
class Backend : public Loops {
 public:
  /// What runs a workload's bodies: the back end itself, unless another has been put in its place.
  Loops& loops() { return guest_ != nullptr ? *guest_ : *this; }
  void use_loops(Loops* guest) { guest_ = guest; }
  /// A GPU's queue, for such a guest or for NCCL.
  virtual void* native_stream() { return nullptr; }

  /// Null where work runs on the host.
  virtual DeviceClock* clock() = 0;
  bool is_gpu() { return clock() != nullptr; }
  virtual void synchronize() = 0;
  /// Whether synchronize() would return at once.
  virtual bool is_idle() { return true; }
  /// The versions of its driver and run time, for the record.
  virtual RunDetails versions() { return {}; }
  /// Those that it has given work to since the last call.
  std::vector<const Library*> take_used_libraries() { return std::exchange(used_, {}); }
  /// The bytes that a device can still give.
  virtual double free_memory() { return std::numeric_limits<double>::infinity(); }

  /// The size of one rank's array that is several times its share of any cache.
  virtual Index bytes_beyond_cache(int ranks) { return Index{std::max(256 / ranks, 16)} << 20; }

  virtual Buffer allocate(std::size_t bytes) = 0;
  /// Host memory that this back end copies to and from at full speed.
  virtual Buffer allocate_pinned(std::size_t bytes) = 0;
  /// Makes ordinary memory as fast, for as long as the result lives.
  virtual std::shared_ptr<void> register_host(void* /*start*/, std::size_t /*bytes*/) { return {}; }
  virtual SharedMemory allocate_shared(std::size_t bytes) = 0;
  /// Null if this process may not.
  virtual std::shared_ptr<std::byte> open_shared(const std::string& handle) = 0;
  /// These two return when the host's side may be used again.
  virtual void upload(void* to, const void* host, std::size_t bytes) = 0;
  virtual void download(void* host, const void* from, std::size_t bytes) = 0;
  /// Either side may lie on the host.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy_blocks(const BlockCopy& blocks) = 0;
  virtual void fill(void* to, unsigned char byte, std::size_t bytes) = 0;

  virtual std::unique_ptr<FftPlan> plan_fft(const FftShape& shape, Direction direction) = 0;
  virtual void gemm(const Gemm& product) = 0;
  virtual Method last_gemm() = 0;
  /// Null if no library here does it well, which leaves it to im2col.
  virtual std::unique_ptr<ConvPlan> plan_convolution(const ConvShape& shape) = 0;
  /// Changes the layout or the sizes. What `from` lacks becomes zero.
  virtual void copy_tensor(const Tensor& to, const Tensor& from) = 0;
  /// Whether its products, or its convolutions, gain by that precision.
  virtual bool is_fast_in(Precision precision, bool convolution) = 0;
  virtual void solve(const EigenProblem& problem) = 0;

  /// Distributes the parts over concurrent streams, where the back end has streams.
  virtual void over_streams(Index /*streams*/, Index parts,
                            const std::function<void(Index)>& work) {
    for (Index part = 0; part < parts; ++part) work(part);
  }
  /// The kernels that `work` would launch. Empty if that cannot be told.
  virtual Names kernels_of(const std::function<void()>& /*work*/) { return {}; }
  /// Records the launches of `work` without running them. The result queues them all at once.
  virtual std::function<void()> record(const std::function<void()>& work) { return work; }

  /// `library` must last as long as the process.
  void note_use(const Library& library) {
    if (std::find(used_.begin(), used_.end(), &library) == used_.end()) used_.push_back(&library);
  }

 private:
  Loops* guest_ = nullptr;
  std::vector<const Library*> used_;
};

struct Gpu {
  std::string uuid;
  std::string name;
  std::string pci_address;  ///< As Linux names it: "0000:3b:00.0".
};

/// What a GPU module offers.
class GpuProvider {
 public:
  virtual ~GpuProvider() = default;
  /// The GPUs that this process sees. Throws, with the reason, if there are none.
  virtual std::vector<Gpu> list() = 0;
  virtual std::unique_ptr<Backend> open(const std::string& uuid) = 0;
};

/// For libraries whose sizes are 32 bits wide.
inline int narrow(Index size) {
  if (size > std::numeric_limits<int>::max()) {
    throw UnavailableError("the size " + std::to_string(size) +
                           " exceeds the library's limit of 2^31");
  }
  return static_cast<int>(size);
}

}  // namespace gpugap
