#include "doubles/fake_gpu.hpp"

#include <sys/mman.h>

#include <map>
#include <thread>

#include "backends/cpu/backend.hpp"
#include "doubles/fake_stream.hpp"
#include "platform/host.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

double setting(const char* name, double fallback) {
  return parse_number(environment(name)).value_or(fallback);
}

void pause(const char* milliseconds, Index times = 1) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(
      setting(milliseconds, 0) * static_cast<double>(times)));
}

/// All device memory lies in one mapping, so that one system call opens or closes it.
struct Arena {
  static constexpr std::size_t page = 1 << 16;
  std::byte* start =
      static_cast<std::byte*>(mmap(nullptr, std::size_t{1} << 38U, PROT_NONE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::map<std::byte*, std::size_t> blocks;

  std::byte* end() const {
    return blocks.empty() ? start : blocks.rbegin()->first + blocks.rbegin()->second;
  }
};

Arena& arena() {
  static auto& one = *new Arena;
  return one;
}

/// Device memory can be used while one of these lives.
struct Access {
  Access() { protect(PROT_READ | PROT_WRITE); }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access() {
    static const bool open_to_mpi = setting("FAKE_GPU_OPEN_TO_MPI", 0) > 0;
    if (!open_to_mpi) protect(PROT_NONE);
  }

  static void protect(int rights) {
    mprotect(arena().start, arena().end() - arena().start, rights);
  }
};

template <class Call>
auto on_device(const Call& call) {
  const Access access;
  return call();
}

class FakePlan final : public FftPlan {
 public:
  FakePlan(std::unique_ptr<FftPlan> real, std::string fault)
      : real_(std::move(real)), fault_(std::move(fault)) {}

  void execute(Direction direction, void* in, void* out) override {
    constexpr int calls_before_throwing = 3;
    if (fault_ == "throw" && ++calls_ > calls_before_throwing)
      throw VendorError("copy", "the fake GPU fell over");
    const Access access;
    const bool forward = direction == Direction::forward;
    // The wrong sign in both directions: a round trip alone would pass.
    if (fault_ == "conjugate") direction = forward ? Direction::inverse : Direction::forward;
    real_->execute(direction, in, out);
    if (forward && fault_ == "one_element") static_cast<double*>(out)[7] += 1e-6;
    if (forward && fault_ == "nan") static_cast<double*>(out)[7] = std::nan("");
  }

  std::string method() const override { return "fake"; }

 private:
  std::unique_ptr<FftPlan> real_;
  std::string fault_;
  int calls_ = 0;
};

class FakeGpu final : public CpuBackend, private DeviceClock {
 public:
  explicit FakeGpu(std::string fault) : fault_(std::move(fault)) {}

  DeviceClock* clock() override { return this; }
  double free_memory() override { return setting("FAKE_GPU_BYTES", 1e12); }

  Index bytes_beyond_cache(int /*ranks*/) override { return 1 << 20; }

  Buffer allocate(std::size_t bytes) override {
    std::byte* start = arena().end();
    arena().blocks[start] = (bytes / Arena::page + 1) * Arena::page;
    return {start, [](std::byte* owned) {
              const std::size_t size = arena().blocks.extract(owned).mapped();
              madvise(owned, size, MADV_DONTNEED);
              mprotect(owned, size, PROT_NONE);
            }};
  }

  void synchronize() override {
    if (ruined_) throw VendorError("synchronize", "an illegal memory access was encountered");
    while (!is_idle()) std::this_thread::yield();
  }
  void* native_stream() override { return &stream_; }
  bool is_idle() override {
    return stream_.steps.empty() || on_device([&] { return stream_.advance(); });
  }

  void upload(void* to, const void* host, std::size_t bytes) override {
    unsetenv("FAKE_NVML_ASLEEP");
    copy(to, host, bytes);
  }
  void download(void* host, const void* from, std::size_t bytes) override {
    copy(host, from, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    constexpr int copies_before_throwing = 40;
    if (fault_ == "copy_throws" && ++copies_ == copies_before_throwing)
      throw VendorError("copy", "the fake GPU fell over");
    if (fault_ == "slow_copies") std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const bool drops = fault_ == "last_byte" && bytes > 0;
    on_device([&] { CpuBackend::copy(to, from, bytes - (drops ? 1 : 0)); });
  }
  void copy_blocks(const BlockCopy& blocks) override {
    on_device([&] { CpuBackend::copy_blocks(blocks); });
  }
  void fill(void* to, unsigned char byte, std::size_t bytes) override {
    on_device([&] { CpuBackend::fill(to, byte, bytes); });
  }
  void gemm(const Gemm& product) override {
    pause("FAKE_GPU_CALL_MS");
    Gemm done = product;
    if (fault_ == "last_element") --done.n;
    on_device([&] { CpuBackend::gemm(done); });
  }
  void copy_tensor(const Tensor& to, const Tensor& from) override {
    on_device([&] { CpuBackend::copy_tensor(to, from); });
  }
  void reduce(Array values, Index count, double* result) override {
    on_device(
        [&] { CpuBackend::reduce(values, count - (fault_ == "last_element" ? 1 : 0), result); });
  }
  std::unique_ptr<ConvPlan> plan_convolution(const ConvShape& /*shape*/) override {
    if (fault_ == "throw") throw VendorError("plan", "the fake library refuses it");
    return nullptr;
  }
  bool is_fast_in(Precision precision, bool /*convolution*/) override {
    return CpuBackend::is_fast_in(precision, false);
  }
  void solve(const EigenProblem& problem) override {
    on_device([&] { CpuBackend::solve(problem); });
  }
  void launch(Index rows, Index columns, const Kernel& kernel) override {
    pause("FAKE_GPU_LAUNCH_MS");
    pause("FAKE_GPU_ELEMENT_MS", rows * columns);
    on_device(
        [&] { CpuBackend::launch(rows, columns - (fault_ == "last_column" ? 1 : 0), kernel); });
  }

  double sum(Index count, const Summand& summand) override {
    const bool biased = fault_ == "biased_sum" && std::holds_alternative<kernels::LocalXc>(summand);
    return on_device([&] { return CpuBackend::sum(count, summand); }) * (biased ? 1 + 1e-7 : 1);
  }

  std::unique_ptr<FftPlan> plan_fft(const FftShape& shape, Direction direction) override {
    pause("FAKE_GPU_PLAN_MS");
    ruined_ = fault_ == "sticky";
    FftShape whole = shape;
    whole.band.reset();  // As cuFFT does it.
    return std::make_unique<FakePlan>(CpuBackend::plan_fft(whole, direction), fault_);
  }

 private:
  // Its work is done when the call returns.
  void restart() override {}
  bool mark() noexcept override { return false; }
  std::vector<double> moments() override { return {}; }

  std::string fault_;
  bool ruined_ = false;
  int copies_ = 0;
  FakeStream stream_;
};

class FakeProvider final : public GpuProvider {
 public:
  std::vector<Gpu> list() override {
    std::vector<Gpu> gpus;
    if (const char* listed = std::getenv("FAKE_GPU_UUIDS")) {
      for (const std::string_view uuid : split(listed, ',')) {
        if (!uuid.empty()) gpus.push_back({std::string(uuid), "fake"});
      }
      if (gpus.empty()) throw UnavailableError("no GPU is visible to this job");
      return gpus;
    }
    for (int i = 0; i < static_cast<int>(setting("FAKE_GPUS", 1)); ++i)
      gpus.push_back({std::to_string(i), "fake"});
    return gpus;
  }

  std::unique_ptr<Backend> open(const std::string& uuid) override {
    const std::string faulty = environment("FAKE_GPU_FAULTY");
    return std::make_unique<FakeGpu>(
        faulty.empty() || faulty == uuid ? environment("FAKE_GPU_FAULT") : "");
  }
};

}  // namespace

GpuProvider& fake_gpus() {
  static FakeProvider provider;
  return provider;
}

}  // namespace gpugap
