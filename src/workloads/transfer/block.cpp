#include "workloads/transfer/block.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "workloads/common/byte_pattern.hpp"
#include "workloads/transfer/spec/route.hpp"

namespace gpugap::transfer {
namespace {

Index page_bytes() { return sysconf(_SC_PAGESIZE); }

}  // namespace

Block::Block(Backend& device, std::string memory, Index bytes)
    : device_(device), memory_(std::move(memory)), bytes_(bytes) {
  if (memory_ == "vector") {
    vector_.reserve(bytes);
  } else if (memory_ == "device") {
    buffer_ = device.allocate(bytes);
  } else if (memory_ == "pinned") {
    buffer_ = device.allocate_pinned(bytes);
  } else {
    // Two registered blocks may not share a page.
    void* start = is_registered() ? std::aligned_alloc(page_bytes(), round_up(bytes, page_bytes()))
                                  : std::malloc(bytes);
    if (start == nullptr) throw std::bad_alloc();
    buffer_ = {static_cast<std::byte*>(start), [](std::byte* owned) { std::free(owned); }};
  }
  data_ = buffer_ ? buffer_.get() : vector_.data();
}

Block::~Block() {
  registration_.reset();
  // Whether malloc keeps a freed block's pages depends on all that the process did before.
  if (!is_lazy() || bytes_ < Route::returned_bytes) return;
  const Index skipped = page_bytes() - reinterpret_cast<std::intptr_t>(data_) % page_bytes();
  madvise(data_ + skipped, (bytes_ - skipped) / page_bytes() * page_bytes(), MADV_DONTNEED);
}

void Block::touch() {
  if (memory_ == "vector") return vector_.resize(bytes_);
  if (!is_lazy()) return;
  volatile std::byte* const pages = data_;
  for (Index at = 0, step = page_bytes(); at < bytes_; at += step) pages[at] = std::byte{};
}

void Block::register_pages() {
  if (is_registered()) registration_ = device_.register_host(data_, bytes_);
}

void Block::make_usable() {
  if (memory_ == "vector") touch();
  register_pages();
}

void Block::write_pattern(std::uint64_t seed) const {
  for_each_chunk(seed, {0, bytes_}, [&](Index offset, const std::byte* pattern, Index count) {
    if (memory_ == "device") return device_.upload(data_ + offset, pattern, count);
    std::memcpy(data_ + offset, pattern, count);
  });
}

Index Block::count_mismatches(std::uint64_t seed, Index first) const {
  std::vector<std::byte> fetched(memory_ == "device" ? std::min(bytes_, pattern_chunk_bytes) : 0);
  Index wrong = 0;
  for_each_chunk(seed, {first, bytes_}, [&](Index offset, const std::byte* pattern, Index count) {
    if (memory_ == "device") device_.download(fetched.data(), data_ + offset, count);
    const std::byte* held = memory_ == "device" ? fetched.data() : data_ + offset;
    wrong += count_differences(held, pattern, count);
  });
  return wrong;
}

void Block::clear() const {
  if (memory_ != "device") {
    std::memset(data_, 0, bytes_);
  } else {
    device_.fill(data_, 0, bytes_);
    device_.synchronize();
  }
}

}  // namespace gpugap::transfer
