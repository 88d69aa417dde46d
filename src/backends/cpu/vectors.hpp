#pragma once

#include "support/partition.hpp"

// Compiles a loop once for each width of vector, so that one program suits every processor. All
// that the loop calls must be inlined into it, and vectors go by reference, since no calling
// convention suits every width.
namespace gpugap::cpu {

inline constexpr Index line_bytes = 64;

/// 64, 32 or 16.
inline Index widest_vector_bytes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return 64;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 32;
#endif
  return 16;
}

template <class Element, int Bytes>
struct VectorOf {
  typedef Element Type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using)
};

template <class Loop, class... Arguments>
void run_in_16_bytes(Arguments... arguments) {
  Loop::template run<16>(arguments...);
}

#ifdef __x86_64__
template <class Loop, class... Arguments>
[[gnu::target("avx2,fma")]] void run_in_32_bytes(Arguments... arguments) {
  Loop::template run<32>(arguments...);
}

template <class Loop, class... Arguments>
[[gnu::target("avx512f")]] void run_in_64_bytes(Arguments... arguments) {
  Loop::template run<64>(arguments...);
}
#endif

/// Loop::run<vector_bytes>, as a pointer of the type Function.
template <class Function, class Loop>
Function compiled_for([[maybe_unused]] Index vector_bytes) {
#ifdef __x86_64__
  if (vector_bytes == 64) return run_in_64_bytes<Loop>;
  if (vector_bytes == 32) return run_in_32_bytes<Loop>;
#endif
  return run_in_16_bytes<Loop>;
}

}  // namespace gpugap::cpu
