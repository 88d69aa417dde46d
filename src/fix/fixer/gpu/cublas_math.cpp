#include <cublas_v2.h>

#include "fixer/hook.hpp"

// Allows TF32, and lifts pedantic math, for the duration of one GEMM.
namespace gpugap::fix::cublas_math {
namespace {

constinit Symbol mode_getter("cublasGetMathMode");
constinit Symbol mode_setter("cublasSetMathMode");

/// Threads that share a handle must not take the mode of each other's call for the program's.
std::mutex& lock_of(Word handle) {
  static constinit std::array<std::mutex, 61> locks;
  return locks[handle % locks.size()];
}

/// `Type` and `Sums` are the argument positions of A's type and of the compute type, or 0.
template <cudaDataType Given, std::size_t Type = 0, std::size_t Sums = 0>
Word multiply(Call& call) {
  const int type = Type == 0 ? int{Given} : call.integer(Type);
  const bool is_fp32 = type == CUDA_R_32F || type == CUDA_C_32F;
  if (!is_fp32 && type != CUDA_R_16F && type != CUDA_R_16BF) return call.pass_through();
  auto* get_mode = call.sibling<int(Word, int*)>(mode_getter);
  auto* set_mode = call.sibling<int(Word, int)>(mode_setter);
  const std::lock_guard lock(lock_of(call.words[0]));
  int mode = 0;
  if (get_mode == nullptr || set_mode == nullptr || get_mode(call.words[0], &mode) != 0)
    return call.pass_through();
  const int flags = mode & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  const int math = mode - flags;
  const int sums = Sums == 0 ? int{CUBLAS_COMPUTE_32F} : call.integer(Sums);
  const bool has_pedantic_sums =
      sums == CUBLAS_COMPUTE_32F_PEDANTIC || sums == CUBLAS_COMPUTE_16F_PEDANTIC;
  const bool lacks_tf32 = is_fp32 && math == CUBLAS_DEFAULT_MATH && sums == CUBLAS_COMPUTE_32F;
  if (!lacks_tf32 && !has_pedantic_sums && math != CUBLAS_PEDANTIC_MATH) return call.pass_through();

  Call changed = call;
  if (has_pedantic_sums)
    changed.words[Sums] =
        sums == CUBLAS_COMPUTE_32F_PEDANTIC ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_16F;
  const bool is_done =
      set_mode(call.words[0], CUBLAS_TF32_TENSOR_OP_MATH | flags) == 0 && changed.status() == 0;
  set_mode(call.words[0], mode);
  if (!is_done) return pass_through(call, Fix::tensor_cores, Outcome::refused);
  count(Fix::tensor_cores, Outcome::changed);
  return CUBLAS_STATUS_SUCCESS;
}

constexpr Hook gemm_hook(const char* name, Word (*take)(Call&) = multiply<CUDA_R_32F>) {
  return {name, take, Library::tensors};
}

constexpr std::array hooks{gemm_hook("cublasSgemm_v2"),
                           gemm_hook("cublasSgemmBatched"),
                           gemm_hook("cublasSgemmStridedBatched"),
                           gemm_hook("cublasCgemm_v2"),
                           gemm_hook("cublasCgemmBatched"),
                           gemm_hook("cublasCgemmStridedBatched"),
                           gemm_hook("cublasHgemm", multiply<CUDA_R_16F>),
                           gemm_hook("cublasHgemmBatched", multiply<CUDA_R_16F>),
                           gemm_hook("cublasHgemmStridedBatched", multiply<CUDA_R_16F>),
                           gemm_hook("cublasSgemmEx", multiply<CUDA_R_32F, 8>),
                           gemm_hook("cublasGemmEx", multiply<CUDA_R_32F, 8, 17>),
                           gemm_hook("cublasGemmBatchedEx", multiply<CUDA_R_32F, 8, 18>),
                           gemm_hook("cublasGemmStridedBatchedEx", multiply<CUDA_R_32F, 8, 21>)};
constexpr Hook lt_matmul = gemm_hook("cublasLtMatmul", [](Call& call) {
  return pass_through(call, Fix::tensor_cores, Outcome::other_interface);
});

}  // namespace

const Hook* hook_for(std::string_view symbol) {
  if (!symbol.starts_with("cublas") || !is_on(Fix::tensor_cores)) return nullptr;
  if (symbol.ends_with("_64")) symbol.remove_suffix(3);
  return symbol == lt_matmul.name ? &lt_matmul : find_hook(hooks, symbol);
}

}  // namespace gpugap::fix::cublas_math
