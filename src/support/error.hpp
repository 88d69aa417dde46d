#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace gpugap {

/// The process's exit status.
enum ExitStatus : int {
  exit_ok = 0,
  exit_run_failed = 1,
  exit_bad_input = 2,
  exit_gate = 3,
  exit_stopped = 4
};

/// What gpugap throws is one of the types below.
class Error : public std::runtime_error {
 protected:
  explicit Error(const std::string& message) : std::runtime_error(message) {}
};

/// Something that the user gave is wrong. The message names the file, the line and the cause.
struct InputError : Error {
  explicit InputError(const std::string& message) : Error(message) {}
};

/// Content that cannot be read. Whoever knows its file and line makes an InputError of it.
struct FormatError : Error {
  explicit FormatError(const std::string& cause) : Error(cause) {}
};

/// This build lacks an optional library.
struct NotBuiltError : Error {
  explicit NotBuiltError(const std::string& library)
      : Error("gpugap was built without " + library) {}
};

/// This machine or launch lacks what the work needs: a GPU, a driver, enough memory.
struct UnavailableError : Error {
  explicit UnavailableError(const std::string& message) : Error(message) {}
};

/// The system refused to write a file or to start a process.
struct SystemError : Error {
  explicit SystemError(const std::string& message) : Error(message) {}
};

/// A signal asked the job to end.
struct StoppedError : Error {
  explicit StoppedError(const std::string& signal) : Error("stopped by " + signal) {}
};

/// As a default argument, the place of the call. Some releases of nvcc lack std::source_location.
struct CallSite {
  explicit CallSite(const char* path = __builtin_FILE(), int number = __builtin_LINE())
      : file(path), line(number) {}

  /// "cuda/fft.cpp:42": the rest of the path is the builder's.
  std::string label() const {
    const std::size_t folder = file.rfind('/', file.rfind('/') - 1);
    return std::string(file.substr(folder + 1)) + ":" + std::to_string(line);
  }

  std::string_view file;
  int line;
};

/// A call of a vendor's library failed.
struct VendorError : Error {
  VendorError(const std::string& call, const std::string& cause, CallSite site = CallSite())
      : Error(call + " failed: " + cause + " (" + site.label() + ")") {}
};

/// It failed on account of another rank, whose own error says more if it has one.
struct RemoteError : VendorError {
  RemoteError(const std::string& call, const std::string& cause, CallSite site = CallSite())
      : VendorError(call, cause, site) {}
};

}  // namespace gpugap
