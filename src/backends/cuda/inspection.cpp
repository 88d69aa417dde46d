#include <cuda.h>
#include <cxxabi.h>
#include <dlfcn.h>

#include <algorithm>

#include "backends/cuda/backend.hpp"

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

// Capturing into a graph lists the kernels without running them. Unlike a profiler, it leaves no
// cost behind for later runs.
Names CudaBackend::kernels_of(const std::function<void()>& work) {
  synchronize();
  cuda::check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed),
              "cudaStreamBeginCapture");
  bool captured = true;
  try {
    work();
  } catch (const std::runtime_error&) {
    captured = false;  // Some library calls cannot be captured.
  }
  cudaGraph_t made = nullptr;
  captured = cudaStreamEndCapture(stream(), &made) == cudaSuccess && captured;
  const cuda::Owned<cudaGraph_t, cudaGraphDestroy> graph(made);
  std::size_t count = 0;
  if (captured) cudaGraphGetNodes(made, nullptr, &count);
  std::vector<cudaGraphNode_t> nodes(count);
  if (count > 0) cudaGraphGetNodes(made, nodes.data(), &count);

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
