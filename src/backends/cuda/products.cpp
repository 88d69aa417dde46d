#include "backends/cuda/products.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "backends/backend.hpp"

namespace gpugap::cuda {
namespace {

constexpr std::size_t workspace_bytes = 32 << 20;  // What NVIDIA recommends for Hopper.

void check(cublasStatus_t status, const char* call, CallSite site = CallSite()) {
  if (status != CUBLAS_STATUS_SUCCESS) fail(call, cublasGetStatusString(status), site);
}

}  // namespace

/// A product in cuBLAS's terms.
struct Terms {
  explicit Terms(const Gemm& product)
      : wide(product.precision == Precision::fp64),
        wide_factors{product.alpha, 0, product.beta, 0},
        factors{static_cast<float>(product.alpha), 0, static_cast<float>(product.beta), 0} {
    const cublasOperation_t transposed = product.conjugate ? CUBLAS_OP_C : CUBLAS_OP_T;
    if (product.transpose_a) a = transposed;
    if (product.transpose_b) b = transposed;
    scale = wide ? (product.complex ? CUDA_C_64F : CUDA_R_64F)
                 : (product.complex ? CUDA_C_32F : CUDA_R_32F);
    data = scale;
    if (product.precision == Precision::fp16) data = CUDA_R_16F;
    if (product.precision == Precision::bf16) data = CUDA_R_16BF;
    // Only the pedantic types keep cuBLAS off the tensor cores. Plain fp32 never uses them.
    const bool allowed = product.tensor_cores || product.precision == Precision::fp32;
    compute = allowed ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32F_PEDANTIC;
    if (allowed && product.precision == Precision::tf32) compute = CUBLAS_COMPUTE_32F_FAST_TF32;
    if (wide) compute = allowed ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_64F_PEDANTIC;
  }

  const void* alpha() const {
    return wide ? static_cast<const void*>(wide_factors.data()) : factors.data();
  }
  const void* beta() const {
    return wide ? static_cast<const void*>(&wide_factors[2]) : &factors[2];
  }

  bool wide;
  alignas(16) std::array<double, 4> wide_factors;
  alignas(16) std::array<float, 4> factors;
  cublasOperation_t a = CUBLAS_OP_N, b = CUBLAS_OP_N;
  cudaDataType data, scale;
  cublasComputeType_t compute;
};

namespace {

using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

Layout layout_of(cudaDataType type, Index rows, Index columns, bool transposed, Index leading,
                 int batch, Index stride) {
  cublasLtMatrixLayout_t made = nullptr;
  check(cublasLtMatrixLayoutCreate(&made, type, transposed ? columns : rows,
                                   transposed ? rows : columns, leading),
        "cublasLtMatrixLayoutCreate");
  cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch, sizeof(batch));
  cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                   sizeof(stride));
  return Layout(made);
}

std::uint32_t alignment_of(const void* pointer) {
  const auto address = reinterpret_cast<std::uintptr_t>(pointer) | 16U;
  return static_cast<std::uint32_t>(address & (~address + 1));
}

std::uint32_t min_alignment(const Gemm& product) {
  return std::min({alignment_of(product.a), alignment_of(product.b), alignment_of(product.c)});
}

}  // namespace

class Products::Searched {
 public:
  Searched(cublasLtHandle_t handle, const Gemm& p, std::byte* workspace, cudaStream_t stream)
      : handle_(handle),
        terms_(p),
        workspace_(workspace),
        a_(layout_of(terms_.data, p.m, p.k, p.transpose_a, p.lda, narrow(p.batch), p.stride_a)),
        b_(layout_of(terms_.data, p.k, p.n, p.transpose_b, p.ldb, narrow(p.batch), p.stride_b)),
        c_(layout_of(terms_.data, p.m, p.n, false, p.ldc, narrow(p.batch), p.stride_c)) {
    cublasLtMatmulDesc_t operation = nullptr;
    check(cublasLtMatmulDescCreate(&operation, terms_.compute, terms_.scale),
          "cublasLtMatmulDescCreate");
    operation_.reset(operation);
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &terms_.a,
                                   sizeof(terms_.a));
    cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSB, &terms_.b,
                                   sizeof(terms_.b));

    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference), "cublasLtMatmulPreferenceCreate");
    const Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy> owned(preference);
    cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                         &workspace_bytes, sizeof(workspace_bytes));
    const std::uint32_t alignment = min_alignment(p);
    for (const auto operand :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
      cublasLtMatmulPreferenceSetAttribute(preference, operand, &alignment, sizeof(alignment));
    }
    std::array<cublasLtMatmulHeuristicResult_t, 24> candidates{};
    int count = 0;
    check(cublasLtMatmulAlgoGetHeuristic(handle, operation, a_.get(), b_.get(), c_.get(), c_.get(),
                                         preference, candidates.size(), candidates.data(), &count),
          "cublasLtMatmulAlgoGetHeuristic");
    const auto best = fastest_of(count, stream, [&](std::size_t i) {
      chosen_ = candidates.at(i);
      return run(p, stream) == CUBLAS_STATUS_SUCCESS;
    });
    if (!best) fail("cublasLtMatmul", "no algorithm supports this matrix multiplication");
    chosen_ = candidates.at(*best);
    method = {"cuBLASLt candidate " + std::to_string(*best + 1) + " of " + std::to_string(count),
              chosen_.workspaceSize};
  }

  cublasStatus_t run(const Gemm& p, cudaStream_t stream) const {
    return cublasLtMatmul(handle_, operation_.get(), terms_.alpha(), p.a, a_.get(), p.b, b_.get(),
                          terms_.beta(), p.c, c_.get(), p.c, c_.get(), &chosen_.algo, workspace_,
                          workspace_bytes, stream);
  }

  Method method;

 private:
  cublasLtHandle_t handle_;
  Terms terms_;
  std::byte* workspace_;
  Layout a_, b_, c_;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> operation_;
  cublasLtMatmulHeuristicResult_t chosen_{};
};

Products::Products() : workspace_(allocate(workspace_bytes)) {
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), "cublasCreate");
  handle_.reset(handle);
}

Products::~Products() = default;

void Products::multiply(const Gemm& p, cudaStream_t stream) {
  // A search runs the product many times, so it must not add to its output.
  if (p.search && p.beta == 0) {
    const Terms terms(p);
    auto& found =
        searched_[{p.m, p.n, p.k, p.lda, p.ldb, p.ldc, p.batch, p.stride_a, p.stride_b, p.stride_c,
                   terms.a, terms.b, terms.data, terms.compute, min_alignment(p)}];
    // A cuBLAS handle may serve as cuBLASLt's.
    if (!found)
      found = std::make_unique<Searched>(reinterpret_cast<cublasLtHandle_t>(handle_.get()), p,
                                         workspace_.get(), stream);
    method_ = found->method;
    return check(found->run(p, stream), "cublasLtMatmul");
  }
  if (std::exchange(stream_, stream) != stream) {
    check(cublasSetStream(handle_.get(), stream), "cublasSetStream");
    check(cublasSetWorkspace(handle_.get(), workspace_.get(), workspace_bytes),
          "cublasSetWorkspace");
  }
  const Terms t(p);
  method_ = {"cuBLAS", workspace_bytes};
  check(p.batch == 1 ? cublasGemmEx_64(handle_.get(), t.a, t.b, p.m, p.n, p.k, t.alpha(), p.a,
                                       t.data, p.lda, p.b, t.data, p.ldb, t.beta(), p.c, t.data,
                                       p.ldc, t.compute, CUBLAS_GEMM_DEFAULT)
                     : cublasGemmStridedBatchedEx_64(
                           handle_.get(), t.a, t.b, p.m, p.n, p.k, t.alpha(), p.a, t.data, p.lda,
                           p.stride_a, p.b, t.data, p.ldb, p.stride_b, t.beta(), p.c, t.data, p.ldc,
                           p.stride_c, p.batch, t.compute, CUBLAS_GEMM_DEFAULT),
        "cublasGemmEx");
}

}  // namespace gpugap::cuda
