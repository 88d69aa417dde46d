#include "sources/profiles/cuda_names.hpp"

#include <algorithm>

#include "sampler/name_patterns.hpp"
#include "support/function_names.hpp"
#include "support/kernel_names.hpp"

namespace gpugap::profiles {
namespace {

using sampler::matches;

struct Listed {
  std::string_view stems;  ///< Without "cuda", "cu" or "hip".
  const char* in_runtime;
  CallGroup group;
  CallUse use = CallUse::work;
};

constexpr std::array listed_calls{
    Listed{"Malloc MemAlloc ExtMallocWithFlags", "Malloc", CallGroup::alloc},
    Listed{"MallocManaged MemAllocManaged", "MallocManaged", CallGroup::alloc},
    Listed{"MallocAsync MallocFromPoolAsync MemAllocAsync MemAllocFromPoolAsync", "MallocAsync",
           CallGroup::alloc},
    Listed{"MallocHost HostAlloc HostMalloc MemAllocHost MemHostAlloc", "MallocHost",
           CallGroup::alloc},
    Listed{"HostRegister MemHostRegister", "HostRegister", CallGroup::alloc},
    Listed{"MallocPitch Malloc3D MemAllocPitch", "MallocPitch", CallGroup::alloc},
    Listed{"MallocArray Malloc3DArray ArrayCreate Array3DCreate", "MallocArray", CallGroup::alloc},
    Listed{"MemCreate", nullptr, CallGroup::alloc},
    Listed{"MemRelease", nullptr, CallGroup::alloc, CallUse::release},
    Listed{"Free MemFree", "Free", CallGroup::alloc, CallUse::release},
    Listed{"FreeAsync MemFreeAsync", "FreeAsync", CallGroup::alloc, CallUse::release},
    Listed{"FreeHost HostFree MemFreeHost", "FreeHost", CallGroup::alloc, CallUse::release},
    Listed{"FreeArray ArrayDestroy", "FreeArray", CallGroup::alloc, CallUse::release},
    Listed{"HostUnregister MemHostUnregister", "HostUnregister", CallGroup::alloc,
           CallUse::release},
    Listed{"MemPrefetchAsync", "MemPrefetchAsync", CallGroup::copy},
    Listed{"DeviceSynchronize ThreadSynchronize CtxSynchronize", "DeviceSynchronize",
           CallGroup::sync},
    Listed{"StreamSynchronize", "StreamSynchronize", CallGroup::sync},
    Listed{"EventSynchronize", "EventSynchronize", CallGroup::sync},
    Listed{"StreamQuery", "StreamQuery", CallGroup::sync},
    Listed{"EventQuery", "EventQuery", CallGroup::sync}};

/// "Memcpy2DAsync" for the driver's or the runtime's, whichever way it copies.
std::string transfer_named(std::string_view stem) {
  std::string name(stem.substr(0, std::size("Memcpy") - 1));
  for (const char* part : {"2D", "3D", "Peer", "Batch", "Async"}) {
    if (contains(stem, part)) name += part;
  }
  return name;
}

/// Library kernels for GEMM, factorisations and eigenproblems.
constexpr std::string_view of_blas =
    "*xmma_gemm* *xmma_syrk* *xmma_trsm* nvjet_* Cijk_* *gemm_128x* *gemm_64x* "
    "*gemm_32x* *gemm_256x* *gemm_fp16_* *gemm_bf16_* *cublasGemv* *cublasDot* *cublasAxpy* "
    "*cublasScal* *cublasNrm2* *cublasGemm* *cublasSplitK* *cublasLt::* *cublasTrsm* gemv2* "
    "gemvx* gemvNSP* gemmSN* gemmk1* splitKreduce* rocblas_* magma_* magmablas_* "
    "sytrd4* sytrd_* ormtr_* steqr_ker* laed2_* laed4_* stedc_* getrf_* potrf_* geqr2_* "
    "cuds_* syevj_* trsm_*";
constexpr std::string_view of_conv =
    "*xmma_fprop* *xmma_dgrad* *xmma_wgrad* *scudnn* *cudnn_128x* *cudnn_fp16* *cudnn::cnn::* "
    "*engines_precompiled::* implicit_convolve_* precomputed_convolve_* explicit_convolve_* "
    "cutlass_cudnn* cutlass__5x_cudnn* cudnn::winograd* dgrad_engine* dgrad2d_* wgrad_alg* "
    "wgrad2d_* conv2d_grouped_direct* nchwToNhwc* nhwcToNchw* igemm_fwd* igemm_bwd* igemm_wrw*";
constexpr std::string_view of_fft =
    "regular_fft* vector_fft* prime_fft* composite_2way_fft* spRadix* dpRadix* spVector* "
    "dpVector* bluestein_* fft_rtc_*";

}  // namespace

ApiCall api_call_named(std::string_view name) {
  name = name.substr(0, name.find('_'));
  const std::string family = name.starts_with("hip") ? "hip" : "cuda";
  const std::string_view stem =
      name.substr(std::min(name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), name.size()));
  const auto setup = [&](const char* what, CallUse use = CallUse::setup) {
    return CallName{CallGroup::setup, use,
                    (family == "hip" ? "HIP " : "CUDA ") + std::string(what)};
  };
  if (stem == "GraphLaunch")
    return {ApiRole::graph, {CallGroup::kernel, CallUse::work, family + "GraphLaunch"}};
  if (matches(stem, "Launch *LaunchKernel* LaunchCooperative* LaunchGrid*"))
    return {ApiRole::launch, {CallGroup::kernel, CallUse::work, "unnamed kernel"}};
  if (matches(stem, "Memcpy* Memset*"))
    return {ApiRole::transfer, {CallGroup::copy, CallUse::work, family + transfer_named(stem)}};
  const auto* known = std::ranges::find_if(
      listed_calls, [&](const Listed& each) { return matches(stem, each.stems); });
  if (known != listed_calls.end()) {
    return {ApiRole::listed,
            {known->group, known->use,
             known->in_runtime == nullptr ? std::string(name) : family + known->in_runtime}};
  }
  if (matches(stem, "CtxCreate DevicePrimaryCtxRetain"))
    return {ApiRole::listed, setup("context"), true};
  if (matches(stem, "Init CtxDestroy DevicePrimaryCtxRe* DeviceReset ThreadExit"))
    return {ApiRole::listed, setup("context")};
  if (matches(stem, "LinkAdd* LinkComplete"))
    return {ApiRole::listed, setup("linker", CallUse::compile)};
  if (matches(stem, "ModuleLoad* LibraryLoad*")) return {ApiRole::load, setup("modules")};
  if (matches(stem, "ModuleUnload LibraryUnload")) return {ApiRole::unload, setup("modules")};
  return {ApiRole::other, {CallGroup::other, CallUse::work, std::string(name)}};
}

CallName context_made_in(const ApiCall& call) {
  return {CallGroup::setup, CallUse::setup, "the context, made in " + call.row.name};
}

CallName slow_calls_of(const ApiCall& call) {
  return {CallGroup::other, CallUse::work, "slow calls of " + call.row.name};
}

CallName module_churn(ApiRole role, bool has_fft_kernels) {
  const std::string action = role == ApiRole::load ? "loading" : "unloading";
  if (!has_fft_kernels) return {CallGroup::other, CallUse::work, action + " modules again"};
  return {CallGroup::fft, role == ApiRole::load ? CallUse::plan : CallUse::release,
          action + " cuFFT's modules"};
}

CallName mpi_call_named(std::string_view name) {
  if (matches(name, "MPI_Init* MPI_Finalize"))
    return {CallGroup::setup, CallUse::setup, std::string(name)};
  return {name.starts_with("MPI_File_") ? CallGroup::io : CallGroup::mpi, CallUse::work,
          std::string(name)};
}

std::string kernel_named(std::string_view name) {
  std::string plain(name.substr(name.starts_with("void ") ? std::size("void") : 0));
  replace_all(plain, "<unnamed>", "(anonymous namespace)");
  return plain.empty() ? "unnamed kernel" : kernel_name_of(plain);
}

CallGroup group_of_kernel(std::string_view name) {
  if (matches(name, "ncclDevKernel* ncclKernel* nccl*Kernel_* rccl* mscclKernel*"))
    return CallGroup::mpi;
  if (matches(name, of_conv)) return CallGroup::conv;
  if (matches(name, of_fft)) return CallGroup::fft;
  const bool is_cutlass = name.starts_with("cutlass") && contains(name, "gemm");
  return is_cutlass || matches(name, of_blas) ? CallGroup::blas : CallGroup::kernel;
}

std::int64_t generation_of_kernel(std::string_view name) {
  if (name.starts_with("ampere_")) return 8;
  return name.starts_with("sm") && contains(name, "_xmma_")
             ? leading_integer(name.substr(2)).value_or(0) / 10
             : 0;
}

void count_library_kernel(profile::Tally& launches, std::string_view name) {
  launches.rounds_fp32 = rounds_fp32(name);
  if (converts_layout(name)) launches.converting_s = launches.gpu_s;
  // Libraries take these tiles only for sizes that would suit tensor cores too.
  const bool is_plain_fp32 =
      (contains(name, "_f32f32_f32f32_") && uses_tensor_cores(name) != true) ||
      matches(name, "*_sgemm_128x* *_sgemm_256x* *_scudnn_128x*");
  if (is_plain_fp32) launches.without_tf32_s = launches.gpu_s;
}

}  // namespace gpugap::profiles
