#pragma once

#include "results/run.hpp"
#include "sources/logs/scanner.hpp"

namespace gpugap::gromacs {

/// Reads what mdrun says of its input, its ranks and its GPUs.
class Header {
 public:
  void read(Scanner line, Run& run);
  /// The report on load balancing, which follows the steps.
  static void read_balance(Scanner line, Run& run);

  bool shares_its_nodes = false;  ///< With the other simulations of -multidir.
  bool has_begun = false;
  bool thread_mpi = false;
  Count gpus_on_node;

 private:
  bool read_input(Scanner line, Run& run);
  bool read_launch(Scanner line, Run& run);
  void read_gpus(Scanner line, Run& run);

  Integers grid_;
};

/// "Fri Aug 30 16:29:21 2019", as seconds since 1970.
Seconds read_date(Scanner line);

}  // namespace gpugap::gromacs
