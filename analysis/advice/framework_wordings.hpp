#pragma once

#include <array>

#include "results/calls.hpp"

namespace gpugap {

struct Wording {
  Framework framework;
  const char* finding;  ///< Its id, and perhaps its variant.
  const char* remedy;
};

/// Where there is none, the rule's own stands, which is in CUDA's terms.
inline constexpr std::array framework_wordings{
    Wording{Framework::cuda, "gpu_idle",
            "Write that work as kernels, give it OpenMP threads, or overlap it with GPU work using "
            "streams and cudaMemcpyAsync."},
    Wording{Framework::openacc, "gpu_idle",
            "Put those loops under \"acc parallel loop\", give them OpenMP threads, or let the GPU "
            "work meanwhile with async."},
    Wording{Framework::openacc, "host_device_traffic",
            "Put an \"acc data\" region around the outer loop, mark the inner ones "
            "default(present), and use \"acc update\" only where the host needs a value."},
    Wording{Framework::openacc, "allocation_in_loop",
            "Create the arrays on the GPU once, with \"acc enter data create\" or a data region "
            "around the outer loop."},
    Wording{
        Framework::openacc, "pageable_memory",
        "With NVHPC, build with -gpu=mem:separate:pinnedalloc (-gpu=pinned in older releases)."},
    Wording{Framework::openacc, "sync_bound",
            "Add async to the loops and wait only where the host needs a result. Keep reductions "
            "in a data region, and test them only every few steps."},
    Wording{Framework::openacc, "launch_bound",
            "Join neighbouring loops in one parallel region, collapse loop nests, and add async."},
    Wording{Framework::openacc, "low_parallelism",
            "Spread the loop over gangs and vector lanes (\"parallel loop gang vector\"), and "
            "collapse the nest. With NVHPC, -Minfo=accel says which loops stayed sequential."},
    Wording{Framework::openacc, "uncoalesced_access",
            "Put the vector clause on the loop of the contiguous index: the first in Fortran, and "
            "the last in C."},
    Wording{Framework::openmp, "gpu_idle",
            "Put those loops under \"omp target teams distribute parallel for\", give them host "
            "threads, or let the GPU work meanwhile with nowait."},
    Wording{Framework::openmp, "host_device_traffic",
            "Put an \"omp target data\" region around the outer loop, and use \"omp target "
            "update\" only where the host needs a value."},
    Wording{Framework::openmp, "allocation_in_loop",
            "Map the arrays once, with \"omp target enter data\" or a data region around the outer "
            "loop."},
    Wording{Framework::openmp, "pageable_memory",
            "Allocate the host's arrays with omp_alloc, from an allocator with the pinned trait."},
    Wording{
        Framework::openmp, "sync_bound",
        "Add nowait and depend to the target regions, and test reductions only every few steps."},
    Wording{Framework::openmp, "launch_bound",
            "Join neighbouring loops in one target region, collapse loop nests, and add nowait."},
    Wording{Framework::openmp, "low_parallelism",
            "Use \"omp target teams distribute parallel for simd\", and collapse the nest. Without "
            "\"teams distribute\" a loop runs in one block."},
    Wording{Framework::openmp, "uncoalesced_access",
            "Collapse the nest with the contiguous index innermost: the first in Fortran, and the "
            "last in C."},
    Wording{Framework::kokkos, "gpu_idle",
            "Move those loops into Kokkos::parallel_for, or run them in DefaultHostExecutionSpace "
            "while the GPU works."},
    Wording{Framework::kokkos, "host_device_traffic",
            "Keep the data in device Views, and call deep_copy only where the host needs them."},
    Wording{Framework::kokkos, "allocation_in_loop",
            "Construct the Views once, outside the loop, and pass them in."},
    Wording{Framework::kokkos, "pageable_memory",
            "Put the host's mirrors in Kokkos::SharedHostPinnedSpace."},
    Wording{Framework::kokkos, "sync_bound",
            "Reduce into a device View instead of a scalar, and drop the fences that no host code "
            "needs."},
    Wording{Framework::kokkos, "launch_bound",
            "Join neighbouring parallel_for calls, or replay them as a Kokkos graph."},
    Wording{Framework::kokkos, "low_parallelism",
            "Parallelise the inner loops too, with MDRangePolicy or TeamPolicy."},
    Wording{Framework::kokkos, "uncoalesced_access",
            "Leave the Views in their default layout, which is LayoutLeft on a GPU, and make the "
            "parallel index their first."},
    Wording{Framework::pytorch, "gpu_idle",
            "Do that work in torch operations on the GPU. If it prepares batches, give the "
            "DataLoader more num_workers, and pin_memory=True."},
    Wording{Framework::pytorch, "host_device_traffic",
            "Leave the tensors on the GPU: take .cpu(), .numpy() and .to(device) out of the loop."},
    Wording{Framework::pytorch, "allocation_in_loop",
            "Take torch.cuda.empty_cache() out of the loop, and leave the caching allocator on. If "
            "memory is nearly full, set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."},
    Wording{Framework::pytorch, "pageable_memory",
            "Use pin_memory() on the host's tensors, or pin_memory=True in the DataLoader, and "
            "copy with non_blocking=True."},
    Wording{Framework::pytorch, "sync_bound",
            "Take .item(), .cpu(), printing, boolean masks and tests of a tensor's value out of "
            "the loop. Accumulate in a tensor, and read it every few steps."},
    Wording{Framework::pytorch, "launch_bound",
            "Use larger batches, replace Python loops by tensor operations, or wrap the step in "
            "torch.compile(mode=\"reduce-overhead\")."},
    Wording{
        Framework::pytorch, "small_calls library",
        "Stack the matrices and make one batched call, or keep such small problems on the CPU."},
    Wording{Framework::pytorch, "small_calls copies",
            "Stack the pieces on the host, and move them with one .to(device)."},
    Wording{Framework::pytorch, "jit_compilation",
            "Run with TORCH_LOGS=recompiles to see why. Keep the shapes fixed, or pass "
            "dynamic=True to torch.compile, and call it once."},
    Wording{Framework::pytorch, "planning_in_loop",
            "Keep the shapes fixed, and leave torch.backends.cuda.cufft_plan_cache large enough "
            "for them."},
    Wording{Framework::pytorch, "startup planning",
            "If the input sizes vary, pad them to a few, and set torch.backends.cudnn.benchmark = "
            "False."},
    Wording{Framework::pytorch, "startup compiling",
            "Put TORCHINDUCTOR_CACHE_DIR on a file system that outlasts the job, or do more work "
            "in one run."},
    Wording{Framework::pytorch, "tensor_cores_unused",
            "Keep the sizes and channels multiples of 8, and set torch.backends.cudnn.benchmark = "
            "True."},
    Wording{Framework::pytorch, "tensor_cores_unused tf32",
            "If that precision will do, call torch.set_float32_matmul_precision(\"high\"), and "
            "leave torch.backends.cudnn.allow_tf32 on."},
    Wording{Framework::pytorch, "layout_conversion",
            "Move the model and its inputs to memory_format=torch.channels_last."},
    Wording{Framework::pytorch, "low_parallelism",
            "Give that operation more to do at once: a larger batch, or all slices in one call."},
    Wording{
        Framework::pytorch, "uncoalesced_access",
        "Make the tensor contiguous once, with the dimension that the operation runs along last."},
    Wording{Framework::pytorch, "slow_kernel",
            "Try another operation for the same result, or torch.compile. Scatters onto few "
            "elements are a common cause."},
    Wording{Framework::cupy, "gpu_idle",
            "Do that work with CuPy instead of NumPy or Python loops."},
    Wording{
        Framework::cupy, "host_device_traffic",
        "Leave the arrays on the GPU: take cupy.asarray, cupy.asnumpy and .get() out of the loop."},
    Wording{Framework::cupy, "allocation_in_loop",
            "Leave CuPy's memory pool on, and take free_all_blocks() out of the loop."},
    Wording{Framework::cupy, "pageable_memory",
            "Allocate the host's arrays with cupyx.empty_pinned."},
    Wording{Framework::cupy, "sync_bound",
            "Take float(), .item(), .get(), boolean masks and tests of an array's value out of the "
            "loop, or do them only every few steps."},
    Wording{Framework::cupy, "launch_bound",
            "Replace Python loops by operations on whole arrays, or join the operations with "
            "cupy.fuse or an ElementwiseKernel."},
    Wording{Framework::cupy, "small_calls library",
            "Stack the problems and make one batched call, or leave such small ones to NumPy and "
            "SciPy."},
    Wording{Framework::cupy, "small_calls copies",
            "Stack the pieces on the host, and move them with one cupy.asarray."},
    Wording{Framework::cupy, "jit_compilation",
            "Make the kernel once, and pass varying values as arguments instead of writing them "
            "into the source."},
    Wording{Framework::cupy, "planning_in_loop",
            "Make the plan once with cupyx.scipy.fft.get_fft_plan, or enlarge "
            "cupy.fft.config.get_plan_cache()."},
    Wording{
        Framework::cupy, "startup compiling",
        "Put CUPY_CACHE_DIR on a file system that outlasts the job, or do more work in one run."},
    Wording{Framework::cupy, "tensor_cores_unused", "Keep the sizes multiples of 8."},
    Wording{Framework::cupy, "tensor_cores_unused tf32",
            "If that precision will do, set CUPY_TF32=1."},
    Wording{Framework::cupy, "low_parallelism",
            "Give that operation more to do at once. For a RawKernel, launch a thread for each "
            "element, in blocks of 128 to 256."},
    Wording{Framework::cupy, "uncoalesced_access",
            "Make the array contiguous once, with cupy.ascontiguousarray. In a RawKernel, let "
            "threadIdx.x run along the last axis."},
    Wording{Framework::jax, "gpu_idle",
            "Write that work in jax.numpy inside the jitted function, or prepare it in another "
            "thread."},
    Wording{Framework::jax, "host_device_traffic",
            "Call jax.device_put once, before the loop, and take numpy.asarray out of it."},
    Wording{Framework::jax, "allocation_in_loop",
            "Leave XLA_PYTHON_CLIENT_ALLOCATOR unset, so that JAX keeps its memory."},
    Wording{Framework::jax, "pageable_memory",
            "Send the next batch with jax.device_put while the GPU works on this one."},
    Wording{Framework::jax, "sync_bound",
            "Take float(), printing, block_until_ready and tests of an array's value out of the "
            "loop. A jax.lax.scan of fixed length needs no test at all."},
    Wording{Framework::jax, "launch_bound",
            "Put the whole step under jax.jit, its loop in jax.lax.scan with some unroll, and "
            "batch with jax.vmap."},
    Wording{Framework::jax, "small_calls library",
            "Batch the problems with jax.vmap, or keep such small ones on the CPU."},
    Wording{Framework::jax, "small_calls copies",
            "Stack the pieces on the host, and move them with one jax.device_put."},
    Wording{Framework::jax, "jit_compilation",
            "Run with JAX_LOG_COMPILES=1 to see why. Pad the inputs to a few shapes, apply jax.jit "
            "once, and do not mark varying arguments as static."},
    Wording{Framework::jax, "startup compiling",
            "Set JAX_COMPILATION_CACHE_DIR, replace long Python loops under jit by jax.lax.scan, "
            "or do more work in one run."},
    Wording{Framework::jax, "tensor_cores_unused", "Keep the sizes and channels multiples of 8."},
    Wording{Framework::jax, "tensor_cores_unused tf32",
            "If that precision will do, leave jax_default_matmul_precision at its default, and "
            "pass no precision=\"highest\"."},
    Wording{Framework::jax, "layout_conversion", "Keep the images in NHWC."},
    Wording{Framework::jax, "low_parallelism",
            "Give that operation more to do at once, with jax.vmap."},
    Wording{Framework::jax, "uncoalesced_access",
            "Put the axis that the operation runs along last."},
    Wording{Framework::jax, "slow_kernel",
            "Try another operation for the same result. Scatters onto few elements are a common "
            "cause."},
};

}  // namespace gpugap
