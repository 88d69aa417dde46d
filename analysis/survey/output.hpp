#pragma once

#include <memory>

#include "results/run.hpp"
#include "survey/walk.hpp"

namespace gpugap::survey {

/// What a GPU run loses, and why.
struct Judgement {
  std::optional<double> share;  ///< Of its time. Absent if unknown.
  std::string reason;           ///< Where the share comes from, or why there is none.
  std::string finding, cause, action;
  std::string twin;  ///< The file of the CPU run that the share is against.
};

/// The runs in one file that did the same work on the same device. It is all that is kept of them.
struct Part {
  std::string program;
  std::optional<Device> device;  ///< Absent if the file does not show it.
  bool rules_out_a_gpu = false;
  Count nodes, ranks, cores, gpus;
  Seconds seconds;  ///< Of them all. A killed run's is its last time stamp.
  Seconds longest_s;
  Judgement judgement;

  // Of the one run that stands for them.
  std::size_t index = 0;            ///< In its file.
  Seconds time_per_step_s;          ///< The whole time, if it counts no steps.
  std::shared_ptr<const Run> work;  ///< As much as matching needs. Null if it cannot be matched.
};

/// What one file holds of one job.
struct Output {
  FoundFile file;
  std::string job_id;  ///< Slurm's, if the file's content gives it.
  bool is_a_log = false;
  std::size_t rows = 0;
  double fingerprint = 0;   ///< Of its timers. No two runs share it by chance.
  std::vector<Part> parts;  ///< The longest first.
};

}  // namespace gpugap::survey
