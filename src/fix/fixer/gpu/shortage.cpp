#include "fixer/gpu/shortage.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "fixer/gpu/own_thread.hpp"

namespace gpugap::fix {
namespace {

/// The libraries then shut down, and only the program's own threads may still call them.
constinit std::atomic<bool> is_exiting = false;

// In a thread of its own, since the program's may be waiting for the rank that is short.
void* give_back_when_asked(void* /*nothing*/) {
  for (;;) {
    ledger::wait_for_shortage();
    give_back([](const Context& /*any*/) { return !is_exiting; });
  }
}

bool listen() {
  std::atexit([] {
    is_exiting = true;
    wait_for_giving_back();
  });
  return start_own_thread(give_back_when_asked, nullptr).has_value();
}

Word count_kept_as_free(Call& call) {
  const int status = call.status();
  const Context* context = current_context();
  auto* free_bytes = call.as<std::size_t*>(0);
  if (status == CUDA_SUCCESS && context != nullptr && free_bytes != nullptr)
    *free_bytes = std::min(*free_bytes + ledger::kept_bytes(context->gpu), context->gpu_bytes);
  return status;
}

constexpr Hook takes_memory(const char* name) { return any_version(name, retry_when_short); }

constexpr std::array shortage_hooks{
    Hook{"cuMemGetInfo_v2", count_kept_as_free},
    // Without `pool`, which has hooks of its own for these.
    Hook{"cuMemAlloc_v2", retry_when_short}, Hook{"cuMemAllocHost_v2", retry_when_short},
    Hook{"cuMemHostAlloc", retry_when_short}, takes_memory("cuMemAllocPitch"),
    takes_memory("cuMemAllocManaged"), takes_memory("cuMemAllocAsync"),
    takes_memory("cuMemAllocFromPoolAsync"), takes_memory("cuMemCreate"),
    takes_memory("cuMemHostRegister"), takes_memory("cuArrayCreate"),
    takes_memory("cuArray3DCreate"), takes_memory("cuMipmappedArrayCreate"),
    takes_memory("cuCtxSetLimit"), takes_memory("cuStreamCreate"),
    takes_memory("cuStreamCreateWithPriority"), takes_memory("cuModuleLoad"),
    takes_memory("cuModuleLoadData"), takes_memory("cuModuleLoadDataEx"),
    takes_memory("cuModuleLoadFatBinary"), takes_memory("cuModuleGetFunction"),
    takes_memory("cuLibraryLoadData"), takes_memory("cuLibraryGetModule"),
    takes_memory("cuKernelGetFunction"), takes_memory("cuGraphInstantiate"),
    takes_memory("cuGraphInstantiateWithFlags"), takes_memory("cuGraphInstantiateWithParams"),
    takes_memory("cuGraphUpload"),
    // A launch may load its module, or need more local memory.
    takes_memory("cuGraphLaunch"), takes_memory("cuLaunchKernel"), takes_memory("cuLaunchKernelEx"),
    takes_memory("cuLaunchCooperativeKernel")};

}  // namespace

ledger::Memory memory_of(const Context& context) { return {context.gpu, context.gpu_bytes / 4}; }

ledger::Memory pinned_memory() {
  static const auto node_bytes =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return {0, std::min(node_bytes / 16, std::size_t{4} << 30U)};
}

std::optional<Outcome> start_keeping(const ledger::Memory& memory, std::size_t bytes) {
  if (const auto obstacle = ledger::reserve(memory, bytes)) return obstacle;
  static const bool is_listening = listen();
  if (is_listening) return std::nullopt;
  ledger::release(memory, bytes);
  return Outcome::no_ledger;
}

Word retry_when_short(Call& call) {
  const int status = call.status();
  if (status != CUDA_ERROR_OUT_OF_MEMORY) return status;
  if (is_exiting) pool::give_back([](const Context& /*any*/) { return true; });
  // Giving back waits for running kernels, and a process may be stopped. That is waited for once.
  static constinit std::atomic<std::size_t> stuck_bytes = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  for (useconds_t pause = 1000;; pause = std::min(2 * pause, useconds_t{100'000})) {
    const std::size_t kept = ledger::kept_bytes();
    const bool is_all_back = kept == 0 || kept == stuck_bytes;
    if (!is_all_back) {
      ledger::declare_shortage();
      usleep(pause);
    }
    if (call.status() == CUDA_SUCCESS) return CUDA_SUCCESS;
    if (is_all_back) return status;
    if (std::chrono::steady_clock::now() > deadline) {
      stuck_bytes = kept;
      return status;
    }
  }
}

namespace shortage {

const Hook* hook_for(std::string_view symbol) {
  return is_on(Fix::pool) || is_on(Fix::plans) ? find_driver_hook(shortage_hooks, symbol) : nullptr;
}

}  // namespace shortage
}  // namespace gpugap::fix
