#include "fixer/fftw_bypass.hpp"

#include "interpose/relocations.hpp"

namespace gpugap::fix::fftw_bypass {
namespace {

constinit std::atomic<bool> was_handed_out = false;

bool takes_a_plan(std::string_view symbol) {
  const auto has = [&](const char* part) { return symbol.find(part) != std::string_view::npos; };
  return has("fftw") && (has("_execute") || has("_destroy_plan")) && hook_for(symbol) != nullptr;
}

bool has_unhooked_caller() {
  // The count of objects at the last look, and in the lowest bit what that found.
  static constinit std::atomic<std::uint64_t> last_look = 0;
  const std::uint64_t objects = interpose::objects_loaded();
  std::uint64_t look = last_look;
  if (look / 2 != objects)
    last_look = look = 2 * objects + (interpose::has_slot_without_thunk(takes_a_plan) ? 1 : 0);
  return look % 2 == 1;
}

}  // namespace

void note_handed_out(std::string_view symbol) {
  if (takes_a_plan(symbol)) was_handed_out = true;
}

bool is_possible(const Call& call, Symbol& execute) {
  // A program that defines the function itself calls it without any slot.
  const void* first = execute.seen_from(nullptr);
  return was_handed_out || (first != nullptr && first != call.sibling<void>(execute)) ||
         has_unhooked_caller();
}

}  // namespace gpugap::fix::fftw_bypass
