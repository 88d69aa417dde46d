#include <string>

#include "fixer/gpu/driver.hpp"

// Hooks what cuGetProcAddress hands out. It takes a plain name, and a release of CUDA that decides
// which version of the function is meant.
namespace gpugap::fix::entry_points {
namespace {

bool is_the_known_version(Call asking, const void* function) {
  constexpr Word release_that_hooks_know = 12000;
  void* known = nullptr;
  asking.words[1] = reinterpret_cast<Word>(&known);
  asking.words[2] = release_that_hooks_know;
  asking.words[4] = 0;
  return asking.status() == CUDA_SUCCESS && known == function;
}

Word hand_out(Call& call) {
  const Word result = call.pass_through();
  if (static_cast<int>(result) != CUDA_SUCCESS) return result;
  void*& function = *call.as<void**>(1);
  const bool is_per_thread = (call.words[3] & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
  for (const char* version : {"", "_v2"}) {
    const std::string symbol =
        call.as<const char*>(0) + std::string(version) + (is_per_thread ? "_ptsz" : "");
    const Hook* hook = fix::hook_for(symbol);
    if (hook == nullptr) continue;
    if (hook->suits_any_version || is_the_known_version(call, function))
      function = hooked(symbol.c_str(), function);
    break;
  }
  return result;
}

constexpr std::array hooks{any_version("cuGetProcAddress", hand_out)};

}  // namespace

const Hook* hook_for(std::string_view symbol) {
  return is_on(Fix::pool) || is_on(Fix::plans) || is_on(Fix::copies)
             ? find_driver_hook(hooks, symbol)
             : nullptr;
}

}  // namespace gpugap::fix::entry_points
