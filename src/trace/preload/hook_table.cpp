#include <algorithm>
#include <utility>

#include "preload/hook.hpp"
#include "preload/vendor_patterns.hpp"

namespace gpugap::preload {

// NOLINTBEGIN(modernize-avoid-c-arrays): only the linker knows its length.
[[gnu::visibility("hidden")]] extern Hook first_hook[] asm("__start_gpugap_hooks");
[[gnu::visibility("hidden")]] extern Hook end_of_hooks[] asm("__stop_gpugap_hooks");
// NOLINTEND(modernize-avoid-c-arrays)

namespace {

std::string_view symbol_of(const Hook& hook) { return hook.symbol; }

const Hook* listed(std::string_view symbol) {
  const std::span hooks(+first_hook, +end_of_hooks);
  static constinit bool sorted = false;
  if (!std::exchange(sorted, true)) std::ranges::sort(hooks, {}, symbol_of);
  const auto found = std::ranges::lower_bound(hooks, symbol, {}, symbol_of);
  return found != hooks.end() && found->symbol == symbol ? &*found : nullptr;
}

/// NumPy's and SciPy's wheels rename their OpenBLAS, and libraries mark their 64-bit integers.
const Hook* listed_without_marks(std::string_view symbol) {
  constexpr std::string_view wheel = "scipy_";
  if (symbol.starts_with(wheel)) symbol.remove_prefix(wheel.size());
  if (const Hook* hook = listed(symbol)) return hook;
  const bool marked = symbol.ends_with("64_") || symbol.ends_with("_64");
  return marked ? listed(symbol.substr(0, symbol.size() - 3)) : nullptr;
}

/// Its name may point into `symbol`.
std::optional<Hook> hook_for(const char* symbol) {
  const bool is_cpp = symbol[0] == '_' && symbol[1] == 'Z';  // As most are, and no hook is.
  if (is_cpp) return std::nullopt;
  if (const Hook* hook = listed_without_marks(symbol)) return *hook;
  if (const Treatment* how = treatment_by_pattern(symbol))
    return Hook{"", symbol, how, Signature::words_26};
  return std::nullopt;
}

}  // namespace
}  // namespace gpugap::preload

std::optional<gpugap::interpose::StandIn> gpugap::interpose::stand_in_for(const char* symbol) {
  const auto hook = preload::hook_for(symbol);
  if (!hook) return std::nullopt;
  const std::string_view name = hook->name;
  return StandIn{preload::entry_for(hook->signature), hook->treatment, hook->symbol,
                 name.substr(0, name.find("_v2")), preload::key_of(name)};
}
