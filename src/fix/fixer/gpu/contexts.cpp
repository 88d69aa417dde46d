#include "fixer/gpu/contexts.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <list>
#include <set>

#include "fixer/gpu/shortage.hpp"

namespace gpugap::fix {
namespace {

/// CUDA does not work in the child of a process that has used it, and locks may be held for good.
constinit std::atomic<bool> is_forked = false;

struct Known {
  Known() {
    pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  }

  std::mutex lock;
  std::list<Context> all;
  std::vector<Context*> alive;
  std::set<CUcontext> made;  ///< Also those in which no fix has had work.
  std::recursive_timed_mutex ending;
};

constinit std::atomic<bool> peers_have_access = false;
constinit std::atomic<int> captures = 0;
constinit std::atomic<int> threads_waiting = 0;

template <class Test>
void mark_ended(const Test& has_ended) {
  Known& known = never_destroyed<Known>();
  const std::lock_guard lock(known.lock);
  std::erase_if(known.alive, [&](Context* each) { return each->has_ended = has_ended(*each); });
}

/// A primary context's handle stays valid when it ends.
bool was_destroyed(const Context& context) {
  unsigned long long id = 0;
  return !GPUGAP_DRIVER(cuCtxGetId, context.handle, &id) || id != context.id;
}

/// With a timeout, since the caller may be inside a library that the other thread waits for.
std::unique_lock<std::recursive_timed_mutex> hold_endings() {
  return {never_destroyed<Known>().ending, std::chrono::seconds(10)};
}

Word create(Call& call) {
  const int status = static_cast<int>(retry_when_short(call));
  if (status != CUDA_SUCCESS) return status;
  look_up_driver_functions();  // Before the program has threads that might hold the loader's lock.
  Known& known = never_destroyed<Known>();
  const std::lock_guard lock(known.lock);
  known.made.insert(*call.as<CUcontext*>(0));
  return status;
}

Word destroy(Call& call) {
  if (is_forked) return call.pass_through();
  const auto held = hold_endings();
  const auto is_it = [&](const Context& each) { return each.handle == call.as<CUcontext>(0); };
  give_back(is_it);
  mark_ended(is_it);
  {
    const std::lock_guard lock(never_destroyed<Known>().lock);
    never_destroyed<Known>().made.erase(call.as<CUcontext>(0));
  }
  return call.pass_through();
}

/// Libraries retain and release at will, and only the last release ends the context.
Word release(Call& call) {
  if (is_forked || Inside::is_in(Library::cufft)) return call.pass_through();
  const auto held = hold_endings();
  const Word result = call.pass_through();
  mark_ended(was_destroyed);
  return result;
}

Word reset(Call& call) {
  give_back([&](const Context& each) { return each.device == call.integer(0); });
  return release(call);
}

Word enable_peer_access(Call& call) {
  peers_have_access = true;
  return call.pass_through();
}

// Waiting for a context spoils a capture in it, though a real free in another thread would not.
Word begin_capture(Call& call) {
  ++captures;
  while (threads_waiting > 0) sched_yield();
  const int status = call.status();
  if (status != CUDA_SUCCESS) --captures;
  return status;
}

Word end_capture(Call& call) {
  const auto is_captured = [&] {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    // Of the default streams, only a thread's own can be captured.
    CUstream stream = call.words[0] == 0 ? CU_STREAM_PER_THREAD : call.as<CUstream>(0);
    return GPUGAP_DRIVER(cuStreamIsCapturing, stream, &status) &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
  };
  const bool was_captured = captures > 0 && is_captured();
  const Word result = call.pass_through();
  if (was_captured && !is_captured()) --captures;
  return result;
}

constexpr std::array context_hooks{any_version("cuCtxCreate", create),
                                   any_version("cuDevicePrimaryCtxRetain", create),
                                   any_version("cuCtxDestroy", destroy),
                                   any_version("cuCtxDetach", destroy),
                                   any_version("cuDevicePrimaryCtxRelease", release),
                                   any_version("cuDevicePrimaryCtxReset", reset),
                                   any_version("cuCtxEnablePeerAccess", enable_peer_access),
                                   any_version("cuStreamBeginCapture", begin_capture),
                                   any_version("cuStreamBeginCaptureToGraph", begin_capture),
                                   any_version("cuStreamEndCapture", end_capture)};

}  // namespace

const Hook* contexts::hook_for(std::string_view symbol) {
  return is_on(Fix::pool) || is_on(Fix::plans) || is_on(Fix::copies)
             ? find_driver_hook(context_hooks, symbol)
             : nullptr;
}

const Context* current_context() {
  CUcontext handle = nullptr;
  unsigned long long id = 0;
  if (is_forked || !GPUGAP_DRIVER(cuCtxGetCurrent, &handle) || handle == nullptr ||
      !GPUGAP_DRIVER(cuCtxGetId, handle, &id))
    return nullptr;
  Known& known = never_destroyed<Known>();
  const std::lock_guard lock(known.lock);
  const auto found = std::ranges::find(known.alive, id, &Context::id);
  if (found != known.alive.end()) return *found;
  CUdevice device = 0;
  CUuuid uuid{};
  std::size_t bytes = 0;
  if (!GPUGAP_DRIVER(cuCtxGetDevice, &device) ||
      !GPUGAP_DRIVER(cuDeviceGetUuid_v2, &uuid, device) ||
      !GPUGAP_DRIVER(cuDeviceTotalMem, &bytes, device))
    return nullptr;
  std::erase_if(known.alive,
                [&](Context* each) { return each->has_ended = each->handle == handle; });
  known.made.insert(handle);
  const std::uint64_t gpu = std::hash<std::string_view>()({uuid.bytes, sizeof uuid.bytes});
  return known.alive.emplace_back(&known.all.emplace_back(handle, id, device, gpu, bytes, false));
}

bool has_several_contexts() {
  const std::lock_guard lock(never_destroyed<Known>().lock);
  return never_destroyed<Known>().made.size() > 1;
}

bool has_peer_access() { return peers_have_access; }
bool is_capturing() { return captures > 0; }

ScopedContext::ScopedContext(const Context& context)
    : holds_(!context.has_ended && GPUGAP_DRIVER(cuCtxPushCurrent, context.handle)) {}

ScopedContext::~ScopedContext() {
  CUcontext popped = nullptr;
  if (holds_) static_cast<void>(GPUGAP_DRIVER(cuCtxPopCurrent, &popped));
}

std::optional<Outcome> wait_for(const Context& context) {
  if (captures > 0) return Outcome::capturing;
  const ScopedContext current(context);
  if (!current.holds()) return Outcome::context_ended;
  ++threads_waiting;
  std::optional<Outcome> obstacle;
  if (captures > 0) {
    obstacle = Outcome::capturing;
  } else if (!GPUGAP_DRIVER(cuCtxSynchronize)) {
    obstacle = Outcome::refused;
  }
  --threads_waiting;
  return obstacle;
}

void wait_for_giving_back() {
  if (!is_forked) hold_endings();
}

void give_back(const Contexts& which) {
  if (is_forked) return;
  const auto held = hold_endings();
  const RelaxedCapture relaxed;
  // Blocks are freed both before and after plans, since destroying a plan may wait for cuFFT.
  pool::give_back(which);
  cufft_plans::give_back(which);
  pool::give_back(which);
}

}  // namespace gpugap::fix
