#pragma once

#include <map>
#include <set>
#include <string>

#include "results/run.hpp"
#include "sources/logs/scanner.hpp"

namespace gpugap::lammps {

/// Follows what a job says of its accelerators and styles, which hold from one `run` to the next.
/// The screen and log.lammps each show a different part of it.
class Setup {
 public:
  void read(Scanner line);
  /// Gives a run its device, its work and its routines' places.
  void describe(Run& run) const;

  std::string version;  ///< Empty until the banner.
  Count threads;
  bool launches_block = false;
  bool uses_gpu_package = false;

 private:
  bool read_accelerator(Scanner line);
  void read_warning(std::string_view text);
  bool read_command(Scanner line);
  bool read_neighbor_list(Scanner line);
  void read_kspace(Scanner line);
  void add_pair_style(std::string_view style);
  void place_kokkos(Run& run) const;
  void place_gpu_package(Run& run) const;

  /// All that `clear` forgets.
  struct System {
    Parameters values;
    std::set<std::string> pair_styles;
    bool hybrid = false;
    bool list_is_pairs = false;
    bool pair_on_device = false;
    bool pair_listed = false;
    bool kspace_on_device = false;
    bool kspace_on_host = false;
    std::map<std::string, std::string> host_fixes;  ///< Styles, by ID.
    bool warned_of_host_fix = false;
  } system_;

  Count kokkos_gpus_;
  bool kokkos_styles_ = false;
  bool gpu_aware_mpi_off_ = false;
  Count ranks_per_gpu_;
  std::string gpu_;
};

}  // namespace gpugap::lammps
