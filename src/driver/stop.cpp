#include "driver/stop.hpp"

#include <atomic>
#include <csignal>

#include "support/error.hpp"

namespace gpugap {
namespace {

std::atomic<int> received = 0;  // Any thread may take the signal.

}  // namespace

void listen_for_stop() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action {};
    action.sa_handler = [](int signal) { received = signal; };
    action.sa_flags = number == SIGINT ? SA_RESTART | SA_RESETHAND : SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

int stop_signal() { return received; }

std::string signal_name(int number) {
  if (number == SIGUSR1) return "SIGUSR1";
  return number == SIGTERM ? "SIGTERM" : "SIGINT";
}

void stop_if_asked() {
  if (received != 0) throw StoppedError(signal_name(received));
}

}  // namespace gpugap
