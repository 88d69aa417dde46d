#include "exchange/nccl.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace gpugap::nccl {
namespace {

Api load() {
  const auto refuse = [] {
    return UnavailableError(
        fmt::format("NCCL 2.7 or later does not load ({}); load its module, or add its directory "
                    "to LD_LIBRARY_PATH",
                    dlerror()));
  };
  void* const library = dlopen("libnccl.so.2", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw refuse();
  const auto find = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) throw refuse();
  };
  Api found{};
  find(found.get_unique_id, "ncclGetUniqueId");
  find(found.init_rank, "ncclCommInitRank");
  find(found.abort, "ncclCommAbort");
  find(found.get_async_error, "ncclCommGetAsyncError");
  find(found.error_string, "ncclGetErrorString");
  find(found.all_reduce, "ncclAllReduce");
  find(found.all_gather, "ncclAllGather");
  find(found.send, "ncclSend");
  find(found.receive, "ncclRecv");
  find(found.group_start, "ncclGroupStart");
  find(found.group_end, "ncclGroupEnd");

  Status (*get_version)(int*) = nullptr;
  find(get_version, "ncclGetVersion");
  int code = 0;
  get_version(&code);
  const int major = code < 10'000 ? 1000 : 10'000;  // It gained a digit in 2.9.
  const std::string version = fmt::format("{}.{}.{}", code / major, code % major / 100, code % 100);
  found.library = {"nccl", version, "NCCL " + version};
  return found;
}

}  // namespace

const Api& api() {
  static const Api loaded = load();
  return loaded;
}

std::string why_absent() {
  try {
    api();
    return "";
  } catch (const UnavailableError& error) {
    return error.what();
  }
}

}  // namespace gpugap::nccl
