#include "driver/kokkos_scope.hpp"

#include <fmt/format.h>

#include "backends/gpu_module.hpp"
#include "backends/kokkos_module.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

KokkosSpace& installed() {
  return *load_module<decltype(gpugap_kokkos_space)>("kokkos", "Kokkos", "gpugap_kokkos_space")();
}

std::string obstacle(bool gpu) {
  try {
    if (installed().is_gpu() == gpu) return "";
    return fmt::format("the installed Kokkos runs in its {} space, which is not on the {}",
                       installed().name(), gpu ? "GPU" : "CPU");
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

KokkosScope::KokkosScope(const Communicator& ranks, Backend& device, int threads)
    : device_(device) {
  skip_if(ranks, obstacle(device.is_gpu()));
  loops_ = installed().open(device.native_stream(), threads);
  device.use_loops(loops_.get());
}

void KokkosScope::describe(Run& run) const {
  const KokkosSpace& space = installed();
  run.details.annotate({{"kokkos", space.version()}, {"kokkos_space", space.name()}});
  const auto method = run.details.get(facts::method);
  run.details.set(facts::method, fmt::format("Kokkos {} in its {} space{}", space.version(),
                                             space.name(), method ? ", " + *method : ""));
  if (device_.is_gpu()) return;
  run.details.annotate({{"kokkos_threads", std::int64_t{space.threads()}}});
  if (run.threads != space.threads()) {
    run.note = trim(fmt::format("{} Kokkos's {} space has {}, not {}.", run.note, space.name(),
                                counted(space.threads(), "thread"), run.threads.value_or(0)));
  }
}

}  // namespace gpugap
