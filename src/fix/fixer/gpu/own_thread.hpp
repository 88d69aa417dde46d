#pragma once

#include <pthread.h>

#include <csignal>
#include <optional>

namespace gpugap::fix {

/// A thread that takes none of the program's signals, but for its own faults. Absent if the system
/// refuses it.
inline std::optional<pthread_t> start_own_thread(void* (*work)(void*), void* argument) {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, work, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return started ? std::optional(thread) : std::nullopt;
}

}  // namespace gpugap::fix
