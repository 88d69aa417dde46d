#include "preload/gpu/libraries.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

namespace gpugap::preload {
namespace {

constexpr int oldest_cuda = 12;
void* driver = nullptr;
void* cupti = nullptr;

/// The first is the loader's own search.
std::vector<std::string> folders() {
  std::vector<std::string> list{"", GPUGAP_CUPTI_FOLDER "/"};
  for (const char* root : std::array<const char*, 3>{std::getenv("CUDA_HOME"),
                                                     std::getenv("CUDA_PATH"), "/usr/local/cuda"}) {
    if (root == nullptr) continue;
    for (const char* folder : {"/lib64/", "/extras/CUPTI/lib64/"})
      list.push_back(root + std::string(folder));
  }
  return list;
}

/// A driver serves the CUPTI of its own CUDA release and of older ones.
void* open_cupti(const std::string& folder, int newest_cuda, int flags) {
  for (int cuda = newest_cuda; cuda >= oldest_cuda; --cuda) {
    const std::string file = folder + "libcupti.so." + std::to_string(cuda);
    if (void* library = dlopen(file.c_str(), RTLD_LAZY | flags)) return library;
  }
  return nullptr;
}

}  // namespace

bool load_cupti() {
  driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  int version = 0;
  GPUGAP_CUDA(cuDriverGetVersion, &version);
  const int cuda = version / 1000;
  cupti = open_cupti("", cuda, RTLD_NOLOAD);
  for (const std::string& folder : folders()) {
    if (cupti == nullptr) cupti = open_cupti(folder, cuda, 0);
  }
  dlerror();
  if (cupti == nullptr) {
    record_fact("blind_gpu", "no libcupti was found for this driver's CUDA " +
                                 std::to_string(cuda) +
                                 " (12 or later is needed); add its directory to LD_LIBRARY_PATH");
  }
  return cupti != nullptr;
}

void* cuda_function(const char* name) {
  void* library = std::string_view(name).starts_with("cupti") ? cupti : driver;
  return library == nullptr ? nullptr : dlsym(library, name);
}

std::string name_of(CUptiResult result) {
  const char* name = nullptr;
  GPUGAP_CUDA(cuptiGetResultString, result, &name);
  return name == nullptr ? "CUPTI error " + std::to_string(result) : name;
}

}  // namespace gpugap::preload
