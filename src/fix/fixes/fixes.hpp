#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

// Header-only, since the preloaded library links nothing.
namespace gpugap::fix {

enum class Fix : std::uint8_t { pool, plans, copies, tensor_cores };

struct About {
  Fix fix;
  const char* name;
  const char* finding;  ///< The one that it fixes.
  const char* summary;
  /// Of the calls that it changes, as a trace names them. A last * stands for any ending.
  std::array<std::string_view, 6> calls;
  bool alters_answer = false;

  constexpr bool sees(std::string_view call) const {
    return std::ranges::any_of(calls, [&](std::string_view each) {
      return each.ends_with('*') ? call.starts_with(each.substr(0, each.size() - 1)) : call == each;
    });
  }
};

inline constexpr std::array fixes{
    About{Fix::pool,
          "pool",
          "allocation_in_loop",
          "keeps freed blocks for reuse",
          {"cudaMalloc", "cudaMallocHost"}},
    About{Fix::plans,
          "plans",
          "planning_in_loop",
          "keeps destroyed FFT plans for reuse",
          {"cufft*", "fftw_plan*", "fftwf_plan*", "dfftw_plan*", "sfftw_plan*"}},
    About{Fix::copies,
          "copies",
          "pageable_memory",
          "sends large copies through pinned buffers",
          {"cudaMemcpy *", "cudaMemcpyAsync *"}},
    About{Fix::tensor_cores,
          "tensor_cores",
          "tensor_cores_unused",
          "allows tensor-op math in cuDNN and cuBLAS",
          {"cudnnConvolution*", "cublasSgemm*", "cublasCgemm*", "cublasHgemm*", "cublasGemm*"},
          true}};

/// Null if there is none of that name.
constexpr const About* find_fix(std::string_view name) {
  for (const About& each : fixes) {
    if (name == each.name) return &each;
  }
  return nullptr;
}

/// `copies` leaves smaller ones to the driver, which is as quick at them.
inline constexpr std::size_t least_copy_bytes = std::size_t{8} << 20U;

}  // namespace gpugap::fix
