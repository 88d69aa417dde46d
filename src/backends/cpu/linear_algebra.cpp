#include <dlfcn.h>

#include <array>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/parallel.hpp"
#include "support/error.hpp"

// The Fortran interface is the one that every BLAS and LAPACK has.
// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
extern "C" {
using GemmCall = void(const char*, const char*, const int*, const int*, const int*, const void*,
                      const void*, const int*, const void*, const int*, const void*, void*,
                      const int*, std::size_t, std::size_t);
GemmCall sgemm_, dgemm_, cgemm_, zgemm_;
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
/// needs next. It is limited to one thread, and OpenMP splits the products.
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
  const char* transposed = product.conjugate ? "C" : "T";
  const auto call = [&]<class Real>(GemmCall* routine, Real zero) {
    const std::array alpha{static_cast<Real>(product.alpha), zero};
    const std::array beta{static_cast<Real>(product.beta), zero};
    routine(product.transpose_a ? transposed : "N", product.transpose_b ? transposed : "N", &m, &n,
            &k, alpha.data(), product.a, &lda, product.b, &ldb, beta.data(), product.c, &ldc, 1, 1);
  };
  if (product.precision == Precision::fp64) return call(product.complex ? zgemm_ : dgemm_, 0.0);
  call(product.complex ? cgemm_ : sgemm_, 0.0F);
}

/// The product whose matrices start that many elements further on.
Gemm shifted(Gemm product, Index a, Index b, Index c) {
  const Index bytes = bytes_of(product.precision) * (product.complex ? 2 : 1);
  product.a = static_cast<const std::byte*>(product.a) + a * bytes;
  product.b = static_cast<const std::byte*>(product.b) + b * bytes;
  product.c = static_cast<std::byte*>(product.c) + c * bytes;
  return product;
}

void call_gemm_on_all_threads(const Gemm& product) {
  const bool large = product.m * product.n > 1'000'000 / product.k;
  const bool by_rows = product.m > product.n;
  cpu::in_shares(
      by_rows ? product.m : product.n, blas_needs_splitting() && large, [&](Range share) {
        const Index at = share.first;
        Gemm part = by_rows ? shifted(product, product.transpose_a ? at * product.lda : at, 0, at)
                            : shifted(product, 0, product.transpose_b ? at : at * product.ldb,
                                      at * product.ldc);
        (by_rows ? part.m : part.n) = share.count;
        if (share.count > 0) call_gemm(part);
      });
}

Library identify_blas() {
  if (auto* config = optional_symbol<const char*()>("openblas_get_config")) {
    const std::string text = config();  // "OpenBLAS 0.3.21 DYNAMIC_ARCH ..."
    return {"blas", text, text.substr(0, text.find(' ', text.find(' ') + 1))};
  }
  Dl_info where{};
  const std::string file =
      dladdr(reinterpret_cast<void*>(&dgemm_), &where) != 0 ? where.dli_fname : "unknown";
  return {"blas", file, "BLAS (" + file.substr(file.rfind('/') + 1) + ")"};
}

const Library& linked_blas() {
  static const Library blas = identify_blas();
  return blas;
}

}  // namespace

void CpuBackend::gemm(const Gemm& product) {
  narrow(std::max({product.m, product.n, product.k, product.lda, product.ldb, product.ldc}));
  note_use(linked_blas());
  blas_needs_splitting();
  // With enough products, each thread takes whole ones.
  const bool whole =
      product.batch >= 4 * omp_get_max_threads() || product.batch % omp_get_max_threads() == 0;
  cpu::in_shares(product.batch, whole, [&](Range share) {
    for (Index i = share.first; i < share.end(); ++i) {
      const Gemm one =
          shifted(product, i * product.stride_a, i * product.stride_b, i * product.stride_c);
      whole ? call_gemm(one) : call_gemm_on_all_threads(one);
    }
  });
}

void CpuBackend::solve(const EigenProblem& problem) {
  note_use(linked_blas());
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
  if (info != 0) throw VendorError("LAPACK's eigensolver", "info " + std::to_string(info));
}

}  // namespace gpugap
