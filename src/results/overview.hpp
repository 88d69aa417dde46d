#pragma once

#include <string>
#include <vector>

namespace gpugap {

/// A box of a flame graph.
struct CallPath {
  std::string name;
  double depth = 0;  ///< Its caller is the last one before it that is less deep.
  double seconds = 0;
};

/// The seconds of one stretch of a run, by what was done in them.
struct TimeSlice {
  double length_s = 0;
  double gpu_s = 0;
  double host_s = 0;
  double library_s = 0;
  double cuda_s = 0;  ///< Launching, copying and waiting for the GPU.
  double mpi_s = 0;
  double io_s = 0;
  double setup_s = 0;
};

/// Pictures of one rank, whose sizes do not grow with the run.
struct Overview {
  std::vector<CallPath> paths;
  std::vector<TimeSlice> slices;
};

}  // namespace gpugap
