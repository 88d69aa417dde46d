#include <dlfcn.h>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/parallel.hpp"

// The Fortran interface is the one that every BLAS and LAPACK has.
// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
extern "C" {
using GemmCall = void(const char*, const char*, const int*, const int*, const int*, const double*,
                      const double*, const int*, const double*, const int*, const double*, double*,
                      const int*, std::size_t, std::size_t);
GemmCall dgemm_, zgemm_;
void dsygvd_(const int*, const char*, const char*, const int*, double*, const int*, double*,
             const int*, double*, double*, const int*, int*, const int*, int*, std::size_t,
             std::size_t);
void zhegvd_(const int*, const char*, const char*, const int*, double*, const int*, double*,
             const int*, double*, double*, const int*, double*, const int*, int*, const int*, int*,
             std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

namespace gpugap {
namespace {

template <class Function>
Function* optional_symbol(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// OpenBLAS's pthread build has a pool of its own, whose idle threads spin on the cores that OpenMP
/// needs next. It is held to one thread, and OpenMP splits the products.
bool blas_needs_splitting() {
  static const bool own_pool = [] {
    constexpr int pthreads = 1;
    auto* threading = optional_symbol<int()>("openblas_get_parallel");
    if (threading == nullptr || threading() != pthreads) return false;
    optional_symbol<void(int)>("openblas_set_num_threads")(1);
    return true;
  }();
  return own_pool;
}

void call_gemm(const Gemm& product) {
  const auto as_int = [](Index size) { return static_cast<int>(size); };
  const int m = as_int(product.m), n = as_int(product.n), k = as_int(product.k);
  const int lda = as_int(product.lda), ldb = as_int(product.ldb), ldc = as_int(product.ldc);
  const Complex alpha{product.alpha};
  const Complex beta{product.beta};
  (product.complex ? zgemm_ : dgemm_)(product.adjoint_a ? "C" : "N", "N", &m, &n, &k, &alpha.re,
                                      product.a, &lda, product.b, &ldb, &beta.re, product.c, &ldc,
                                      1, 1);
}

}  // namespace

std::string CpuBackend::blas_library() {
  if (auto* config = optional_symbol<const char*()>("openblas_get_config")) return config();
  Dl_info where{};
  return dladdr(reinterpret_cast<void*>(&dgemm_), &where) != 0 ? where.dli_fname : "unknown";
}

void CpuBackend::gemm(const Gemm& product) {
  narrow(std::max({product.m, product.n, product.k, product.lda, product.ldb, product.ldc}));
  const bool large = product.m * product.n > 1'000'000 / product.k;
  const Index components = product.complex ? 2 : 1;
  const bool by_rows = product.m > product.n;
  cpu::in_shares(by_rows ? product.m : product.n, blas_needs_splitting() && large,
                 [&](Range share) {
                   Gemm part = product;
                   const Index skipped = share.first * components;
                   if (by_rows) {
                     part.m = share.count;
                     part.a += product.adjoint_a ? skipped * product.lda : skipped;
                     part.c += skipped;
                   } else {
                     part.n = share.count;
                     part.b += skipped * product.ldb;
                     part.c += skipped * product.ldc;
                   }
                   if (share.count > 0) call_gemm(part);
                 });
}

void CpuBackend::solve(const EigenProblem& problem) {
  blas_needs_splitting();
  const Index order = problem.order;
  const int kind = 1;
  const int n = narrow(order);
  // LAPACK's minimum, with room for its blocked reduction.
  const int real_size = narrow(1 + 70 * order + 2 * order * order);
  const int complex_size = narrow(66 * order + order * order);
  const int integer_size = 3 + 5 * n;
  std::vector<double> reals(real_size);
  std::vector<int> integers(integer_size);
  int info = 0;
  if (problem.complex) {
    std::vector<Complex> complexes(complex_size);
    zhegvd_(&kind, "V", "U", &n, problem.h, &n, problem.s, &n, problem.values, &complexes[0].re,
            &complex_size, reals.data(), &real_size, integers.data(), &integer_size, &info, 1, 1);
  } else {
    dsygvd_(&kind, "V", "U", &n, problem.h, &n, problem.s, &n, problem.values, reals.data(),
            &real_size, integers.data(), &integer_size, &info, 1, 1);
  }
  if (info != 0) throw std::runtime_error("LAPACK's eigensolver gave info " + std::to_string(info));
}

}  // namespace gpugap
