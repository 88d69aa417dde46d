#include "platform/mpi_session.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "process/environment.hpp"
#include "process/launcher.hpp"
#include "support/error.hpp"
#include "support/streams.hpp"
#include "support/text.hpp"

namespace gpugap {

namespace {

constexpr const char* srun_advice =
    "srun's --mpi plugin does not suit this MPI library. `srun --mpi=list` shows the plugins: Open "
    "MPI takes pmix, MPICH and Intel MPI pmi2, and Cray MPICH cray_shasta. Or use mpirun.";

/// Set while an exit can only be MPI's failure to start.
bool starting = false;

void warn_of_plugin(const Launcher& started) {
  if (started.name != "srun" || started.rank != 0) return;
  // Open MPI's abort runs no exit handler, so this must be said beforehand.
  if (contains(mpi_library(), "Open MPI") && environment("PMIX_RANK").empty()) {
    write_to_stderr(
        fmt::format("gpugap: srun gave Open MPI no PMIx. If it now aborts, {}\n", srun_advice));
    return;
  }
  starting = true;
  std::atexit([] {
    if (starting)
      write_to_stderr(fmt::format("gpugap: MPI did not start. Most likely, {}\n", srun_advice));
  });
}

/// Each copy would take itself for rank 0, and write the same file.
[[noreturn]] void refuse_unconnected(const Launcher& started) {
  if (started.rank == 0) {
    write_to_stderr(fmt::format(
        "gpugap: {} started {} unconnected copies, each an MPI job of one rank, so nothing "
        "was run: {}\n",
        started.name, started.size,
        started.name == "srun"
            ? srun_advice
            : "it is not the mpirun of " + mpi_library() + ", which gpugap was built with."));
  } else {
    // A launcher may end the job at the first failing exit, before rank 0 has spoken.
    std::this_thread::sleep_for(std::chrono::seconds(2));
  }
  MPI_Finalize();
  std::exit(exit_bad_input);
}

}  // namespace

MpiSession::MpiSession(bool works_in_threads) {
  const Launcher started = launcher();
  warn_of_plugin(started);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, works_in_threads ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE,
                  &provided);
  starting = false;
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size == 1 && started.size > 1) refuse_unconnected(started);
}

MpiSession::~MpiSession() { MPI_Finalize(); }

std::string mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view all = text.data();
  std::string first(trim(all.substr(0, all.find_first_of(",\n"))));
  std::replace(first.begin(), first.end(), '\t', ' ');
  return first;
}

bool mpi_is_cuda_aware() {
  // Cray MPICH and MVAPICH have a switch. Open MPI and MPICH answer a query that is no standard.
  const std::string library = lower_case(mpi_library());
  if (contains(library, "cray")) return environment("MPICH_GPU_SUPPORT_ENABLED") == "1";
  if (contains(library, "mvapich") && environment("MV2_USE_CUDA") == "1") return true;
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() == 1;
}

}  // namespace gpugap
