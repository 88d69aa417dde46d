#include "fixer/gpu/ledger.hpp"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <map>
#include <string>

#include "fixer/hook.hpp"
#include "interpose/kept_errno.hpp"

namespace gpugap::fix::ledger {
namespace {

/// Its owner locks the file's byte at the entry's index.
struct Entry {
  std::atomic<std::uint64_t> memory, bytes;
};

/// Other releases may share the file, so another layout needs another name.
struct Page {
  std::atomic<std::uint32_t> shortages, entries_used;
  std::atomic<std::int64_t> last_shortage_ms;
  std::array<Entry, 1023> entries;
};

std::int64_t now_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

class Ledger {
 public:
  Ledger() {
    const interpose::KeptErrno kept;
    const std::string name = "/dev/shm/gpugap-fix-" + std::to_string(geteuid());
    file_ = open(name.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    if (file_ < 0 || fstat(file_, &opened_) != 0 || opened_.st_uid != geteuid() ||
        posix_fallocate(file_, 0, sizeof(Page)) != 0)
      return;
    void* memory = mmap(nullptr, sizeof(Page), PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
    if (memory != MAP_FAILED) page = static_cast<Page*>(memory);
    if (page != nullptr) shortages_seen = shortages_before = page->shortages;
  }

  /// Null if there is none to be had.
  Entry* own_entry(std::uint64_t memory) {
    const std::lock_guard lock(lock_);
    const auto [own, is_new] = own_.emplace(memory, nullptr);
    for (std::uint32_t at = 0; is_new && own->second == nullptr && at < page->entries.size();
         ++at) {
      if (is_own(at) || !ask(F_SETLK, at)) continue;
      own->second = &page->entries[at];
      own->second->bytes = 0;
      own->second->memory = memory;
      for (std::uint32_t used = page->entries_used; used <= at;)
        page->entries_used.compare_exchange_weak(used, at + 1);
    }
    return own->second;
  }

  /// Asking who is alive takes a system call for each.
  std::size_t sum(std::optional<std::uint64_t> memory, bool only_the_living) {
    const std::lock_guard lock(lock_);
    std::size_t all = 0;
    for (std::uint32_t at = 0; at < std::min<std::size_t>(page->entries_used, page->entries.size());
         ++at) {
      const Entry& entry = page->entries[at];
      if (entry.bytes == 0 || (memory && entry.memory != *memory)) continue;
      if (!only_the_living || is_own(at) || ask(F_GETLK, at)) all += entry.bytes;
    }
    return all;
  }

  Page* page = nullptr;
  std::uint32_t shortages_before = 0, shortages_seen = 0;

 private:
  bool is_own(std::uint32_t at) const {
    return std::ranges::any_of(own_, [&](auto& each) { return each.second == &page->entries[at]; });
  }

  /// Whether this process got the entry's lock, or whether another has it.
  bool ask(int command, std::uint32_t at) const {
    const interpose::KeptErrno kept;
    // The program may have closed the file, and opened another under its number.
    struct stat now {};
    if (fstat(file_, &now) != 0 || now.st_ino != opened_.st_ino || now.st_dev != opened_.st_dev)
      return false;
    flock byte{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = at, .l_len = 1};
    return fcntl(file_, command, &byte) == 0 && byte.l_type != F_UNLCK;
  }

  int file_;
  struct stat opened_ {};
  std::mutex lock_;
  std::map<std::uint64_t, Entry*> own_;
};

}  // namespace

std::optional<Outcome> reserve(const Memory& memory, std::size_t bytes) {
  constexpr std::int64_t pause_ms = 1000;
  Ledger& ledger = never_destroyed<Ledger>();
  Entry* own = ledger.page == nullptr ? nullptr : ledger.own_entry(memory.id);
  if (own == nullptr) return Outcome::no_ledger;
  // First, so that of two processes at once, one sees the other.
  own->bytes += bytes;
  std::optional<Outcome> obstacle;
  if (ledger.page->shortages != ledger.shortages_before &&
      std::abs(now_ms() - ledger.page->last_shortage_ms) < pause_ms) {
    obstacle = Outcome::short_of_memory;
  } else if (ledger.sum(memory.id, false) > memory.bound &&
             ledger.sum(memory.id, true) > memory.bound) {
    obstacle = Outcome::over_the_limit;
  }
  if (obstacle) own->bytes -= bytes;
  return obstacle;
}

void release(const Memory& memory, std::size_t bytes) {
  never_destroyed<Ledger>().own_entry(memory.id)->bytes -= bytes;
}

std::size_t kept_bytes(std::optional<std::uint64_t> memory) {
  Ledger& ledger = never_destroyed<Ledger>();
  return ledger.page == nullptr ? 0 : ledger.sum(memory, true);
}

void declare_shortage() {
  Page& page = *never_destroyed<Ledger>().page;
  page.last_shortage_ms = now_ms();
  ++page.shortages;
  syscall(SYS_futex, &page.shortages, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

void wait_for_shortage() {
  Ledger& ledger = never_destroyed<Ledger>();
  while (ledger.page->shortages == ledger.shortages_seen)
    syscall(SYS_futex, &ledger.page->shortages, FUTEX_WAIT, ledger.shortages_seen, nullptr, nullptr,
            0);
  ledger.shortages_seen = ledger.page->shortages;
}

}  // namespace gpugap::fix::ledger
