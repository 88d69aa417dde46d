#include "preload/sample_signal.hpp"

#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>

#include "preload/recorder.hpp"

namespace gpugap::preload {

#if defined(__x86_64__)
// Debuggers and unwinders know a signal's frame by these very instructions.
[[gnu::visibility("hidden")]] void return_from_signal() asm("gpugap_return_from_signal");
asm(R"(
  .pushsection .text
  nop
gpugap_return_from_signal:
  movq $15, %rax
  syscall
  .popsection
)");
#endif

namespace {

constexpr int setxid_signal = 33;

using Handler = void (*)(int, siginfo_t*, void*);

/// The kernel's, since glibc's sigaction refuses this signal.
struct Action {
  Handler handler;
  unsigned long flags;
  void (*restorer)();
  std::uint64_t mask;
};

std::atomic<Handler> glibc_handler{nullptr};
std::atomic<void (*)(const ucontext_t&)> take_sample{nullptr};

void on_signal(int signal, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER) {
    const KeptErrno kept;
    take_sample.load()(*static_cast<const ucontext_t*>(context));
  } else if (const Handler handler = glibc_handler) {
    handler(signal, info, context);
  }
}

/// From these releases on, Linux sends a CPU timer's signal only on the way back to the program.
/// Before, it could come within a system call, and cut that short.
bool signals_wait_for_system_calls() {
#if defined(__x86_64__)
  constexpr std::pair first{5L, 10L};
#else
  constexpr std::pair first{5L, 16L};
#endif
  utsname system{};
  uname(&system);
  char* rest = nullptr;
  const long major = std::strtol(system.release, &rest, 10);
  return std::pair(major, std::strtol(rest + 1, nullptr, 10)) >= first;
}

}  // namespace

void catch_samples(void (*take)(const ucontext_t&)) {
  take_sample = take;
  Action action{};
  syscall(SYS_rt_sigaction, setxid_signal, nullptr, &action, sizeof action.mask);
  if (action.handler == on_signal) return;
  if ((action.flags & SA_SIGINFO) != 0) glibc_handler = action.handler;
  action = {on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, nullptr, UINT64_MAX};
#if defined(__x86_64__)
  constexpr unsigned long has_restorer = 0x04000000;
  action.flags |= has_restorer;
  action.restorer = return_from_signal;
#endif
  syscall(SYS_rt_sigaction, setxid_signal, &action, nullptr, sizeof action.mask);
}

int start_sample_timer() {
  // The clock of this thread's user time has no name in the C library.
  constexpr clockid_t user_time = -3;
  constexpr timespec interval{.tv_sec = 0, .tv_nsec = 2'000'000};
  static const clockid_t clock =
      signals_wait_for_system_calls() ? CLOCK_THREAD_CPUTIME_ID : user_time;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = setxid_signal;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  int timer = -1;
  const itimerspec times{interval, interval};
  if (syscall(SYS_timer_create, clock, &event, &timer) != 0) return -1;
  syscall(SYS_timer_settime, timer, 0, &times, nullptr);
  return timer;
}

void stop_sample_timer(int timer) { syscall(SYS_timer_delete, timer); }

}  // namespace gpugap::preload
