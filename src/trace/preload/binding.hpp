#pragma once

#include <optional>

#include "preload/hook.hpp"

// Each function that is hooked gets a thunk of its own, since a process may hold several of one
// name, as Python does with two BLAS.
namespace gpugap::preload {

/// The thunks' code knows its size, and the places of the first four members.
struct alignas(128) Binding {
  std::atomic<void*> target;
  void* entry;
  void** lazy_slot;  ///< Null if the target was known when it was bound.
  void* lazy_stub;   ///< What that slot held: the way to the loader.
  const Treatment* treatment;
  const char* symbol;
  std::uint64_t name_key;
  std::array<char, 72> name;

  const void* library() const;
};

struct Thunk {
  void* code;
  Binding* binding;
};

/// With `lazy_slot`, the loader has yet to look for the function, and `target` leads to it. Absent
/// if there is no thunk left. The caller holds table_lock().
std::optional<Thunk> thunk_for(const Hook& hook, void* target, void** lazy_slot);
bool is_thunk(const void* code);

}  // namespace gpugap::preload
