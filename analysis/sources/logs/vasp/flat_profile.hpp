#pragma once

#include "results/run.hpp"
#include "sources/logs/scanner.hpp"

namespace gpugap::vasp {

/// The self times that a build with -DPROFILING prints at the end of the OUTCAR.
class FlatProfile {
 public:
  /// At its title. A second copy is skipped.
  void open() { is_open_ = rows_.empty(); }
  bool is_open() const { return is_open_; }
  bool empty() const { return rows_.empty(); }
  /// False for the first line that is not its own.
  bool read(Scanner line);
  Seconds total_s() const { return total_s_; }
  /// Its rows overlap the run's other timers.
  void add_to(Run& run) const;

 private:
  bool is_open_ = false;
  std::vector<Routine> rows_;
  Seconds total_s_;
};

}  // namespace gpugap::vasp
