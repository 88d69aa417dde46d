#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Whole in its header, since the preloaded library links nothing.
namespace gpugap::fix {

enum class Fix : std::uint8_t { pool, plans, copies, tensor_cores };

struct About {
  Fix fix;
  const char* name;
  const char* finding;  ///< The one that it mends.
  const char* summary;
  bool alters_answer = false;
};

inline constexpr std::array fixes{
    About{Fix::pool, "pool", "allocation_in_loop",
          "keeps freed device and pinned blocks for reuse"},
    About{Fix::plans, "plans", "planning_in_loop",
          "keeps destroyed cuFFT and FFTW plans for reuse"},
    About{Fix::copies, "copies", "pageable_memory",
          "sends large copies of pageable memory through pinned buffers"},
    About{Fix::tensor_cores, "tensor_cores", "tensor_cores_unused",
          "allows tensor-op math in cuDNN and cuBLAS", true}};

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
