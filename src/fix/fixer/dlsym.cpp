#include "fixer/dlsym.hpp"

#include <dlfcn.h>

#include <bit>

#include "fixer/fftw_bypass.hpp"
#include "fixer/hook.hpp"

namespace gpugap::fix {
namespace {

[[gnu::noinline]] void* find_hooked(void* handle, const char* name, const void* caller) {
  if (handle == RTLD_NEXT) fftw_bypass::note_handed_out(name);
  if (handle == RTLD_NEXT || hook_for(name) == nullptr) return nullptr;
  void* function = dlsym(handle, name);
  // The default is also what the caller itself needs, if that was loaded by dlopen.
  if (function == nullptr && handle == RTLD_DEFAULT) function = interpose::look_up(name, caller);
  return hooked(name, function);
}

// dlsym depends on its return address, so the real call must be a tail call. RTLD_NEXT gets no
// hook: its caller mostly wraps that function too, and is already called through one.
void* look_up(void* handle, const char* name, double a, double b, double c, double d, double e,
              double f, double g, double bound) {
  if (void* function = find_hooked(handle, name, __builtin_return_address(0))) return function;
  void* real = std::bit_cast<const interpose::Binding*>(bound)->target.load();
  return reinterpret_cast<decltype(&look_up)>(real)(handle, name, a, b, c, d, e, f, g, bound);
}

}  // namespace

void* dlsym_entry() { return reinterpret_cast<void*>(&look_up); }

}  // namespace gpugap::fix
