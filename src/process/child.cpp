#include "process/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <tuple>

#include "process/system_arguments.hpp"

namespace gpugap {
namespace {

std::string signal_name(int signal) {
  return fmt::format("signal {} ({})", signal, strsignal(signal));
}

sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

/// So that the other end of a pipe sees the program close it.
void redirect_to_null(int stream) {
  const int nothing = open("/dev/null", O_RDWR);
  if (nothing < 0 || nothing == stream) return;
  dup2(nothing, stream);
  close(nothing);
}

/// The bytes read and written so far.
std::pair<std::int64_t, std::int64_t> bytes_moved() {
  std::pair<std::int64_t, std::int64_t> bytes;
  std::string label;
  std::ifstream("/proc/self/io") >> label >> bytes.first >> label >> bytes.second;
  return bytes;
}

[[noreturn]] void answer_questions(int socket) {
  constexpr timespec patience{.tv_sec = 0, .tv_nsec = 50'000'000};
  prctl(PR_SET_NAME, "signal-witness");
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != socket) redirect_to_null(stream);
  }
  for (int signal = 0; recv(socket, &signal, sizeof signal, 0) == sizeof signal;) {
    const sigset_t asked = only(signal);
    const bool got = sigtimedwait(&asked, nullptr, &patience) == signal;
    send(socket, &got, sizeof got, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

std::string Ending::fault() const {
  if (WIFSIGNALED(wait_status)) return "was ended by " + signal_name(WTERMSIG(wait_status));
  if (told_to_stop != 0) return "was stopped by " + signal_name(told_to_stop);
  return wait_status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(wait_status));
}

int Ending::imitate() const {
  if (!WIFSIGNALED(wait_status)) return WEXITSTATUS(wait_status);
  prctl(PR_SET_DUMPABLE, 0);  // This process's core must not replace the program's.
  const int signal = WTERMSIG(wait_status);
  const sigset_t fatal = only(signal);
  std::signal(signal, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
  raise(signal);
  return 128 + signal;
}

Child::Child(const Names& command) {
  Names words = command;
  std::vector<char*> argv = argv_of(words);

  sigfillset(&awaited_);
  for (const int stops_both : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&awaited_, stops_both);
  sigset_t inherited;
  sigprocmask(SIG_BLOCK, &awaited_, &inherited);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);

  std::array<int, 2> failure{};
  const pid_t parent = getpid();
  program_ = pipe2(failure.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (program_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) raise(SIGKILL);
    std::signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &inherited, nullptr);
    execvp(argv[0], argv.data());
    _exit(write(failure[1], &errno, sizeof errno) < 0 ? 126 : 127);
  }
  int error = program_ < 0 ? errno : 0;
  if (program_ > 0) {
    close(failure[1]);
    if (read(failure[0], &error, sizeof error) > 0) waitpid(program_, nullptr, 0);
    close(failure[0]);
  }
  if (error != 0) throw StartError(command[0], error);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
    // With a stream closed from the start, its number belongs to a file of gpugap's.
    if (fcntl(stream, F_GETFD) == 0) redirect_to_null(stream);
  }
  start_witness();
}

Child::~Child() {
  if (witness_ <= 0) return;
  close(to_witness_);
  kill(witness_, SIGKILL);
  waitpid(witness_, nullptr, 0);
}

// A terminal, mpirun and Slurm signal every process, so forwarding their signals would duplicate
// them. An idle process in the same group, the witness, shows which signals went to all.
void Child::start_witness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) return;
  witness_ = fork();
  close(ends[witness_ == 0 ? 0 : 1]);
  if (witness_ == 0) answer_questions(ends[1]);
  to_witness_ = ends[0];
}

bool Child::witness_got(int signal) const {
  bool got = false;
  return witness_ > 0 && send(to_witness_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         recv(to_witness_, &got, sizeof got, 0) > 0 && got;
}

void Child::pass_on(const siginfo_t& signal) {
  if (signal.si_signo == SIGTERM || signal.si_signo == SIGINT) told_to_stop_ = signal.si_signo;
  const bool has_it = witness_got(signal.si_signo) && getpgid(program_) == getpgrp();
  const bool from_here =
      signal.si_code <= 0 &&
      (signal.si_pid == program_ || (signal.si_pid == getpid() && signal.si_code != SI_QUEUE));
  if (!has_it && !from_here) kill(program_, signal.si_signo);
}

std::optional<Ending> Child::wait(double seconds) {
  const timespec limit = timespec_of(seconds);
  siginfo_t signal{};
  if (sigtimedwait(&awaited_, &signal, &limit) > 0 && signal.si_signo != SIGCHLD) pass_on(signal);
  Ending ending{.told_to_stop = told_to_stop_};
  rusage usage{};
  siginfo_t ended{};
  if (waitid(P_PID, program_, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
    return std::nullopt;
  // Linux adds a child's counts to its parent's when that reaps it.
  const auto [read, written] = bytes_moved();
  wait4(program_, &ending.wait_status, 0, &usage);
  std::tie(ending.bytes_read, ending.bytes_written) = bytes_moved();
  ending.bytes_read -= read;
  ending.bytes_written -= written;
  for (const timeval& time : {usage.ru_utime, usage.ru_stime})
    ending.cpu_s += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  return ending;
}

}  // namespace gpugap
