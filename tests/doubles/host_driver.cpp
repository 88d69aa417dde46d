// A CUDA driver whose one GPU is host memory, which a fork shares. Work is done only when somebody
// waits for it, and freed addresses come again at once, so that mistakes show.
#include <cuda.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct CUctx_st {
  unsigned long long id;  ///< 0 if it has ended.
  std::vector<std::function<void()>> work;
};

namespace {

constexpr std::size_t capacity = std::size_t{1} << 30U;
constexpr CUresult ok = CUDA_SUCCESS;
constexpr CUresult invalid = CUDA_ERROR_INVALID_VALUE;

struct Block {
  std::size_t bytes;
  unsigned type, flags;
  unsigned long long id;
  CUcontext context;
};

void* reserve(std::size_t bytes, int sharing) noexcept {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1,
              0);
}

auto& used = *static_cast<std::atomic<std::size_t>*>(reserve(8, MAP_SHARED));
const auto arena = std::bit_cast<CUdeviceptr>(reserve(4 * capacity, MAP_PRIVATE));
std::recursive_mutex everything;
std::map<CUdeviceptr, Block> blocks;
unsigned long long last_id = 0;
CUctx_st primary;
bool is_capturing = false, is_capture_spoilt = false;
// Never destroyed, since a program may call in while it exits.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
thread_local auto& stack = *new std::vector<CUcontext>{nullptr};

template <class Work>
CUresult locked(const Work& work) {
  const std::lock_guard lock(everything);
  return work();
}

CUresult drain(CUcontext context = stack.back()) {
  const std::lock_guard lock(everything);
  for (const auto& work : context->work) work();
  context->work.clear();
  return ok;
}

CUresult queue(std::function<void()> work) {
  const std::lock_guard lock(everything);
  stack.back()->work.push_back(std::move(work));
  return ok;
}

const std::pair<const CUdeviceptr, Block>* block_at(CUdeviceptr address, std::size_t bytes = 1) {
  const std::lock_guard lock(everything);
  auto found = blocks.upper_bound(address);
  if (found == blocks.begin()) return nullptr;
  --found;
  return address + bytes <= found->first + found->second.bytes ? &*found : nullptr;
}

CUresult allocate(void* result, std::size_t bytes, unsigned type, unsigned flags) {
  const std::lock_guard lock(everything);
  if (used + bytes > capacity) return CUDA_ERROR_OUT_OF_MEMORY;
  used += bytes;
  CUdeviceptr address = arena;
  for (const auto& [start, block] : blocks) {
    if (start < address + bytes) address = (start + block.bytes + 511) / 512 * 512;
  }
  blocks[address] = {bytes, type, flags, ++last_id, stack.back()};
  std::memcpy(result, &address, sizeof address);
  return ok;
}

CUresult release(CUdeviceptr address, unsigned type) {
  const std::lock_guard lock(everything);
  const auto found = blocks.find(address);
  if (found == blocks.end() || found->second.type != type) return invalid;
  drain(found->second.context);
  used -= found->second.bytes;
  blocks.erase(found);
  return ok;
}

CUresult end(CUcontext context) {
  const std::lock_guard lock(everything);
  for (const auto& [address, block] : std::map(blocks)) {
    if (block.context == context) release(address, block.type);
  }
  context->id = 0;
  return ok;
}

/// As the real one, it is asynchronous only with pinned memory.
CUresult copy(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, bool may_queue) {
  for (const CUdeviceptr address : {to, from}) {
    if (block_at(address) != nullptr && block_at(address, bytes) == nullptr) return invalid;
  }
  queue([=] { std::memcpy(std::bit_cast<void*>(to), std::bit_cast<void*>(from), bytes); });
  return may_queue && block_at(to) != nullptr && block_at(from) != nullptr ? ok : drain();
}

CUdeviceptr address_of(const void* host) { return std::bit_cast<CUdeviceptr>(host); }

template <class T>
CUresult give(T* place, const std::type_identity_t<T>& value) {
  *place = value;
  return ok;
}

}  // namespace

CUresult cuInit(unsigned /*flags*/) { return ok; }
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice /*device*/) { return give(uuid, {"host memory"}); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) { return give(bytes, capacity); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  if (primary.id == 0) primary.id = ++last_id;
  return give(context, &primary);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) { return end(&primary); }
CUresult cuDevicePrimaryCtxReset(CUdevice /*device*/) { return end(&primary); }
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* /*more*/, unsigned /*flags*/,
                     CUdevice /*device*/) {
  static CUctx_st other;
  other.id = ++last_id;
  return give(context, stack.emplace_back(&other));
}
CUresult cuCtxDestroy(CUcontext context) {
  if (stack.back() == context) stack.pop_back();
  return end(context);
}
CUresult cuCtxSetCurrent(CUcontext context) { return give(&stack.back(), context); }
CUresult cuCtxGetCurrent(CUcontext* context) { return give(context, stack.back()); }
CUresult cuCtxPushCurrent(CUcontext context) { return give(&stack.emplace_back(), context); }
CUresult cuCtxPopCurrent(CUcontext* context) {
  *context = stack.back();
  stack.pop_back();
  return ok;
}
CUresult cuCtxGetDevice(CUdevice* device) { return give(device, 0); }
CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return context->id == 0 ? CUDA_ERROR_CONTEXT_IS_DESTROYED : give(id, context->id);
}
CUresult cuCtxSynchronize() {
  return locked([] {
    is_capture_spoilt = is_capturing;
    return is_capturing ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : drain();
  });
}

CUresult cuMemAlloc(CUdeviceptr* block, size_t bytes) {
  return allocate(block, bytes, CU_MEMORYTYPE_DEVICE, 0);
}
CUresult cuMemHostAlloc(void** block, size_t bytes, unsigned flags) {
  return allocate(static_cast<void*>(block), bytes, CU_MEMORYTYPE_HOST, flags);
}
CUresult cuMemAllocHost(void** block, size_t bytes) { return cuMemHostAlloc(block, bytes, 0); }
CUresult cuMemFree(CUdeviceptr block) { return release(block, CU_MEMORYTYPE_DEVICE); }
CUresult cuMemFreeHost(void* block) { return release(address_of(block), CU_MEMORYTYPE_HOST); }
CUresult cuMemHostGetFlags(unsigned* flags, void* block) {
  return give(flags, block_at(address_of(block))->second.flags);
}
CUresult cuMemGetInfo(size_t* left, size_t* all) {
  *all = capacity;
  return give(left, capacity - used);
}
CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr /*block*/) {
  return give(handle, {});
}

CUresult cuPointerGetAttribute(void* answer, CUpointer_attribute asked, CUdeviceptr address) {
  const auto* found = block_at(address);
  if (found == nullptr) return invalid;
  const auto& [start, block] = *found;
  switch (asked) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(static_cast<unsigned*>(answer), block.type);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      return give(static_cast<unsigned long long*>(answer), block.id);
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give(static_cast<CUcontext*>(answer), block.context);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return give(static_cast<CUdeviceptr*>(answer), start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give(static_cast<size_t*>(answer), block.bytes);
    default: return ok;
  }
}
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* asked, void** answers,
                                CUdeviceptr address) {
  for (unsigned i = 0; i < count; ++i) cuPointerGetAttribute(answers[i], asked[i], address);
  return ok;
}

CUresult cuMemsetD8(CUdeviceptr block, unsigned char value, size_t bytes) {
  if (block_at(block, bytes) == nullptr) return invalid;
  return queue([=] { std::memset(std::bit_cast<void*>(block), value, bytes); });
}
CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy(to, from, bytes, false);
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy(to, address_of(from), bytes, false);
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy(address_of(to), from, bytes, false);
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream /*stream*/) {
  return copy(to, address_of(from), bytes, true);
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream /*stream*/) {
  return copy(address_of(to), from, bytes, true);
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return give(stream, std::bit_cast<CUstream>(arena));
}
CUresult cuStreamSynchronize(CUstream /*stream*/) { return drain(); }
CUresult cuLaunchHostFunc(CUstream /*stream*/, CUhostFn work, void* data) {
  return queue([=] { work(data); });
}
CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) { return give(event, nullptr); }
CUresult cuEventRecord(CUevent /*event*/, CUstream /*stream*/) { return ok; }
CUresult cuEventSynchronize(CUevent /*event*/) { return drain(); }
CUresult cuStreamBeginCapture(CUstream /*stream*/, CUstreamCaptureMode /*mode*/) {
  return give(&is_capturing, true);
}
CUresult cuStreamIsCapturing(CUstream /*stream*/, CUstreamCaptureStatus* status) {
  return give(status,
              is_capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuStreamEndCapture(CUstream /*stream*/, CUgraph* /*graph*/) {
  is_capturing = false;
  return is_capture_spoilt ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : ok;
}

/// In a release to come, cuMemFree is another function.
CUresult cuGetProcAddress(const char* name, void** function, int release, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
  static const std::map<std::string, void*> functions{
      {"cuGetProcAddress", reinterpret_cast<void*>(&cuGetProcAddress)},
      {"cuMemAlloc", reinterpret_cast<void*>(&cuMemAlloc)},
      {"cuMemFree", reinterpret_cast<void*>(&cuMemFree)}};
  if (release > CUDA_VERSION && std::string(name) == "cuMemFree")
    return give(function,
                reinterpret_cast<void*>(+[](CUdeviceptr block) { return cuMemFree(block); }));
  return give(function, functions.at(name));
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
