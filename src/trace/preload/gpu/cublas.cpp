#include <cublasLt.h>

#include "preload/gemm.hpp"
#include "preload/hook.hpp"

namespace gpugap::preload {
namespace {

void set_data_type(Gemm& gemm, int type) {
  switch (type) {
    case CUDA_R_64F: return gemm.set_type('d');
    case CUDA_C_64F: return gemm.set_type('z');
    case CUDA_R_32F: return gemm.set_type('s');
    case CUDA_C_32F: return gemm.set_type('c');
    case CUDA_R_16F: return gemm.set_type('h');
    case CUDA_R_16BF: gemm.precision = "bf16"; return;
    default: return;
  }
}

/// Where the arguments stand that differ between the calls. 0 is nowhere.
template <std::size_t Type, std::size_t Batch, std::size_t StrideOfA>
void describe_gemm(const Arguments& call, Shape& shape) {
  Gemm gemm{call.integer(3), call.integer(4), call.integer(5), call.integer(1) != CUBLAS_OP_N,
            call.integer(2) != CUBLAS_OP_N};
  Type == 0 ? gemm.set_type(call.symbol[std::size("cublas") - 1])
            : set_data_type(gemm, call.integer(Type));
  if (Batch != 0) gemm.batch = call.integer(Batch);
  gemm.shared_a = StrideOfA != 0 && call.words[StrideOfA] == 0;
  gemm.describe(shape);
}

/// The interface without handles.
void describe_legacy_gemm(const Arguments& call, Shape& shape) {
  const auto transposed = [&](std::size_t i) { return (call.integer(i) & 0xdf) != 'N'; };
  Gemm gemm{call.integer(2), call.integer(3), call.integer(4), transposed(0), transposed(1)};
  gemm.set_type(call.symbol[std::size("cublas") - 1]);
  gemm.describe(shape);
}

struct Matrix {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;
  std::int32_t batch = 1;
  std::int32_t type = -1;
  std::int32_t order = CUBLASLT_ORDER_COL;

  Matrix(const Arguments& call, std::size_t position) {
    static constinit Symbol getter("cublasLtMatrixLayoutGetAttribute");
    const auto get = [&](cublasLtMatrixLayoutAttribute_t attribute, auto& value) {
      std::size_t written = 0;
      call.ask<decltype(cublasLtMatrixLayoutGetAttribute)>(
          getter, call.as<cublasLtMatrixLayout_t>(position), attribute, &value, sizeof value,
          &written);
    };
    get(CUBLASLT_MATRIX_LAYOUT_ROWS, rows);
    get(CUBLASLT_MATRIX_LAYOUT_COLS, columns);
    get(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, stride);
    get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batch);
    get(CUBLASLT_MATRIX_LAYOUT_TYPE, type);
    get(CUBLASLT_MATRIX_LAYOUT_ORDER, order);
  }

  bool row_major() const { return order == CUBLASLT_ORDER_ROW; }
};

void describe_matmul(const Arguments& call, Shape& shape) {
  static constinit Symbol getter("cublasLtMatmulDescGetAttribute");
  const auto transposed = [&](cublasLtMatmulDescAttributes_t which) {
    std::int32_t operation = CUBLAS_OP_N;
    std::size_t written = 0;
    call.ask<decltype(cublasLtMatmulDescGetAttribute)>(
        getter, call.as<cublasLtMatmulDesc_t>(1), which, &operation, sizeof operation, &written);
    return operation != CUBLAS_OP_N;
  };
  const Matrix a(call, 4);
  const Matrix b(call, 6);
  const Matrix d(call, 11);
  const bool transpose_a = transposed(CUBLASLT_MATMUL_DESC_TRANSA);
  Gemm gemm{
      .m = d.rows,
      .n = d.columns,
      .k = transpose_a ? a.rows : a.columns,
      .transpose_a = transpose_a != (a.row_major() != d.row_major()),
      .transpose_b = transposed(CUBLASLT_MATMUL_DESC_TRANSB) != (b.row_major() != d.row_major()),
      .batch = d.batch,
      .shared_a = (d.row_major() ? b : a).stride == 0};
  if (d.row_major()) gemm.from_row_major();
  set_data_type(gemm, a.type);
  if (gemm.m > 0) gemm.describe(shape);
}

constexpr Treatment plain{Family::cuda_library, Group::blas};
constexpr Treatment setup{Family::cuda_library, Group::setup, Use::setup};
template <auto Describe>
constexpr Treatment shaped{Family::cuda_library, Group::blas, Use::work, Describe};
constexpr Treatment gemm = shaped<describe_gemm<0, 0, 0>>;
constexpr Treatment gemm_batched = shaped<describe_gemm<0, 14, 0>>;
constexpr Treatment gemm_strided = shaped<describe_gemm<0, 17, 9>>;
constexpr Treatment gemm_ex = shaped<describe_gemm<8, 0, 0>>;
constexpr Treatment gemm_batched_ex = shaped<describe_gemm<8, 17, 0>>;
constexpr Treatment gemm_strided_ex = shaped<describe_gemm<8, 20, 10>>;

}  // namespace

#define CUBLAS(count, name, treatment) GPUGAP_HOOK(count, cublas##name, treatment)
#define CUBLAS_V2(count, name, treatment) \
  GPUGAP_HOOK_AS(count, cublas##name##_v2, "cublas" #name, treatment)
#define REAL(HOOK, count, name, treatment) \
  HOOK(count, S##name, treatment) HOOK(count, D##name, treatment)
#define COMPLEX(HOOK, count, name, treatment) \
  HOOK(count, C##name, treatment) HOOK(count, Z##name, treatment)
#define ALL(HOOK, count, name, treatment) \
  REAL(HOOK, count, name, treatment) COMPLEX(HOOK, count, name, treatment)

// clang-format off
CUBLAS_V2(6, Create, setup)
ALL(CUBLAS_V2, 16, gemm, gemm) CUBLAS(16, Hgemm, gemm) COMPLEX(CUBLAS, 16, gemm3m, gemm)
ALL(CUBLAS, 16, gemmBatched, gemm_batched) CUBLAS(16, HgemmBatched, gemm_batched)
ALL(CUBLAS, 26, gemmStridedBatched, gemm_strided) CUBLAS(26, HgemmStridedBatched, gemm_strided)
CUBLAS(26, GemmEx, gemm_ex) CUBLAS(26, SgemmEx, gemm_ex)
CUBLAS(26, GemmBatchedEx, gemm_batched_ex) CUBLAS(26, GemmStridedBatchedEx, gemm_strided_ex)
CUBLAS(16, LtMatmul, shaped<describe_matmul>)
ALL(CUBLAS, 16, gemm, shaped<describe_legacy_gemm>)
ALL(CUBLAS, 16, gemv, plain) ALL(CUBLAS, 16, trsm, plain) ALL(CUBLAS, 6, axpy, plain)

ALL(CUBLAS_V2, 16, axpy, plain) ALL(CUBLAS_V2, 6, scal, plain) ALL(CUBLAS_V2, 6, copy, plain)
REAL(CUBLAS_V2, 16, dot, plain) COMPLEX(CUBLAS_V2, 16, dotc, plain) COMPLEX(CUBLAS_V2, 16, dotu, plain)
REAL(CUBLAS_V2, 6, nrm2, plain) CUBLAS_V2(6, Scnrm2, plain) CUBLAS_V2(6, Dznrm2, plain)
ALL(CUBLAS_V2, 16, gemv, plain) REAL(CUBLAS_V2, 16, ger, plain) COMPLEX(CUBLAS_V2, 16, gerc, plain)
ALL(CUBLAS_V2, 16, syrk, plain) COMPLEX(CUBLAS_V2, 16, herk, plain)
REAL(CUBLAS_V2, 16, symm, plain) COMPLEX(CUBLAS_V2, 16, hemm, plain)
ALL(CUBLAS_V2, 16, trmm, plain) ALL(CUBLAS_V2, 16, trsm, plain)
// clang-format on

}  // namespace gpugap::preload
