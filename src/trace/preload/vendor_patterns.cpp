#include "preload/vendor_patterns.hpp"

#include <algorithm>

namespace gpugap::preload {
namespace {

constexpr Treatment algebra{Family::cuda_library, Group::blas};
constexpr Treatment eigen{Family::cuda_library, Group::blas, Use::eigensolver};
constexpr Treatment analysis{Family::cuda_library, Group::blas, Use::plan};
constexpr Treatment setup{Family::cuda_library, Group::setup, Use::setup};
constexpr Treatment compiling{Family::compiler, Group::setup, Use::compile};

bool holds_any(std::string_view symbol, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return symbol.find(part) != std::string_view::npos; });
}

}  // namespace

const Treatment* treatment_by_pattern(std::string_view symbol) {
  const bool solves = symbol.starts_with("cusolverDn") || symbol.starts_with("cusolverSp") ||
                      symbol.starts_with("cusparse");
  // cuBLAS's legacy names lack these endings, and may return a real.
  const bool is_blas = symbol.starts_with("cublas") &&
                       (holds_any(symbol, {"_v2", "Batched"}) || symbol.ends_with("Ex") ||
                        symbol.ends_with("_64") || symbol.ends_with("geam"));
  if (!solves && !is_blas) return nullptr;
  if (holds_any(symbol, {"Get", "Set", "Create", "Destroy", "_create", "_destroy", "ufferSize",
                         "Logger"})) {
    return nullptr;
  }
  if (holds_any(symbol, {"analysis", "Analysis", "preprocess"})) return &analysis;
  return holds_any(symbol, {"syev", "heev", "sygv", "hegv", "geev", "svd"}) ? &eigen : &algebra;
}

// clang-format off
GPUGAP_HOOK(6, cusolverDnCreate, setup) GPUGAP_HOOK(6, cusolverSpCreate, setup)
GPUGAP_HOOK(6, cusparseCreate, setup)

GPUGAP_HOOK(6, nvrtcCompileProgram, compiling) GPUGAP_HOOK(6, nvvmCompileProgram, compiling)
// clang-format on

}  // namespace gpugap::preload
