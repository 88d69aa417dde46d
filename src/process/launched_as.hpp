#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

// Header-only, since the preloaded library links nothing.
namespace gpugap {

struct LaunchedAs {
  int rank = 0;
  int ranks = 1;
};

/// A command typed in the shell of srun --pty starts once, however many tasks the step has. Steps
/// started from that shell inherit its variables, but not its terminal.
inline bool typed_in_a_slurm_shell() {
  const char* task = std::getenv("SLURM_TASK_PID");
  if (std::getenv("SLURM_PTY_PORT") == nullptr || task == nullptr) return false;
  if (getpgid(static_cast<pid_t>(std::strtol(task, nullptr, 10))) == getpgrp()) return false;
  const int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (terminal < 0) return false;
  close(terminal);
  return true;
}

/// Open MPI's, MVAPICH's or MPICH's.
inline bool under_mpirun() {
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"},
      [](const char* name) { return std::getenv(name) != nullptr; });
}

/// What the launcher told this process. Under mpirun, Slurm's variables describe mpirun's daemons,
/// and a batch script has a SLURM_PROCID but no step.
inline LaunchedAs launched_as() {
  constexpr long most_ranks = 1 << 24;
  if (!under_mpirun() && typed_in_a_slurm_shell()) return {};
  for (const auto& [rank_name, ranks_name] : std::array<std::pair<const char*, const char*>, 5>{
           // torchrun's workers may be the children of a rank of any of the others.
           std::pair{std::getenv("LOCAL_RANK") == nullptr ? "" : "RANK", "WORLD_SIZE"},
           std::pair{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
           std::pair{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
           std::pair{"PMI_RANK", "PMI_SIZE"}, std::pair{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    const char* rank_text = std::getenv(rank_name);
    const char* ranks_text = std::getenv(ranks_name);
    if (rank_text == nullptr || ranks_text == nullptr) continue;
    const long rank = std::strtol(rank_text, nullptr, 10);
    const long ranks = std::strtol(ranks_text, nullptr, 10);
    if (rank >= 0 && rank < ranks && ranks <= most_ranks)
      return {static_cast<int>(rank), static_cast<int>(ranks)};
  }
  return {};
}

}  // namespace gpugap
