#pragma once

#include <map>
#include <optional>
#include <string>

#include "results/run.hpp"

namespace gpugap::survey {

/// It lists all that is read. Only JobID and an elapsed time are needed.
inline constexpr const char* sacct_command =
    "sacct --allusers --starttime now-30days --parsable2 --format "
    "JobID,JobIDRaw,User,Account,State,Start,End,ElapsedRaw,AllocTRES,TRESUsageInMax,"
    "ConsumedEnergyRaw,WorkDir";

/// What Slurm's polls saw of a job's GPUs.
enum class GpuUse { unknown, none, some };

struct AccountedJob {
  std::string id;  ///< "1234", or an array's "1234_5".
  std::string user, account, state, name;
  std::string directory;  ///< Where it was started.
  Count start, end;       ///< In seconds since the epoch.
  double elapsed_s = 0;
  Count gpus;  ///< Absent unless the site counts them.
  GpuUse use = GpuUse::unknown;
  std::optional<double> peak_gpu_percent;
  std::optional<double> energy_j;
};

struct Accounting {
  std::map<std::string, AccountedJob> jobs;
  std::map<std::string, std::string> ids_of_raw_ids;  ///< An array's task has a number too.
  Names notes;                                        ///< What it cannot show, as sentences.

  /// Null if it has no such job.
  const AccountedJob* find(const std::string& id) const;
};

/// Of `sacct --parsable2`. Throws InputError with the file, the line and the cause.
Accounting read_accounting(const std::string& path);

}  // namespace gpugap::survey
