#include "preload/gpu/driver_calls.hpp"

#include <algorithm>
#include <numeric>

namespace gpugap::preload {
namespace {

const char* memory_at(CUdeviceptr address) {
  CUpointer_attribute wanted = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  unsigned type = 0;
  void* answer = &type;
  GPUGAP_CUDA(cuPointerGetAttributes, 1U, &wanted, &answer, address);
  if (type == 0) return "pageable";
  return type == CU_MEMORYTYPE_HOST ? "pinned" : "device";
}

const char* memory_at(const void* address) {
  return memory_at(reinterpret_cast<CUdeviceptr>(address));
}

const char* memory_of(CUmemorytype type, const void* host, CUdeviceptr device) {
  if (type == CU_MEMORYTYPE_HOST) return memory_at(host);
  return type == CU_MEMORYTYPE_UNIFIED ? memory_at(device) : "device";
}

template <class Launch>
Request launch_of(const Launch& launch) {
  return {.stream = launch.hStream,
          .grid = {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
          .block = {launch.blockDimX, launch.blockDimY, launch.blockDimZ},
          .shared_bytes = launch.sharedMemBytes};
}

Request read_launch_ex(const cuLaunchKernelEx_params& call) {
  return call.config == nullptr ? Request{} : launch_of(*call.config);
}

template <class Copy>
Request block_of(const Copy& copy) {
  Request request{.bytes = copy.WidthInBytes * copy.Height,
                  .from = memory_of(copy.srcMemoryType, copy.srcHost, copy.srcDevice),
                  .to = memory_of(copy.dstMemoryType, copy.dstHost, copy.dstDevice)};
  if constexpr (requires { copy.Depth; }) request.bytes *= copy.Depth;
  return request;
}

/// The driver names its parameters alike in all its calls. The variants of a call, such as those
/// for per-thread streams, have the same ones.
template <class Parameters>
Request read(const void* parameters) {
  const auto& call = *static_cast<const Parameters*>(parameters);
  Request request;
  if constexpr (requires { call.gridDimX; }) request = launch_of(call);
  if constexpr (requires { call.config; }) request = read_launch_ex(call);
  if constexpr (requires { call.f; }) request.function = call.f;
  if constexpr (requires { call.pCopy; })
    request = call.pCopy == nullptr ? Request{} : block_of(*call.pCopy);
  if constexpr (requires { call.ByteCount; })
    request = {.bytes = call.ByteCount, .from = "device", .to = "device"};
  if constexpr (requires { call.srcHost; }) request.from = memory_at(call.srcHost);
  if constexpr (requires { call.dstHost; }) request.to = memory_at(call.dstHost);
  if constexpr (requires { call.src; }) {
    request.from = memory_at(call.src);
    request.to = memory_at(call.dst);
  }
  if constexpr (requires { call.bytesize; }) request.bytes = call.bytesize;
  if constexpr (requires { call.N; }) request.bytes = call.N;
  if constexpr (requires { call.ui; }) request.bytes *= sizeof call.ui;
  if constexpr (requires { call.hStream; }) request.stream = call.hStream;
  return request;
}

// These calls have changed between releases, but not in their first parameters.

Request read_prefetch(const void* parameters) {
  return {.bytes = static_cast<const cuMemPrefetchAsync_params*>(parameters)->count};
}

Request read_batch(const void* parameters) {
  struct Batch {
    const CUdeviceptr* to;
    const CUdeviceptr* from;
    const std::size_t* sizes;
    std::size_t count;
  };
  const auto& batch = *static_cast<const Batch*>(parameters);
  if (batch.sizes == nullptr) return {};
  return {.bytes = std::accumulate(batch.sizes, batch.sizes + batch.count, std::size_t{0})};
}

template <class Parameters>
constexpr DriverCall launch(std::string_view prefix) {
  return {prefix, "unnamed kernel", Group::kernel, Use::work, Work::kernel, read<Parameters>};
}

template <class Parameters>
constexpr DriverCall copy(std::string_view prefix, const char* name, Work work = Work::copy) {
  return {prefix, name, Group::copy, Use::work, work, read<Parameters>};
}

template <class Parameters>
constexpr DriverCall allocation(std::string_view prefix, const char* name) {
  return {prefix, name, Group::alloc, Use::work, std::nullopt, read<Parameters>};
}

// The first that fits is taken. A prefix ends at the name's end, or at a suffix such as "_v2".
constexpr std::array calls{
    launch<cuLaunchKernel_params>("cuLaunchKernel"),
    launch<cuLaunchKernelEx_params>("cuLaunchKernelEx"),
    launch<cuLaunchCooperativeKernel_params>("cuLaunchCooperativeKernel"),
    DriverCall{"cuGraphLaunch", "cudaGraphLaunch", Group::kernel, Use::work, Work::graph,
               read<cuGraphLaunch_params>},

    copy<cuMemcpy_params>("cuMemcpy", "cudaMemcpy"),
    copy<cuMemcpyHtoD_v2_params>("cuMemcpyHtoD_v2", "cudaMemcpy"),
    copy<cuMemcpyDtoH_v2_params>("cuMemcpyDtoH_v2", "cudaMemcpy"),
    copy<cuMemcpyDtoD_v2_params>("cuMemcpyDtoD_v2", "cudaMemcpy"),
    copy<cuMemcpyAsync_params>("cuMemcpyAsync", "cudaMemcpyAsync"),
    copy<cuMemcpyHtoDAsync_v2_params>("cuMemcpyHtoDAsync_v2", "cudaMemcpyAsync"),
    copy<cuMemcpyDtoHAsync_v2_params>("cuMemcpyDtoHAsync_v2", "cudaMemcpyAsync"),
    copy<cuMemcpyDtoDAsync_v2_params>("cuMemcpyDtoDAsync_v2", "cudaMemcpyAsync"),
    copy<cuMemcpyPeer_params>("cuMemcpyPeer", "cudaMemcpyPeer"),
    copy<cuMemcpyPeerAsync_params>("cuMemcpyPeerAsync", "cudaMemcpyPeerAsync"),
    copy<cuMemcpy2D_v2_params>("cuMemcpy2D_v2", "cudaMemcpy2D"),
    copy<cuMemcpy2DUnaligned_v2_params>("cuMemcpy2DUnaligned_v2", "cudaMemcpy2D"),
    copy<cuMemcpy2DAsync_v2_params>("cuMemcpy2DAsync_v2", "cudaMemcpy2DAsync"),
    copy<cuMemcpy3D_v2_params>("cuMemcpy3D_v2", "cudaMemcpy3D"),
    copy<cuMemcpy3DAsync_v2_params>("cuMemcpy3DAsync_v2", "cudaMemcpy3DAsync"),
    copy<cuMemsetD8_v2_params>("cuMemsetD8_v2", "cudaMemset", Work::fill),
    copy<cuMemsetD32_v2_params>("cuMemsetD32_v2", "cudaMemset", Work::fill),
    copy<cuMemsetD8Async_params>("cuMemsetD8Async", "cudaMemsetAsync", Work::fill),
    copy<cuMemsetD32Async_params>("cuMemsetD32Async", "cudaMemsetAsync", Work::fill),
    DriverCall{"cuMemcpyBatchAsync", "cudaMemcpyBatchAsync", Group::copy, Use::work, std::nullopt,
               read_batch},
    DriverCall{"cuMemcpy3DBatchAsync", "cudaMemcpy3DBatchAsync", Group::copy},
    DriverCall{"cuMemPrefetchAsync", "cudaMemPrefetchAsync", Group::copy, Use::work, std::nullopt,
               read_prefetch},

    allocation<cuMemAlloc_v2_params>("cuMemAlloc_v2", "cudaMalloc"),
    allocation<cuMemAllocManaged_params>("cuMemAllocManaged", "cudaMallocManaged"),
    allocation<cuMemAllocAsync_params>("cuMemAllocAsync", "cudaMallocAsync"),
    allocation<cuMemAllocFromPoolAsync_params>("cuMemAllocFromPoolAsync", "cudaMallocAsync"),
    allocation<cuMemAllocHost_v2_params>("cuMemAllocHost_v2", "cudaMallocHost"),
    allocation<cuMemHostAlloc_params>("cuMemHostAlloc", "cudaMallocHost"),
    allocation<cuMemHostRegister_v2_params>("cuMemHostRegister", "cudaHostRegister"),
    DriverCall{"cuMemAllocPitch", "cudaMallocPitch", Group::alloc},
    DriverCall{"cuMemCreate", "cuMemCreate", Group::alloc},
    DriverCall{"cuMemRelease", "cuMemRelease", Group::alloc, Use::release},
    DriverCall{"cuMemFree", "cudaFree", Group::alloc, Use::release},
    DriverCall{"cuMemFreeAsync", "cudaFreeAsync", Group::alloc, Use::release},
    DriverCall{"cuMemFreeHost", "cudaFreeHost", Group::alloc, Use::release},
    DriverCall{"cuMemHostUnregister", "cudaHostUnregister", Group::alloc, Use::release},

    DriverCall{"cuCtxSynchronize", "cudaDeviceSynchronize", Group::sync},
    DriverCall{"cuStreamSynchronize", "cudaStreamSynchronize", Group::sync},
    DriverCall{"cuEventSynchronize", "cudaEventSynchronize", Group::sync},
    DriverCall{"cuStreamQuery", "cudaStreamQuery", Group::sync},
    DriverCall{"cuEventQuery", "cudaEventQuery", Group::sync},

    DriverCall{"cuDevicePrimaryCtxRetain", "CUDA context", Group::setup, Use::setup},
    DriverCall{"cuCtxCreate", "CUDA context", Group::setup, Use::setup},
    DriverCall{"cuLinkAddData", "CUDA linker", Group::setup, Use::compile},
    DriverCall{"cuLinkComplete", "CUDA linker", Group::setup, Use::compile},
    DriverCall{"cuModuleLoad", "CUDA modules", Group::setup, Use::setup},
    DriverCall{"cuModuleLoadData", "CUDA modules", Group::setup, Use::setup},
    DriverCall{"cuModuleLoadDataEx", "CUDA modules", Group::setup, Use::setup},
    DriverCall{"cuLibraryLoadData", "CUDA modules", Group::setup, Use::setup},
    DriverCall{"cuLibraryGetModule", "CUDA modules", Group::setup, Use::setup}};

}  // namespace

void Request::describe(Shape& shape) const {
  const auto without_ones = [](const std::array<std::int64_t, 3>& lengths) {
    return std::span(lengths).first(lengths[2] > 1 ? 3 : (lengths[1] > 1 ? 2 : 1));
  };
  if (grid[0] > 0) {
    shape.lengths("grid", without_ones(grid));
    shape.lengths("block", without_ones(block));
  }
  if (bytes > 0) shape.length("bytes", static_cast<std::int64_t>(bytes));
}

const DriverCall* driver_call_named(std::string_view name) {
  const auto* found = std::ranges::find_if(calls, [&](const DriverCall& call) {
    return name.starts_with(call.prefix) &&
           (name == call.prefix || name[call.prefix.size()] == '_');
  });
  // The driver lists a cuMemcpy_v2 that it does not have, with no known parameters.
  return found == calls.end() || name == "cuMemcpy_v2" ? nullptr : found;
}

}  // namespace gpugap::preload
