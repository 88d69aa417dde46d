#pragma once

#include <memory>
#include <vector>

#include "results/samples.hpp"
#include "spool/layout.hpp"

namespace gpugap::sampler {

/// False in a build without elfutils.
bool can_unwind();

/// Looks at the threads of a program, and of all that it starts, at random times.
class Sampler {
 public:
  /// `rank` and `ranks` are those of the process `program`, which has just been started.
  Sampler(spool::Region& region, int program, int rank, int ranks, std::uint64_t start_ns);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  ~Sampler();

  /// Returns the seconds until the next look.
  double look();
  /// Once the program has ended.
  void finish();

  std::vector<RankSamples> samples() const;
  /// The processor time that looking has taken, as far as the program wanted those processors.
  double cost_s() const;
  /// What could not be sampled, a sentence to a line.
  std::string unseen() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpugap::sampler
