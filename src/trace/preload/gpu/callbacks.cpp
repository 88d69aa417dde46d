#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "preload/gpu/counters.hpp"
#include "preload/gpu/driver_calls.hpp"
#include "preload/gpu/occupancy.hpp"
#include "preload/hook.hpp"

// The driver loads the library that CUDA_INJECTION64_PATH names when it starts, however the program
// links CUDA. CUPTI then calls back before and after each of the driver's calls that is followed.
namespace gpugap::preload {
namespace {

struct Followed {
  const DriverCall* call = nullptr;
  bool per_thread_stream = false;
  bool instantiates = false;
  int captures = 0;  ///< 1 if it begins the capture of a graph, and -1 if it ends one.
};
std::array<Followed, 2048> followed;  // By CUPTI's id.

pid_t own_process = 0;
CUpti_SubscriberHandle subscriber = nullptr;
bool has_activity = false;
std::atomic<bool> program_profiles{false};
std::atomic<int> captures{0};
std::atomic<std::int64_t> freed{0};  ///< Blocks whose place no allocation has taken.
/// Measured on an idle Xeon. A run cannot measure it: most of the cost is inside the driver, and
/// starts as soon as CUPTI attaches.
constexpr double seconds_per_callback = 0.7e-6;

/// The driver's call that this thread is in.
struct Open {
  bool is_open;
  std::uint32_t correlation;
  CallId call;  ///< 0 in a library's call.
  Row* row;
  Request request;
  bool timed;
  Counting counting;
  std::uint64_t start;
};
__thread Open current __attribute__((tls_model("initial-exec"))){};

/// A call that is being captured does nothing until its graph is launched.
bool is_captured(const Followed& what, CUstream stream) {
  if (captures.load(std::memory_order_relaxed) <= 0) return false;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (stream == nullptr && what.per_thread_stream) stream = CU_STREAM_PER_THREAD;
  if (stream != nullptr) GPUGAP_CUDA(cuStreamIsCapturing, stream, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// NCCL's kernels spend their time waiting for other ranks.
bool is_nccl_kernel(std::string_view name) {
  if (name.starts_with("_Z")) name.remove_prefix(std::min(name.size(), std::size("_Z00") - 1));
  return name.starts_with("ncclDevKernel") || name.starts_with("ncclKernel");
}

Row* row_of(const DriverCall& call, const Request& request, const char* kernel) {
  Label label{call.name,
              0,
              call.group,
              call.use,
              call.work ? Site::launch : Site::device,
              self.call == nullptr ? nullptr : self.call->row};
  if (call.work == Work::kernel && kernel != nullptr) {
    label.name = kernel;
    if (is_nccl_kernel(kernel)) label.group = Group::mpi;
  }
  // The kinds of memory are part of the name, so that they stay exact however many sizes there are.
  std::array<char, 80> copy_name;
  if (request.from != nullptr) {
    std::snprintf(copy_name.data(), copy_name.size(), "%s %s to %s", call.name, request.from,
                  request.to);
    label.name = copy_name.data();
  }
  label.name_key = key_of(label.name);
  if (self.last_conv != nullptr && self.call == nullptr && call.work) {
    // One operation on a large tensor may take several launches of its kernel.
    if (self.follower == 0) self.follower = label.name_key;
    if (self.follower != label.name_key) self.last_conv = nullptr;
    label.after = self.last_conv;
  }
  Shape shape;
  request.describe(shape);
  return row_for(label, shape, [&](Shape& written) { request.describe(written); });
}

bool replaces_freed_block(const DriverCall& call) {
  if (call.group != Group::alloc) return false;
  if (call.use == Use::release) ++freed;
  if (call.use == Use::release || freed <= 0) return false;
  --freed;
  return true;
}

void note_gpu(CUcontext context) {
  static __thread CUcontext noted __attribute__((tls_model("initial-exec"))) = nullptr;
  if (context == noted) return;
  noted = context;
  CUdevice device = 0;
  CUuuid uuid{};
  std::array<char, 128> name{};
  if (GPUGAP_CUDA(cuCtxGetDevice, &device) != CUDA_SUCCESS) return;
  GPUGAP_CUDA(cuDeviceGetName, name.data(), static_cast<int>(name.size()), device);
  GPUGAP_CUDA(cuDeviceGetUuid_v2, &uuid, device);
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
  }
  record_fact("gpu", text + " " + name.data());
  int generation = 0;
  GPUGAP_CUDA(cuDeviceGetAttribute, &generation, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
              device);
  record_fact("gpu_generation", std::to_string(generation));
}

void prepare_device(const DriverCall& call, const CUpti_CallbackData& data) {
  note_gpu(data.context);
  if (wants_counters()) {
    // Reading counters replays a kernel, which would break one that communicates with other ranks.
    const bool repeatable = call.work == Work::kernel && captures <= 0 &&
                            (self.call == nullptr || self.call->family != Family::mpi);
    current.counting =
        begin_counting(repeatable ? current.row : nullptr, data.symbolName, data.context);
    current.start = now();
  }
  if (current.counting == Counting::yes) {
    note_progress(*call.work, *current.row, 1);
  } else if (has_activity) {
    current.timed =
        begin_timing(*call.work, *current.row, current.request.stream, data.correlationId);
  }
}

void enter(const Followed& what, const CUpti_CallbackData& data) {
  const DriverCall& call = *what.call;
  const bool own_call = self.call == nullptr;
  // A library's allocations and waits are part of its call, but its device time has to be found.
  if (!own_call && (!call.work || self.call->row == nullptr)) return;
  const Request request = call.read == nullptr ? Request{} : call.read(data.functionParams);
  if (call.work && is_captured(what, request.stream)) return;

  current = {.is_open = true,
             .correlation = data.correlationId,
             .row = row_of(call, request, data.symbolName),
             .request = request};
  self.lane->overhead_s += seconds_per_callback;

  if (call.work && current.row != nullptr) prepare_device(call, data);
  if (own_call) {
    current.call = begin_call(current.row, Family::cuda_driver, replaces_freed_block(call));
  } else if (current.row != nullptr) {
    ++current.row->calls;
  }
}

void leave(const DriverCall& call, const CUpti_CallbackData& data) {
  const bool done = *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
  current.is_open = false;
  if (current.counting != Counting::no) end_counting(current.counting, done);
  if (current.counting == Counting::yes) charge_to_tracer(current.start);
  end_call(current.call);
  if (current.timed) end_timing(*call.work, data.correlationId, done);
  if (current.row == nullptr) return;
  if (done) current.row->bytes += current.request.bytes;
  if (!done && call.work) --current.row->calls;
  if (done && call.group == Group::sync) note_queue_drained();
  if (done && call.work == Work::kernel && current.row->calls == 1)
    region->occupancies[index_of(current.row)] = occupancy_of(current.request);
}

void on_call(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
             const void* details) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) return pause_counters();
  const auto& data = *static_cast<const CUpti_CallbackData*>(details);
  if (id >= followed.size() || !recording()) return;
  const Followed& what = followed[id];
  const bool entering = data.callbackSite == CUPTI_API_ENTER;
  if (what.instantiates && entering && has_activity) expect_graphs();
  if (what.captures > 0 && entering) pause_counters();
  if (what.captures != 0 && !entering) {
    const bool done = *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_SUCCESS;
    if (done) captures += what.captures;
  }
  if (what.call == nullptr) return;
  if (entering && !current.is_open) enter(what, data);
  if (!entering && current.is_open && current.correlation == data.correlationId)
    leave(*what.call, data);
}

/// By name, since the program's CUPTI may know other calls than the one that gpugap was built with.
void follow_calls() {
  for (CUpti_CallbackId id = 1; id < followed.size(); ++id) {
    const char* text = nullptr;
    if (GPUGAP_CUDA(cuptiGetCallbackName, CUPTI_CB_DOMAIN_DRIVER_API, id, &text) != CUPTI_SUCCESS ||
        text == nullptr)
      continue;
    const std::string_view name = text;
    Followed& what = followed[id];
    what.call = driver_call_named(name);
    what.per_thread_stream = name.ends_with("_ptsz");
    if (name.starts_with("cuStreamBeginCapture")) what.captures = 1;
    if (name.starts_with("cuStreamEndCapture")) what.captures = -1;
    what.instantiates = name.starts_with("cuGraphInstantiate");
    if (what.call != nullptr || what.captures != 0 || what.instantiates)
      GPUGAP_CUDA(cuptiEnableCallback, 1U, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  if (wants_counters()) {
    GPUGAP_CUDA(cuptiEnableCallback, 1U, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
  }
}

void finish() {
  if (getpid() != own_process) return;  // CUDA does not survive a fork.
  pause_counters();
  if (has_activity) finish_activity();
}

/// CUPTI serves one profiler, and the program's own comes first.
void leave_cupti_to_the_program() {
  if (self.in_tracer || program_profiles.exchange(true) || subscriber == nullptr) return;
  GPUGAP_CUDA(cuptiUnsubscribe, subscriber);
  finish();
  if (has_activity) pause_timing();
  record_fact("left_gpu", "the program started a profiler of its own");
}

constexpr Treatment profiling{.before = leave_cupti_to_the_program};

}  // namespace

GPUGAP_HOOK(6, cuptiSubscribe, profiling)
GPUGAP_HOOK(6, cuptiSubscribe_v2, profiling)
GPUGAP_HOOK(6, cuptiActivityRegisterCallbacks, profiling)

[[gnu::visibility("default")]] int join_cuda() asm("InitializeInjection");
int join_cuda() {
  if (own_process != 0 || !recording()) return 1;
  own_process = getpid();
  const std::uint64_t start = now();
  if (program_profiles) record_fact("blind_gpu", "it has a profiler of its own");
  if (program_profiles || !load_cupti()) return 1;
  if (const CUptiResult result = GPUGAP_CUDA(cuptiSubscribe, &subscriber, on_call, nullptr);
      result != CUPTI_SUCCESS) {
    record_fact("blind_gpu",
                "CUPTI returned " + name_of(result) + "; is another profiler attached?");
    return 1;
  }
  has_activity = start_activity();
  follow_calls();
  std::atexit(finish);
  charge_to_tracer(start);
  return 1;
}

}  // namespace gpugap::preload
