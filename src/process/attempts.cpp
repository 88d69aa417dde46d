#include "process/attempts.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <sstream>
#include <thread>

#include "process/child.hpp"
#include "process/system_arguments.hpp"
#include "support/descriptor.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using Clock = std::chrono::steady_clock;

std::set<pid_t> own_children() {
  std::set<pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto id = parse_integer(entry.path().filename().string());
    std::string line;
    if (!id || !std::getline(std::ifstream(entry.path() / "stat"), line)) continue;
    // The name, in brackets, may hold anything.
    char state = 0;
    pid_t parent = 0;
    std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
    if (parent == getpid()) children.insert(static_cast<pid_t>(*id));
  }
  return children;
}

bool attach(int stream, const std::filesystem::path& file, int flags) {
  const Descriptor opened(file, flags);
  return opened.is_open() && dup2(opened.get(), stream) == stream;
}

[[noreturn]] void become(Attempt attempt, const sigset_t& signals) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  for (const std::string& name : attempt.unset) unsetenv(name.c_str());
  for (const auto& [name, value] : attempt.variables) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv = argv_of(attempt.words);
  constexpr int anew = O_WRONLY | O_CREAT | O_TRUNC;
  if (attach(STDERR_FILENO, attempt.errors, anew) && attach(STDOUT_FILENO, attempt.output, anew) &&
      attach(STDIN_FILENO, attempt.input, O_RDONLY) && chdir(attempt.folder.c_str()) == 0) {
    setenv("PWD", attempt.folder.c_str(), 1);
    execvp(argv[0], argv.data());
  }
  write_all(STDERR_FILENO, file_failure(attempt.words[0], "be started") + "\n");
  _exit(127);
}

}  // namespace

Attempts::Attempts() : inherited_children_(own_children()) {
  sigemptyset(&awaited_);
  sigaddset(&awaited_, SIGCHLD);
  std::signal(SIGCHLD, SIG_DFL);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    // As under nohup. A signal that is blocked is kept, even if it is ignored.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&awaited_, signal);
  }
  sigprocmask(SIG_BLOCK, &awaited_, &inherited_);
  // Orphans and daemons then become children of this process.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Attempts::~Attempts() {
  end_all();
  constexpr timespec at_once{};
  while (sigtimedwait(&awaited_, nullptr, &at_once) > 0) continue;
  sigprocmask(SIG_SETMASK, &inherited_, nullptr);
}

void Attempts::pause(double seconds) const {
  const timespec limit = timespec_of(seconds);
  const int signal = sigtimedwait(&awaited_, nullptr, &limit);
  if (signal <= 0 || signal == SIGCHLD) return;
  end_all();
  throw StoppedError(std::string("a signal (") + strsignal(signal) + ")");
}

// Only children are signalled, and asked once before they are killed, so that srun and mpirun can
// end their ranks on other nodes. What they leave becomes a child in turn.
void Attempts::end_all() const {
  constexpr std::chrono::seconds grace(3);
  constexpr std::chrono::seconds patience(30);
  std::map<pid_t, Clock::time_point> asked;
  for (const auto start = Clock::now(); Clock::now() - start < patience;) {
    std::set<pid_t> left = own_children();
    std::erase_if(left, [&](pid_t child) { return inherited_children_.contains(child); });
    if (left.empty()) return;
    for (const pid_t child : left) {
      if (waitpid(child, nullptr, WNOHANG) != 0) continue;
      const auto [when, is_new] = asked.emplace(child, Clock::now());
      if (is_new || Clock::now() - when->second > grace) kill(child, is_new ? SIGTERM : SIGKILL);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

AttemptEnding Attempts::run(const Attempt& attempt) {
  heed_signals();
  const auto start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  const pid_t program = fork();
  if (program < 0) throw StartError(attempt.words[0], errno);
  if (program == 0) become(attempt, inherited_);
  Ending ending;
  bool has_ended = false;
  while (!has_ended && elapsed() < attempt.limit_s) {
    pause(std::max(attempt.limit_s - elapsed(), 0.0));
    has_ended = waitpid(program, &ending.wait_status, WNOHANG) == program;
  }
  AttemptEnding result{elapsed(), ending.fault(), !has_ended};
  if (!has_ended) result.fault = "was ended after " + format_seconds(result.seconds);
  end_all();
  heed_signals();  // One that went to the whole job has ended the program too.
  return result;
}

}  // namespace gpugap
