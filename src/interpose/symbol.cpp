#include "interpose/symbol.hpp"

#include <dlfcn.h>

#include "interpose/kept_errno.hpp"

namespace gpugap::interpose {

void* look_up(const char* name, const void* address) {
  const KeptErrno kept;
  Dl_info object{};
  void* handle =
      dladdr(address, &object) == 0 ? nullptr : dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* function = handle == nullptr ? nullptr : dlsym(handle, name);
  if (handle != nullptr) dlclose(handle);
  // The program itself has no handle by its name.
  if (function == nullptr) function = dlsym(RTLD_DEFAULT, name);
  dlerror();
  return function;
}

bool is_defined_beside(const char* name, const void* address) {
  Dl_info object{};
  Dl_info definer{};
  return dladdr(address, &object) != 0 && dladdr(look_up(name, address), &definer) != 0 &&
         object.dli_fbase == definer.dli_fbase;
}

void keep_loaded(const void* address) {
  static constinit std::atomic<const void*> last;
  const KeptErrno kept;
  if (Dl_info object{}; last.exchange(address) != address && dladdr(address, &object) != 0) {
    dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    dlerror();
  }
}

constinit std::atomic<std::uint32_t> loads{0};

void* Symbol::seen_from(const void* address) {
  const std::uint32_t current = loads.load(std::memory_order_relaxed);
  const Answer* first = answers_;
  if (first != nullptr && first->loads != current) first = nullptr;
  for (const Answer* known = first; known != nullptr; known = known->next) {
    if (known->address == address) return known->function;
  }
  // Never freed, since another thread may be reading the list.
  const auto* answer = new Answer{address, current, look_up(name_, address), first};
  answers_ = answer;
  return answer->function;
}

}  // namespace gpugap::interpose
