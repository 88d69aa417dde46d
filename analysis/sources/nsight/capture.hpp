#pragma once

#include "sources/nsight/database.hpp"
#include "sources/profiles/event.hpp"
#include "sources/profiles/launch_shape.hpp"

namespace gpugap::nsight {

/// What an export says of the launch and the machine. Of the environment it keeps only the numbers
/// that lay out the job.
struct Capture {
  explicit Capture(Database& database);

  /// Without a name or a UUID if the export does not describe it.
  profiles::GpuModel gpu_of(std::int64_t process, std::int64_t device) const;

  Names command;
  Count rank, ranks, threads;
  std::string job;
  Count slurm_job_id;
  std::string host;
  std::string cpu;
  bool traces_files = false;
  std::optional<profiles::Interval> window;
  std::optional<double> began_s;                   ///< Since the epoch.
  std::map<std::int64_t, std::int64_t> mpi_ranks;  ///< By process.

 private:
  void read_launch(Database& database);
  void read_gpus(Database& database);

  std::map<std::int64_t, profiles::GpuModel> gpus_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpus_of_devices_;
};

}  // namespace gpugap::nsight
