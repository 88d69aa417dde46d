#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <cstring>
#include <new>

#include "interpose/symbol.hpp"
#include "preload/recorder.hpp"
#include "preload/sample_signal.hpp"

// Gives each thread a probe, into which it copies its stack when the supervisor wants that. All
// unwinding is the supervisor's, so nothing here takes a lock or follows an unchecked pointer.
extern "C" void* __libc_stack_end;  // NOLINT(readability-identifier-naming)

namespace gpugap::preload {
namespace {

constexpr std::size_t signal_stack_bytes = 1 << 18;

struct Probed {
  int timer;
  std::uintptr_t stack_low;
  std::uintptr_t stack_high;
  void* signal_stack;
};
__thread Probed probed __attribute__((tls_model("initial-exec")));

pthread_key_t thread_end;
void* (*python_state)() = nullptr;
spool::PythonThread python{};

void find_python() {
  const auto version = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "Py_GetVersion"));
  if (version != nullptr && std::string_view(version()).starts_with("3.")) {
    const long minor = std::strtol(version() + 2, nullptr, 10);
    python = {.code_type = reinterpret_cast<std::uintptr_t>(dlsym(RTLD_DEFAULT, "PyCode_Type")),
              .version = static_cast<std::uint32_t>(minor - spool::oldest_python),
              .longer_heads = std::strstr(version(), "free-threading") == nullptr ? 0U : 16U};
    if (python.version < spool::python_layouts.size()) {
      python_state =
          reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));
    } else {
      record_fact("unseen",
                  "Python functions: Python 3." + std::to_string(minor) + " is not supported.");
    }
  }
  dlerror();
}

void copy_registers(const mcontext_t& context, spool::Sample& sample) {
#if defined(__x86_64__)
  constexpr std::array order{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                             REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                             REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (std::size_t i = 0; i < order.size(); ++i) sample.registers[i] = context.gregs[order[i]];
  sample.pc = context.gregs[REG_RIP];
#else
  std::ranges::copy(context.regs, sample.registers.begin());
  sample.registers[spool::stack_pointer] = context.sp;
  sample.pc = context.pc;
#endif
}

void copy_stack(spool::Sample& sample) {
  constexpr std::uintptr_t red_zone = 128;
  const std::uintptr_t top = sample.registers[spool::stack_pointer];
  sample.stack_start = std::max(top - red_zone, top & ~std::uintptr_t{4095});
  // The end of a coroutine's stack is not known.
  const bool own = top >= probed.stack_low && top < probed.stack_high;
  sample.stack_bytes =
      own ? std::min(probed.stack_high - sample.stack_start, sample.stack.size()) : 0;
  // Not memcpy, which a sanitizer may have replaced by one that minds reading whole frames.
  const auto* from = std::bit_cast<const volatile std::uint64_t*>(sample.stack_start);
  for (std::size_t at = 0; at + sizeof *from <= sample.stack_bytes; at += sizeof *from) {
    const std::uint64_t word = *from++;
    std::memcpy(&sample.stack[at], &word, sizeof word);
  }
}

void take_sample(const ucontext_t& context) {
  spool::Probe* probe = self.probe;
  if (probe == nullptr) return;
  if (python_state != nullptr) probe->python.state = std::bit_cast<std::uintptr_t>(python_state());
  probe->loads = interpose::loads;
  ++probe->signals;
  const std::atomic_ref wanted(probe->wanted);
  if (wanted == 0) return;
  spool::Sample& sample = probe->sample;
  sample.time = spool::nanoseconds();
  sample.open_row = self.lane == nullptr ? 0 : self.lane->open_row;
  sample.gpu = region->progress_of(probe->rank).at(now());
  copy_registers(context.uc_mcontext, sample);
  copy_stack(sample);
  spool::walk_python(
      probe->python, sample.python, [&](std::uint64_t address, void* to, std::size_t bytes) {
        const iovec local{to, bytes};
        const iovec remote{std::bit_cast<void*>(address), bytes};
        return syscall(SYS_process_vm_readv, probe->process, &local, 1, &remote, 1, 0) ==
               static_cast<long>(bytes);
      });
  wanted = 0;
}

/// So that a signal's frame never lands on a stack that has no room for it.
void lend_signal_stack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = mmap(nullptr, signal_stack_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
           .ss_size = signal_stack_bytes};
  if (stack.ss_sp != MAP_FAILED && sigaltstack(&stack, nullptr) == 0)
    probed.signal_stack = stack.ss_sp;
}

void take_back_signal_stack() {
  stack_t stack{};
  if (probed.signal_stack == nullptr || sigaltstack(nullptr, &stack) != 0) return;
  const stack_t none{.ss_flags = SS_DISABLE};
  if (stack.ss_sp != probed.signal_stack || sigaltstack(&none, nullptr) == 0)
    munmap(probed.signal_stack, signal_stack_bytes);
}

spool::Probe* claim_probe() {
  for (std::uint32_t i = 0; i < spool::max_probes; ++i) {
    if (!spool::try_to_hold(region->probes_held[i])) continue;
    const std::atomic_ref used(region->probes_used);
    for (std::uint32_t seen = used; seen <= i && !used.compare_exchange_weak(seen, i + 1);) {
    }
    return &region->probes[i];
  }
  return nullptr;
}

void start_sampling() {
  const KeptErrno kept;
  catch_samples(take_sample);
  lend_signal_stack();
  spool::Probe* probe = claim_probe();
  probed.timer = probe == nullptr ? -1 : start_sample_timer();
  if (probed.timer < 0) ++std::atomic_ref(region->threads_unsampled);
  if (probe == nullptr) return;
  const std::atomic_ref holder(probe->holder);
  holder |= 1U;
  probe->process = getpid();
  probe->thread = static_cast<pid_t>(syscall(SYS_gettid));
  probe->rank = own_rank.rank;
  probe->ranks = own_rank.ranks;
  probe->lane = self.lane == nullptr ? -1 : own_lane();
  probe->python = python;
  probe->wanted = 0;
  probe->loads = interpose::loads;
  ++holder;
  self.probe = probe;
}

void stop_sampling(void* /*nothing*/) {
  if (probed.timer >= 0) stop_sample_timer(probed.timer);
  take_back_signal_stack();
}

struct Start {
  void* (*routine)(void*);
  void* argument;
};

void* run_thread(void* given) {
  const Start start = *static_cast<Start*>(given);
  delete static_cast<Start*>(given);
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* low = nullptr;
    std::size_t bytes = 0;
    pthread_attr_getstack(&attributes, &low, &bytes);
    pthread_attr_destroy(&attributes);
    probed.stack_low = reinterpret_cast<std::uintptr_t>(low);
    // Above the first frames lie the thread's variables.
    probed.stack_high =
        std::min(probed.stack_low + bytes, reinterpret_cast<std::uintptr_t>(&attributes) + 1024);
  }
  start_sampling();
  pthread_setspecific(thread_end, &probed);
  return start.routine(start.argument);
}

bool prepare_sampling() {
  static const bool sampled = [] {
    attach();
    return region != nullptr && region->settings.samples != 0 &&
           pthread_key_create(&thread_end, stop_sampling) == 0;
  }();
  return sampled;
}

using CreateThread = int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

/// No lock is held meanwhile, since a thread that holds the loader's may want to start one too.
CreateThread real_create_thread() {
  static constinit std::atomic<CreateThread> found{nullptr};
  if (found == nullptr) found = reinterpret_cast<CreateThread>(dlsym(RTLD_NEXT, "pthread_create"));
  return found;
}

[[gnu::constructor]] void sample_main_thread() {
  constexpr rlim_t largest_stack = rlim_t{1} << 36U;
  const KeptErrno kept;
  real_create_thread();
  if (!prepare_sampling()) return;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  probed.stack_high = reinterpret_cast<std::uintptr_t>(__libc_stack_end);
  probed.stack_low = probed.stack_high - std::min(limit.rlim_cur, largest_stack);
  find_python();
  start_sampling();
  pthread_atfork(nullptr, nullptr, start_sampling);
}

}  // namespace

/// Every process has this function, so exporting it misleads no one.
[[gnu::visibility("default")]] int create_thread(pthread_t* thread,
                                                 const pthread_attr_t* attributes,
                                                 void* (*routine)(void*),
                                                 void* argument) asm("pthread_create");
int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) {
  const auto create = real_create_thread();
  auto* start =
      !self.in_tracer && prepare_sampling() ? new (std::nothrow) Start{routine, argument} : nullptr;
  const int status = start == nullptr ? create(thread, attributes, routine, argument)
                                      : create(thread, attributes, run_thread, start);
  if (status != 0) delete start;
  if (prepare_sampling()) catch_samples(take_sample);
  return status;
}

}  // namespace gpugap::preload
