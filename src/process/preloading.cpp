#include "process/preloading.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <system_error>

#include "process/environment.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace gpugap {
namespace {

/// A path by which other processes reach one of this one's open files.
std::string path_of_descriptor(int file) {
  // Not getpid(): /proc may belong to another namespace of process ids.
  std::error_code no_proc;
  return fmt::format("/proc/{}/fd/{}",
                     std::filesystem::read_symlink("/proc/self", no_proc).string(), file);
}

void put_first(const char* name, const std::string& value) {
  const std::string rest = environment(name);
  setenv(name, (rest.empty() ? value : value + ":" + rest).c_str(), 1);
}

}  // namespace

std::string preload_library(const std::string& file_name) {
  // With two preloaded libraries each would see only some calls, and a fix must see all.
  constexpr const char* mark = "GPUGAP_PRELOADED";
  if (const std::string other = environment(mark); !other.empty() && other != file_name)
    throw InputError("trace and fix cannot run one inside the other");
  std::string library = private_folder() / file_name;
  if (access(library.c_str(), R_OK) != 0)
    throw InputError("this installation is incomplete: " + library + " is missing");
  // The loader splits its list at these.
  if (library.find_first_of(" :;") != std::string::npos)
    library = path_of_descriptor(open(library.c_str(), O_RDONLY | O_CLOEXEC));
  setenv(mark, file_name.c_str(), 1);
  put_first("LD_PRELOAD", library);
  put_first("ASAN_OPTIONS", "verify_asan_link_order=0");
  return library;
}

SharedMemory::SharedMemory(std::size_t bytes)
    : id_(shmget(IPC_PRIVATE, bytes, IPC_CREAT | SHM_NORESERVE | S_IRUSR | S_IWUSR)),
      data_(id_ < 0 ? MAP_FAILED : shmat(id_, nullptr, 0)) {
  const int error = errno;
  shmctl(id_, IPC_RMID, nullptr);  // Linux lets others attach for as long as one has it.
  if (data_ == MAP_FAILED)
    throw SystemError("cannot share memory with the program: " +
                      std::generic_category().message(error));
  nonce_ = std::uint64_t{std::random_device()()} << 32U | static_cast<unsigned>(getpid());
}

SharedMemory::~SharedMemory() { shmdt(data_); }

std::string SharedMemory::address() const { return fmt::format("{} {}", id_, nonce_); }

}  // namespace gpugap
