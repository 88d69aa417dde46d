#include "backends/cpu/streaming.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "backends/cpu/vectors.hpp"

namespace gpugap::cpu {

#ifdef __x86_64__
namespace {

[[gnu::target("avx512f")]] void stream_by_64(std::byte* to, const std::byte* from, Index bytes) {
  for (Index at = 0; at < bytes; at += sizeof(__m512i))
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to + at), _mm512_loadu_si512(from + at));
}

void stream_by_16(std::byte* to, const std::byte* from, Index bytes) {
  for (Index at = 0; at < bytes; at += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
}

}  // namespace

void store(std::byte* to, const std::byte* from, Index bytes, bool streaming) {
  static const auto stream = widest_vector_bytes() == 64 ? stream_by_64 : stream_by_16;
  // Only whole lines: parts of one are slow this way.
  const auto to_next_line = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % line_bytes);
  const Index head = streaming ? std::min(to_next_line, bytes) : bytes;
  const Index end = head + (bytes - head) / line_bytes * line_bytes;
  if (head > 0) std::memcpy(to, from, head);
  if (end > head) stream(to + head, from + head, end - head);
  if (end < bytes) std::memcpy(to + end, from + end, bytes - end);
}

void finish_stores() { _mm_sfence(); }
#else
void store(std::byte* to, const std::byte* from, Index bytes, bool /*streaming*/) {
  std::memcpy(to, from, bytes);
}

void finish_stores() {}
#endif

}  // namespace gpugap::cpu
