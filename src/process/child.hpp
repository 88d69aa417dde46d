#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <system_error>

#include "support/error.hpp"
#include "support/parameters.hpp"

namespace gpugap {

/// The program could not be started.
struct StartError : SystemError {
  StartError(const std::string& program, int cause)
      : SystemError("cannot start " + program + ": " + std::generic_category().message(cause)),
        exit_status(cause == ENOENT ? 127 : 126) {}

  int exit_status;  ///< As a shell gives it.
};

struct Ending {
  int wait_status = 0;
  double cpu_s = 0;
  /// By system calls, with those of the children that it waited for.
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  int told_to_stop = 0;  ///< The signal that asked it to, as at a time limit.

  /// Empty if it ended well. Continues "the program ...".
  std::string fault() const;
  /// Ends this process in the same way, or returns the exit status to give.
  int imitate() const;
};

/// The program, with this process standing in for it. From here on, signals come only to wait().
class Child {
 public:
  /// Throws StartError.
  explicit Child(const Names& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t id() const { return program_; }
  /// Returns early if a signal comes.
  std::optional<Ending> wait(double seconds);

 private:
  void start_witness();
  bool witness_got(int signal) const;
  void pass_on(const siginfo_t& signal);

  sigset_t awaited_{};
  pid_t program_ = 0;
  pid_t witness_ = -1;
  int to_witness_ = -1;
  int told_to_stop_ = 0;
};

}  // namespace gpugap
