#include <sched.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "fixer/gpu/contexts.hpp"
#include "fixer/gpu/own_thread.hpp"
#include "fixer/gpu/pointer.hpp"

// Several threads each stage chunks through two pinned buffers, one of which is in transfer while
// the other is copied. All runs on the program's stream, and is complete when the call returns.
namespace gpugap::fix::copies {
namespace {

constexpr std::size_t most_threads = 8;
constexpr std::size_t largest_chunk = 2 << 20;
/// Pinning the buffers takes about as long as they save on this much.
constexpr std::size_t bytes_that_pay = 256 << 20;

struct Buffer {
  std::byte* pinned;
  CUevent done;
};

/// Of one context, with which they end.
struct Staging {
  std::mutex in_use;
  std::size_t bytes_seen = 0;
  std::vector<Buffer> buffers;

  bool has_buffers(std::size_t wanted) {
    if (buffers.size() >= wanted) return true;
    void* pinned = nullptr;
    if (!GPUGAP_DRIVER(cuMemHostAlloc, &pinned, (wanted - buffers.size()) * largest_chunk, 0U))
      return false;
    for (auto* next = static_cast<std::byte*>(pinned); buffers.size() < wanted;
         next += largest_chunk) {
      CUevent done = nullptr;
      if (!GPUGAP_DRIVER(cuEventCreate, &done, unsigned{CU_EVENT_DISABLE_TIMING})) return false;
      buffers.push_back({next, done});
    }
    return true;
  }
};

struct Stagings {
  std::mutex lock;
  std::map<const Context*, Staging> by_context;
};

struct Copy {
  std::byte* host;
  CUdeviceptr device;
  std::size_t bytes;
  bool is_download;
  CUstream stream;
};

class Pipeline {
 public:
  Pipeline(const Copy& copy, const Context& context, std::span<const Buffer> buffers)
      : copy_(copy),
        context_(context),
        buffers_(buffers),
        chunk_(std::clamp(copy.bytes / buffers.size() / 2 / 4096 * 4096, largest_chunk / 8,
                          largest_chunk)) {}

  bool run() {
    // Earlier work may yet write to either side.
    if (!mark(buffers_[0]) || !wait(buffers_[0])) return false;
    std::vector<pthread_t> helpers;
    const auto help = [](void* pipeline) -> void* {
      const RelaxedCapture relaxed;
      static_cast<Pipeline*>(pipeline)->work();
      return nullptr;
    };
    while (2 * (helpers.size() + 1) < buffers_.size()) {
      const auto started = start_own_thread(help, this);
      if (!started) break;
      helpers.push_back(*started);
    }
    work();
    for (const pthread_t helper : helpers) pthread_join(helper, nullptr);
    return !failed_;
  }

 private:
  bool mark(const Buffer& buffer) const {
    return GPUGAP_DRIVER(cuEventRecord, buffer.done, copy_.stream);
  }
  static bool wait(const Buffer& buffer) { return GPUGAP_DRIVER(cuEventSynchronize, buffer.done); }
  std::size_t bytes_at(std::size_t offset) const { return std::min(chunk_, copy_.bytes - offset); }

  bool start(const Buffer& buffer, std::size_t offset) const {
    const std::size_t bytes = bytes_at(offset);
    if (copy_.is_download)
      return GPUGAP_DRIVER(cuMemcpyDtoHAsync, buffer.pinned, copy_.device + offset, bytes,
                           copy_.stream) &&
             mark(buffer);
    std::memcpy(buffer.pinned, copy_.host + offset, bytes);
    return GPUGAP_DRIVER(cuMemcpyHtoDAsync, copy_.device + offset, buffer.pinned, bytes,
                         copy_.stream) &&
           mark(buffer);
  }

  bool finish(const Buffer& buffer, std::size_t offset) const {
    if (!wait(buffer)) return false;
    if (copy_.is_download) std::memcpy(copy_.host + offset, buffer.pinned, bytes_at(offset));
    return true;
  }

  void work() {
    const ScopedContext current(context_);
    const auto own = buffers_.subspan(buffers_taken_.fetch_add(2), 2);
    std::optional<std::size_t> in_flight;
    for (std::size_t turn = 0;; ++turn) {
      const std::size_t offset = next_offset_.fetch_add(chunk_);
      const bool is_left = offset < copy_.bytes && !failed_;
      const bool has_started = is_left && current.holds() && start(own[turn % 2], offset);
      if ((in_flight && !finish(own[1 - turn % 2], *in_flight)) || is_left != has_started)
        failed_ = true;
      if (!has_started) return;
      in_flight = offset;
    }
  }

  const Copy& copy_;
  const Context& context_;
  std::span<const Buffer> buffers_;
  std::size_t chunk_;
  std::atomic<std::size_t> next_offset_ = 0, buffers_taken_ = 0;
  std::atomic<bool> failed_ = false;
};

bool is_pageable(Word address, std::size_t bytes) {
  const auto is_unknown = [](const Pointer& end) { return end.is_answered && end.type == 0; };
  return address != 0 && is_unknown(Pointer(address)) && is_unknown(Pointer(address + bytes - 1));
}

/// Memory from a stream's pool has no context.
bool is_own_device_memory(Word address, std::size_t bytes, const Context& context) {
  const Pointer first(address);
  return first.type == CU_MEMORYTYPE_DEVICE && first.is_managed == 0 &&
         (first.context == context.handle || first.context == nullptr) &&
         bytes <= first.start + first.bytes - address;
}

CUstream stream_of(const Call& call) {
  const std::string_view symbol = call.symbol();
  if (symbol.find("Async") != std::string_view::npos && call.words[3] != 0)
    return call.as<CUstream>(3);
  return symbol.find("_pt") == std::string_view::npos ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD;
}

std::size_t cores_allowed() {
  cpu_set_t cores;
  // It fails only on a node with more cores than that set can hold.
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : most_threads;
}

Outcome send(const Copy& copy, const Context& context) {
  if (is_capturing()) return Outcome::capturing;
  // One thread is no quicker than the driver.
  const std::size_t threads = std::min({cores_allowed(), most_threads, copy.bytes / largest_chunk});
  if (threads < 2) return Outcome::one_core;
  std::unique_lock table(never_destroyed<Stagings>().lock);
  Staging& staging = never_destroyed<Stagings>().by_context[&context];
  table.unlock();
  const std::unique_lock own(staging.in_use, std::try_to_lock);
  if (!own) return Outcome::buffers_in_use;
  staging.bytes_seen += copy.bytes;
  if (staging.bytes_seen < bytes_that_pay) return Outcome::too_few_so_far;
  const RelaxedCapture relaxed;
  const bool has_arrived =
      staging.has_buffers(2 * threads) &&
      Pipeline(copy, context, std::span(staging.buffers).first(2 * threads)).run();
  return has_arrived ? Outcome::changed : Outcome::refused;
}

/// The hook's letters are the call's possible directions: u for upload, d for download.
Word copy(Call& call) {
  const std::size_t bytes = call.words[2];
  const Context* context = bytes < least_copy_bytes ? nullptr : current_context();
  if (context == nullptr) return call.pass_through();
  for (const char way : std::string_view(hook_of(call).arguments)) {
    const std::size_t host = way == 'd' ? 0 : 1;
    const Word device = call.words[1 - host];
    if (!is_pageable(call.words[host], bytes)) continue;
    if (!is_own_device_memory(device, bytes, *context))
      return pass_through(call, Fix::copies, Outcome::other_memory);
    const Outcome outcome =
        send({call.as<std::byte*>(host), device, bytes, way == 'd', stream_of(call)}, *context);
    count(Fix::copies, outcome);
    // After a failure halfway, the real call does it all again, or gives the real error.
    return outcome == Outcome::changed ? Word{CUDA_SUCCESS} : call.pass_through();
  }
  return call.pass_through();
}

constexpr Hook going(const char* name, const char* ways) {
  return {name, copy, Library::none, ways};
}

constexpr std::array hooks{going("cuMemcpy", "ud"),       going("cuMemcpyAsync", "ud"),
                           going("cuMemcpyHtoD_v2", "u"), going("cuMemcpyHtoDAsync_v2", "u"),
                           going("cuMemcpyDtoH_v2", "d"), going("cuMemcpyDtoHAsync_v2", "d")};

}  // namespace

const Hook* hook_for(std::string_view symbol) {
  return is_on(Fix::copies) ? find_driver_hook(hooks, symbol) : nullptr;
}

}  // namespace gpugap::fix::copies
