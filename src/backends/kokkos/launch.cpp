#include <Kokkos_Core.hpp>
#include <cstdlib>

#include "backends/kokkos_module.hpp"
#include "support/error.hpp"

namespace gpugap {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<Index>>;
constexpr bool on_gpu = !std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>;

template <class Body>
struct EachElement {
  Body body;
  Index rows, columns;

  KOKKOS_INLINE_FUNCTION void operator()(Index i) const {
    const Index row = rows == 1 ? 0 : i / columns;
    body(row, i - row * columns);
  }
};

/// On a host, a run of columns at a time spares the division and can be vectorised.
template <class Body>
struct EachRun {
  static constexpr Index length = 2048;
  Body body;
  Index runs_in_row, columns;

  KOKKOS_INLINE_FUNCTION void operator()(Index run) const {
    const Body own = body;
    const Index first = run % runs_in_row * length;
    const Index end = first + length < columns ? first + length : columns;
    for (Index column = first; column < end; ++column) own(run / runs_in_row, column);
  }
};

template <class Body>
struct EachTerm {
  Body body;

  KOKKOS_INLINE_FUNCTION void operator()(Index i, double& sum) const { sum += body(i); }
};

class KokkosLoops final : public Loops {
 public:
  explicit KokkosLoops(const Space& space) : space_(space) {}

  void launch(Index rows, Index columns, const Kernel& kernel) override {
    if (rows == 0 || columns == 0) return;
    std::visit([&](const auto& body) { launch_body(rows, columns, body); }, kernel);
  }

  double sum(Index count, const Summand& summand) override {
    double total = 0;
    std::visit([&](const auto& body) { sum_body(count, body, total); }, summand);
    return total;
  }

  void reduce(Array values, Index count, double* result) override {
    Kokkos::View<double, Space::memory_space, Kokkos::MemoryUnmanaged> total(result);
    kernels::with_stored_type(values.precision, [&](auto stored) {
      sum_body(count, kernels::Element<decltype(stored)>{{values}}, total);
    });
  }

 private:
  template <class Body>
  Policy policy(Index count, const Body& body) const {
    Policy range(space_, 0, count);
    // One chunk goes to one thread.
    if (!on_gpu && is_serial(body)) range.set_chunk_size(1 << 30);
    return range;
  }

  template <class Body>
  void launch_body(Index rows, Index columns, const Body& body) const {
    if constexpr (on_gpu) {
      Kokkos::parallel_for(policy(rows * columns, body), EachElement<Body>{body, rows, columns});
    } else {
      const Index runs = divide_up(columns, EachRun<Body>::length);
      Kokkos::parallel_for(policy(rows * runs, body), EachRun<Body>{body, runs, columns});
    }
  }

  template <class Body, class Total>
  void sum_body(Index count, const Body& body, Total& total) const {
    Kokkos::parallel_reduce(policy(count, body), EachTerm<Body>{body}, total);
  }

  Space space_;
};

void start_kokkos(int device, int threads) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  Kokkos::initialize(Kokkos::InitializationSettings()
                         .set_device_id(device)
                         .set_num_threads(threads)
                         .set_disable_warnings(true));
#else
  Kokkos::initialize(Kokkos::InitArguments(threads, -1, device, true));
#endif
  // Kokkos cannot be started twice, so it lasts as long as the process.
  if (std::atexit([] { Kokkos::finalize(); }) != 0) throw SystemError("atexit failed");
}

class InstalledSpace final : public KokkosSpace {
 public:
  std::string name() const override { return Space::name(); }
  std::string version() const override {
    return std::to_string(KOKKOS_VERSION / 10000) + "." +
           std::to_string(KOKKOS_VERSION / 100 % 100) + "." + std::to_string(KOKKOS_VERSION % 100);
  }
  bool is_gpu() const override { return on_gpu; }
  int threads() const override { return Kokkos::DefaultHostExecutionSpace().concurrency(); }

  std::unique_ptr<Loops> open([[maybe_unused]] void* stream, int threads) override {
#ifdef KOKKOS_ENABLE_CUDA
    int device = 0;
    // Kokkos would abort on this, as when its CUDA is newer than the driver.
    if (const cudaError_t status = cudaGetDevice(&device); status != cudaSuccess)
      throw VendorError("Kokkos's CUDA", cudaGetErrorString(status));
    start_kokkos(device, threads);
    return std::make_unique<KokkosLoops>(Space(static_cast<cudaStream_t>(stream)));
#else
    start_kokkos(0, threads);
    return std::make_unique<KokkosLoops>(Space());
#endif
  }
};

}  // namespace
}  // namespace gpugap

gpugap::KokkosSpace* gpugap_kokkos_space() {
  static gpugap::InstalledSpace space;
  return &space;
}
