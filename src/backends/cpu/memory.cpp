#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/parallel.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

constexpr Index threaded_bytes = 1 << 17;

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  const auto count = static_cast<Index>(bytes);
  if (count == 0) return;
  cpu::in_shares(count, count > threaded_bytes, [&](Range share) {
    std::memcpy(static_cast<std::byte*>(to) + share.first,
                static_cast<const std::byte*>(from) + share.first, share.count);
  });
}

}  // namespace

Buffer cpu::allocate_aligned(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t cache_line = 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, bytes >= huge_page ? huge_page : cache_line, bytes + 1) != 0) {
    throw std::runtime_error("cannot allocate " + format_bytes(static_cast<double>(bytes)) +
                             " of host memory");
  }
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [](std::byte* owned) { std::free(owned); }};
}

Buffer CpuBackend::allocate(std::size_t bytes) { return cpu::allocate_aligned(bytes); }
Buffer CpuBackend::allocate_pinned(std::size_t bytes) { return cpu::allocate_aligned(bytes); }

void CpuBackend::upload(void* to, const void* host, std::size_t bytes) { copy_bytes(to, host, bytes); }

void CpuBackend::download(void* host, const void* from, std::size_t bytes) {
  copy_bytes(host, from, bytes);
}

void CpuBackend::copy(void* to, const void* from, std::size_t bytes) { copy_bytes(to, from, bytes); }

void CpuBackend::copy_blocks(const BlockCopy& blocks) {
  const Index runs = blocks.rows * blocks.columns;
  cpu::in_shares(runs, runs * blocks.run > threaded_bytes, [&](Range share) {
    for (Index i = share.first; i < share.end(); ++i) {
      const auto at = [&](const BlockCopy::Side& side) {
        return side.start + i / blocks.columns * side.row_stride +
               i % blocks.columns * side.column_stride;
      };
      std::memcpy(at(blocks.to), at(blocks.from), blocks.run);
    }
  });
}

void CpuBackend::fill(void* to, unsigned char byte, std::size_t bytes) {
  const auto count = static_cast<Index>(bytes);
  cpu::in_shares(count, count > threaded_bytes, [&](Range share) {
    std::memset(static_cast<std::byte*>(to) + share.first, byte, share.count);
  });
}

}  // namespace gpugap
