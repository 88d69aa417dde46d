#pragma once

#include <sys/mman.h>
#include <sys/shm.h>

#include <cstdlib>

namespace gpugap::interpose {

/// The SharedMemory whose address is in that variable, or null.
template <class Contents>
Contents* attach_to(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) return nullptr;
  char* rest = nullptr;
  const auto id = static_cast<int>(std::strtol(value, &rest, 10));
  shmid_ds segment{};
  if (shmctl(id, IPC_STAT, &segment) != 0 || segment.shm_segsz != sizeof(Contents)) return nullptr;
  void* memory = shmat(id, nullptr, 0);
  if (memory == MAP_FAILED) return nullptr;
  // On another node, or after gpugap has ended, the id may be some other run's.
  if (static_cast<Contents*>(memory)->nonce != std::strtoull(rest, nullptr, 10)) {
    shmdt(memory);
    return nullptr;
  }
  madvise(memory, sizeof(Contents), MADV_DONTDUMP);
  return static_cast<Contents*>(memory);
}

}  // namespace gpugap::interpose
