#include "backends/cuda/backend.hpp"

namespace gpugap {
namespace {

void check(cusolverStatus_t status, const char* call, CallSite site = CallSite()) {
  if (status != CUSOLVER_STATUS_SUCCESS) cuda::fail(call, "status " + std::to_string(status), site);
}

}  // namespace

cuda::Products& CudaBackend::products() {
  if (!products_) products_ = std::make_unique<cuda::Products>();
  return *products_;
}

cusolverDnHandle_t CudaBackend::solver() {
  if (!solver_) {
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle), "cusolverDnCreate");
    solver_.reset(handle);
    check(cusolverDnSetStream(handle, stream()), "cusolverDnSetStream");
  }
  return solver_.get();
}

void CudaBackend::gemm(const Gemm& product) {
  static const Library cublas = cuda::identify("cublas", "cuBLAS", cublasGetProperty);
  note_use(cublas);
  products().multiply(product, stream());
}

Method CudaBackend::last_gemm() { return products().last_method(); }

void CudaBackend::solve(const EigenProblem& problem) {
  static const Library cusolver = cuda::identify("cusolver", "cuSOLVER", cusolverGetProperty);
  note_use(cusolver);
  const auto run = [&]<class T>(T* h, auto* query, auto* call) {
    constexpr auto kind = CUSOLVER_EIG_TYPE_1;
    constexpr auto job = CUSOLVER_EIG_MODE_VECTOR;
    constexpr auto triangle = CUBLAS_FILL_MODE_UPPER;
    const int n = narrow(problem.order);
    auto* s = reinterpret_cast<T*>(problem.s);
    int size = 0;
    check(query(solver(), kind, job, triangle, n, h, n, s, n, problem.values, &size),
          "cuSOLVER's work space query");
    auto* work = reinterpret_cast<T*>(workspace_.at_least((size + 1UL) * sizeof(T)));
    auto* device_info = reinterpret_cast<int*>(work + size);
    check(
        call(solver(), kind, job, triangle, n, h, n, s, n, problem.values, work, size, device_info),
        "cuSOLVER's eigensolver");
    int info = 0;
    download(&info, device_info, sizeof(info));
    if (info != 0) cuda::fail("cuSOLVER's eigensolver", "info " + std::to_string(info));
  };
  if (problem.complex) {
    run(reinterpret_cast<cuDoubleComplex*>(problem.h), cusolverDnZhegvd_bufferSize,
        cusolverDnZhegvd);
  } else {
    run(problem.h, cusolverDnDsygvd_bufferSize, cusolverDnDsygvd);
  }
}

}  // namespace gpugap
