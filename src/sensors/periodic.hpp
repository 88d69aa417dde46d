#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "sensors/blocked_signals.hpp"

namespace gpugap {

/// Calls `read` now and after each period, on a thread that lasts as long as the result.
inline std::jthread read_periodically(std::chrono::milliseconds period,
                                      std::function<void()> read) {
  const BlockedSignals blocked;
  return std::jthread([period, read = std::move(read)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    do {
      read();
    } while (!std::condition_variable_any().wait_for(lock, stop, period,
                                                     [&] { return stop.stop_requested(); }));
  });
}

}  // namespace gpugap
