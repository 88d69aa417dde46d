#include <cuda.h>
#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>

#include "backends/cuda/backend.hpp"
#include "support/error.hpp"

namespace gpugap {
namespace {

/// Null in a driver older than CUDA 12.3, which cannot name a kernel.
template <class Function>
Function* driver_call(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return reinterpret_cast<Function*>(dlsym(driver, name));
}

std::string name_of_kernel(cudaGraphNode_t node) {
  auto* parameters_of =
      driver_call<CUresult(CUgraphNode, CUDA_KERNEL_NODE_PARAMS*)>("cuGraphKernelNodeGetParams_v2");
  auto* function_name = driver_call<CUresult(const char**, CUfunction)>("cuFuncGetName");
  auto* kernel_name = driver_call<CUresult(const char**, CUkernel)>("cuKernelGetName");
  CUDA_KERNEL_NODE_PARAMS parameters{};
  const char* name = nullptr;
  if (parameters_of == nullptr || function_name == nullptr || kernel_name == nullptr ||
      parameters_of(node, &parameters) != CUDA_SUCCESS) {
    return "";
  }
  parameters.func != nullptr ? function_name(&name, parameters.func)
                             : kernel_name(&name, parameters.kern);
  if (name == nullptr) return "";
  int status = 0;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(name, nullptr, nullptr, &status), std::free);
  return plain ? plain.get() : name;
}

}  // namespace

cuda::Owned<cudaGraph_t, cudaGraphDestroy> CudaBackend::capture(const std::function<void()>& work) {
  synchronize();
  cuda::check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed),
              "cudaStreamBeginCapture");
  std::exception_ptr error;
  try {
    work();
  } catch (const VendorError&) {
    error = std::current_exception();
  }
  cudaGraph_t made = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream(), &made);
  cuda::Owned<cudaGraph_t, cudaGraphDestroy> graph(made);
  cuda::check(status, "cudaStreamEndCapture");
  if (error) std::rethrow_exception(error);
  return graph;
}

std::function<void()> CudaBackend::record(const std::function<void()>& work) {
  cudaGraphExec_t made = nullptr;
  cuda::check(cudaGraphInstantiate(&made, capture(work).get()), "cudaGraphInstantiate");
  const std::shared_ptr<CUgraphExec_st> graph(made, cudaGraphExecDestroy);
  return [this, graph] { cuda::check(cudaGraphLaunch(graph.get(), stream()), "cudaGraphLaunch"); };
}

// Capturing into a graph lists the kernels without running them. Unlike a profiler, it leaves no
// cost behind for later runs.
Names CudaBackend::kernels_of(const std::function<void()>& work) {
  cuda::Owned<cudaGraph_t, cudaGraphDestroy> graph;
  try {
    graph = capture(work);
  } catch (const VendorError&) {
    return {};  // Some library calls cannot be captured.
  }
  std::size_t count = 0;
  cudaGraphGetNodes(graph.get(), nullptr, &count);
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) cudaGraphGetNodes(graph.get(), nodes.data(), &count);

  Names names;
  for (cudaGraphNode_t node : nodes) {
    cudaGraphNodeType type{};
    if (cudaGraphNodeGetType(node, &type) != cudaSuccess || type != cudaGraphNodeTypeKernel)
      continue;
    const std::string name = name_of_kernel(node);
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  cudaGetLastError();
  return names;
}

}  // namespace gpugap
