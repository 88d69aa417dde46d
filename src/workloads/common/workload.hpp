#pragma once

#include <optional>
#include <string>

#include "backends/backend.hpp"
#include "platform/team.hpp"
#include "timing/profile.hpp"

namespace gpugap {

/// All that a workload works with. In a CPU run, `device` is `host`.
struct Context {
  const Parameters& parameters;
  Communicator ranks;
  Backend& device;
  Backend& host;
  Profile& profile;
  int node = 0;  ///< The same for the ranks that share their memory.
  /// This rank's share of the link to its GPU, in bytes a second each way. 0 if it is not known.
  double link_rate = 0;
};

inline FftLibrary fft_library_of(const Context& context) {
  return context.parameters.is("fft_library", "gpugap") ? FftLibrary::gpugap : FftLibrary::fftw;
}

/// The run is skipped. It is no std::exception, since it is no failure.
struct Skip {
  std::string reason;
};

/// Collective. Throws Skip on every rank if any has a reason.
void skip_if(const Communicator& ranks, const std::string& reason);

/// The outcome of checking a result, the same on every rank.
struct Check {
  std::string fault;  ///< Empty if the result is right.
  std::optional<double> answer;
  RunDetails details;
};

/// The constructor is the set-up.
class Workload {
 public:
  virtual ~Workload() = default;

  /// One pass over the work. Every pass does the same, and may leave work queued on the device.
  virtual void pass() = 0;
  /// After a run of passes, for work that waiting for the device does not end. The ranks meet
  /// before the first of those passes, and after this.
  virtual void finish_passes() {}
  /// Compares the result with something that the timed code has no part in. No pass follows it.
  virtual Check check() = 0;
  /// After a check that passed: what follows from the time of a pass, and what explains it.
  virtual RunDetails explain(double /*pass_s*/) { return {}; }
  /// The values that it chose for keys left at "auto".
  virtual Parameters choices() const { return {}; }
};

}  // namespace gpugap
