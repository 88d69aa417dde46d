#include "platform/mpi_session.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <algorithm>
#include <array>

#include "platform/host.hpp"
#include "support/text.hpp"

namespace gpugap {

MpiSession::MpiSession() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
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
