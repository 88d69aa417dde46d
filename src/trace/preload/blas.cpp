#include <cstring>

#include "preload/gemm.hpp"
#include "preload/hook.hpp"

// BLAS and LAPACK. A 64-bit integer is read by its low half, which holds any real size.
namespace gpugap::preload {
namespace {

char type_letter(const Arguments& call) { return std::strstr(call.symbol, "gemm")[-1]; }

void describe_fortran_gemm(const Arguments& call, Shape& shape) {
  const auto transposed = [&](std::size_t i) { return (call.at<char>(i) | 0x20) != 'n'; };
  Gemm gemm{call.at<int>(2), call.at<int>(3), call.at<int>(4), transposed(0), transposed(1)};
  gemm.set_type(type_letter(call));
  gemm.describe(shape);
}

void describe_c_gemm(const Arguments& call, Shape& shape) {
  constexpr int row_major = 101;
  constexpr int not_transposed = 111;
  Gemm gemm{call.integer(3), call.integer(4), call.integer(5), call.integer(1) != not_transposed,
            call.integer(2) != not_transposed};
  if (call.integer(0) == row_major) gemm.from_row_major();
  gemm.set_type(type_letter(call));
  gemm.describe(shape);
}

template <std::size_t Position>
void describe_order(const Arguments& call, Shape& shape) {
  shape.length("n", call.at<int>(Position));
}

constexpr Treatment plain{Family::blas, Group::blas};
constexpr Treatment fortran_gemm{Family::blas, Group::blas, Use::work, describe_fortran_gemm};
constexpr Treatment c_gemm{Family::blas, Group::blas, Use::work, describe_c_gemm};
/// By the position of the matrix's order among the arguments.
template <std::size_t Position>
constexpr Treatment factor{Family::blas, Group::blas, Use::work, describe_order<Position>};
template <std::size_t Position>
constexpr Treatment eigen{Family::blas, Group::blas, Use::eigensolver, describe_order<Position>};

}  // namespace

#define FORTRAN(count, name, treatment) GPUGAP_HOOK_AS(count, name##_, #name, treatment)
#define CBLAS(count, name, treatment) GPUGAP_HOOK(count, cblas_##name, treatment)
#define BOTH(count, name, treatment) FORTRAN(count, name, treatment) CBLAS(count, name, plain)

#define REAL(HOOK, count, name, treatment) \
  HOOK(count, s##name, treatment) HOOK(count, d##name, treatment)
#define COMPLEX(HOOK, count, name, treatment) \
  HOOK(count, c##name, treatment) HOOK(count, z##name, treatment)
#define ALL(HOOK, count, name, treatment) \
  REAL(HOOK, count, name, treatment) COMPLEX(HOOK, count, name, treatment)
#define SELF_ADJOINT(HOOK, count, name, treatment) \
  REAL(HOOK, count, sy##name, treatment) COMPLEX(HOOK, count, he##name, treatment)

// clang-format off
ALL(BOTH, 6, axpy, plain) ALL(BOTH, 6, scal, plain) ALL(BOTH, 6, copy, plain)
BOTH(6, csscal, plain) BOTH(6, zdscal, plain)
REAL(BOTH, 6_to_reals, dot, plain) REAL(BOTH, 6_to_reals, nrm2, plain)
BOTH(6_to_reals, scnrm2, plain) BOTH(6_to_reals, dznrm2, plain)
COMPLEX(BOTH, 6_to_reals, dotc, plain) COMPLEX(BOTH, 6_to_reals, dotu, plain)
COMPLEX(CBLAS, 6, dotc_sub, plain) COMPLEX(CBLAS, 6, dotu_sub, plain)

ALL(BOTH, 16, gemv, plain)
SELF_ADJOINT(BOTH, 16, mv, plain) ALL(BOTH, 16, trmv, plain) ALL(BOTH, 16, trsv, plain)
REAL(BOTH, 16, ger, plain) COMPLEX(BOTH, 16, gerc, plain) COMPLEX(BOTH, 16, geru, plain)

ALL(FORTRAN, 16, gemm, fortran_gemm) ALL(CBLAS, 16, gemm, c_gemm)
ALL(BOTH, 16, syrk, plain) COMPLEX(BOTH, 16, herk, plain)
SELF_ADJOINT(BOTH, 16, mm, plain) SELF_ADJOINT(BOTH, 16, r2k, plain)
ALL(BOTH, 16, trmm, plain) ALL(BOTH, 16, trsm, plain)

ALL(FORTRAN, 16, gesv, factor<0>) ALL(FORTRAN, 6, getrf, factor<1>) ALL(FORTRAN, 6, potrf, factor<1>)
ALL(FORTRAN, 16, getrs, factor<1>) ALL(FORTRAN, 16, getri, factor<0>)
ALL(FORTRAN, 16, posv, factor<1>) ALL(FORTRAN, 16, potrs, factor<1>) ALL(FORTRAN, 6, potri, factor<1>)
ALL(FORTRAN, 16, trtri, factor<2>) ALL(FORTRAN, 16, gels, factor<2>)
SELF_ADJOINT(FORTRAN, 16, trf, factor<1>) SELF_ADJOINT(FORTRAN, 16, tri, factor<1>)
ALL(FORTRAN, 16, geqrf, factor<1>) ALL(FORTRAN, 16, geqp3, factor<1>)
REAL(FORTRAN, 16, orgqr, factor<1>) COMPLEX(FORTRAN, 16, ungqr, factor<1>)

SELF_ADJOINT(FORTRAN, 16, ev, eigen<2>) SELF_ADJOINT(FORTRAN, 16, evd, eigen<2>)
SELF_ADJOINT(FORTRAN, 26, evx, eigen<3>) SELF_ADJOINT(FORTRAN, 26, evr, eigen<3>)
SELF_ADJOINT(FORTRAN, 16, gv, eigen<3>) SELF_ADJOINT(FORTRAN, 26, gvd, eigen<3>)
SELF_ADJOINT(FORTRAN, 26, gvx, eigen<4>)
REAL(FORTRAN, 16, spev, eigen<2>) COMPLEX(FORTRAN, 16, hpev, eigen<2>)
ALL(FORTRAN, 16, geev, eigen<2>) ALL(FORTRAN, 26, gesvd, eigen<3>) ALL(FORTRAN, 16, gesdd, eigen<2>)
// clang-format on

}  // namespace gpugap::preload
