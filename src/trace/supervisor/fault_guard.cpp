#include "supervisor/fault_guard.hpp"

#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>

namespace gpugap::trace {
namespace {

constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGABRT};

sigjmp_buf way_out;
volatile std::sig_atomic_t sent_meanwhile = 0;

void on_fault(int signal, siginfo_t* info, void* /*context*/) {
  if (info->si_code > 0 || info->si_pid == getpid()) siglongjmp(way_out, 1);
  sent_meanwhile = signal;
}

/// After the program has started, which inherits none of this.
sigset_t catch_faults() {
  static std::array<char, 1 << 16> room;
  const stack_t stack{.ss_sp = room.data(), .ss_size = room.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigset_t set;
  sigemptyset(&set);
  for (const int fault : faults) {
    sigaction(fault, &action, nullptr);
    sigaddset(&set, fault);
  }
  return set;
}

/// At all other times they are blocked, like every signal, to be passed on to the program.
class Unblocked {
 public:
  Unblocked() { sigprocmask(SIG_UNBLOCK, &caught(), nullptr); }
  Unblocked(const Unblocked&) = delete;
  Unblocked& operator=(const Unblocked&) = delete;
  ~Unblocked() {
    sigprocmask(SIG_BLOCK, &caught(), nullptr);
    // Queued, which tells it from a signal that this process has caused.
    if (sent_meanwhile != 0) sigqueue(getpid(), sent_meanwhile, {});
    sent_meanwhile = 0;
  }

 private:
  static const sigset_t& caught() {
    static const sigset_t set = catch_faults();
    return set;
  }
};

}  // namespace

bool survives(const std::function<void()>& work) {
  if (sigsetjmp(way_out, 1) != 0) return false;
  const Unblocked faults_can_be_caught;
  work();
  return true;
}

}  // namespace gpugap::trace
