#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <sstream>

#include "backends/cpu/backend.hpp"
#include "backends/cpu/parallel.hpp"
#include "support/error.hpp"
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

/// Takes over the descriptor, which must stay open for others to find the memory by.
std::shared_ptr<std::byte> map_file(int file, std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (start == MAP_FAILED) {
    close(file);
    return nullptr;
  }
  madvise(start, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), [file, bytes](std::byte* mapped) {
            munmap(mapped, bytes);
            close(file);
          }};
}

}  // namespace

Buffer cpu::allocate_aligned(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  constexpr std::size_t cache_line = 64;
  void* memory = nullptr;
  if (posix_memalign(&memory, bytes >= huge_page ? huge_page : cache_line, bytes + 1) != 0) {
    throw UnavailableError("cannot allocate " + format_bytes(static_cast<double>(bytes)) +
                           " of host memory");
  }
  if (bytes >= huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [](std::byte* owned) { std::free(owned); }};
}

Buffer CpuBackend::allocate(std::size_t bytes) { return cpu::allocate_aligned(bytes); }
Buffer CpuBackend::allocate_pinned(std::size_t bytes) { return cpu::allocate_aligned(bytes); }

// A file in memory with no name: /dev/shm is often small, and a killed job leaves nothing behind.
SharedMemory CpuBackend::allocate_shared(std::size_t bytes) {
  const int file = memfd_create("gpugap", MFD_CLOEXEC);
  if (file < 0) return {};
  const auto memory = map_file(file, bytes + 1);
  struct stat identity {};
  // Allocating now places the pages on the owner's NUMA node.
  if (!memory || posix_fallocate(file, 0, static_cast<off_t>(bytes + 1)) != 0 ||
      fstat(file, &identity) != 0)
    return {};
  std::ostringstream handle;
  handle << "/proc/" << getpid() << "/fd/" << file << ' ' << identity.st_dev << ' '
         << identity.st_ino;
  return {memory, handle.str()};
}

std::shared_ptr<std::byte> CpuBackend::open_shared(const std::string& handle) {
  std::string path;
  dev_t device = 0;
  ino_t inode = 0;
  std::istringstream(handle) >> path >> device >> inode;
  // In another PID namespace the path means another process's file, which must not be opened.
  struct stat identity {};
  if (stat(path.c_str(), &identity) != 0 || identity.st_dev != device || identity.st_ino != inode)
    return nullptr;
  const int file = open(path.c_str(), O_RDWR | O_CLOEXEC);
  return file < 0 ? nullptr : map_file(file, identity.st_size);
}

void CpuBackend::upload(void* to, const void* host, std::size_t bytes) {
  copy_bytes(to, host, bytes);
}

void CpuBackend::download(void* host, const void* from, std::size_t bytes) {
  copy_bytes(host, from, bytes);
}

void CpuBackend::copy(void* to, const void* from, std::size_t bytes) {
  copy_bytes(to, from, bytes);
}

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
