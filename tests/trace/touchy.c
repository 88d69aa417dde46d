// Does what a sampler or a hook could disturb, and prints what came of it: touchy WHAT.
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

__attribute__((noinline)) void work(double seconds) {
  for (const double end = now() + seconds; now() < end;) {
    for (volatile int i = 0; i < 1000; ++i) {
    }
  }
}

static char block[1 << 20];

static void* drain(void* pipe_end) {
  static char taken[1 << 16];
  while (read(*(int*)pipe_end, taken, sizeof taken) > 0) {
  }
  return NULL;
}

// A signal would make each of these fail or return early, even with SA_RESTART.
static void system_calls(void) {
  const struct timespec moment = {0, 200000};
  const int events = epoll_create1(0);
  struct epoll_event event;
  FILE* zeros = fopen("/dev/zero", "r");
  sigset_t all;
  sigfillset(&all);
  int ends[2];
  pthread_t reader;
  int cut_short = pipe(ends) + pthread_create(&reader, NULL, drain, ends);
  for (const double end = now() + 1; now() < end;) {
    work(0.0005);
    cut_short += nanosleep(&moment, NULL) != 0;
    cut_short += ppoll(NULL, 0, &moment, NULL) != 0;
    cut_short += epoll_wait(events, &event, 1, 1) != 0;
    cut_short += sigtimedwait(&all, NULL, &moment) != -1 || errno != EAGAIN;
    cut_short += write(ends[1], block, sizeof block) != sizeof block;
    for (int i = 0; i < 10; ++i)
      cut_short += read(fileno(zeros), block, sizeof block) != sizeof block;
  }
  printf("cut short: %d\n", cut_short);
}

static volatile sig_atomic_t caught[NSIG];
static void count(int number) { ++caught[number]; }

static void signals(void) {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_DFL)
      printf("%d was taken\n", number);
    signal(number, count);
  }
  const struct itimerval once = {.it_value = {0, 50000}};
  setitimer(ITIMER_PROF, &once, NULL);
  setitimer(ITIMER_VIRTUAL, &once, NULL);
  setitimer(ITIMER_REAL, &once, NULL);
  while (!caught[SIGPROF] || !caught[SIGVTALRM]) work(0.2);
  sigset_t set;
  sigfillset(&set);
  sigprocmask(SIG_SETMASK, &set, NULL);
  work(0.3);
  sigpending(&set);
  for (int number = 1; number < NSIG; ++number) {
    if (caught[number] > 0 || sigismember(&set, number) == 1)
      printf("%d came %d times\n", number, caught[number]);
  }
}

static void* work_until_cancelled(void* nothing) {
  for (;; pthread_testcancel()) work(0.001);
  return nothing;
}

// The C library does both by signals of its own.
static void threads(void) {
  for (int i = 0; i < 20; ++i) {
    pthread_t thread;
    void* result = NULL;
    pthread_create(&thread, NULL, work_until_cancelled, NULL);
    work(0.01);
    printf("%d", setuid(getuid()));
    pthread_cancel(thread);
    pthread_join(thread, &result);
    printf("%d", result == PTHREAD_CANCELED);
  }
}

static volatile long progress;
static void count_far(void) {
  while (++progress < 200000000) {
  }
}

// Its stack is too small for a signal's frame.
static void coroutine(void) {
  static ucontext_t outer, inner;
  enum { guarded = 1 << 16, stack = 256 };
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = block + guarded, .ss_size = stack};
  inner.uc_link = &outer;
  makecontext(&inner, count_far, 0);
  swapcontext(&outer, &inner);
  work(0.1);
  int touched = 0;
  for (int i = 0; i < guarded; ++i) touched += block[i] != 0;
  printf("touched: %d\n", touched);
}

static void children(void) {
  for (int i = 0; i < 10; ++i) {
    int status = 0;
    if (fork() == 0) {
      work(0.02);
      execlp("true", "true", NULL);
    }
    wait(&status);
    printf("%d %d ", status, system("exit 3"));
  }
}

int main(int argc, char** argv) {
  const char* what = argv[argc - 1];
  if (strcmp(what, "system_calls") == 0) system_calls();
  if (strcmp(what, "signals") == 0) signals();
  if (strcmp(what, "threads") == 0) threads();
  if (strcmp(what, "coroutine") == 0) coroutine();
  if (strcmp(what, "children") == 0) children();
}
