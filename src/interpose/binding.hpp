#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

// Each function that is hooked gets a thunk of its own, since a process may hold several of one
// name, as Python does with two BLAS.
namespace gpugap::interpose {

using Word = std::uintptr_t;

/// What takes a function's calls.
struct StandIn {
  void* entry;  ///< It finds its Binding in the register of an eighth real.
  const void* treatment;
  const char* symbol;  ///< It must outlast the process.
  std::string_view name;
  std::uint64_t name_key;
};

/// Each preloaded library defines this. Absent if it leaves the function alone. The caller holds
/// table_lock().
std::optional<StandIn> stand_in_for(const char* symbol);

/// The thunks' code knows its size, and the places of the first four members.
struct alignas(128) Binding {
  std::atomic<void*> target;
  void* entry;
  void** lazy_slot;  ///< Null if the target was known when it was bound.
  void* lazy_stub;   ///< What that slot held: the way to the loader.
  const void* treatment;
  const char* symbol;
  std::uint64_t name_key;
  std::array<char, 72> name;

  /// An address in the function's library, or before its first call, in the caller.
  const void* library() const;
};

struct Thunk {
  void* code;
  Binding* binding;
};

/// With `lazy_slot`, the loader has yet to look for the function, and `target` leads to it. Absent
/// if there is no thunk left. The caller holds table_lock().
std::optional<Thunk> thunk_for(const StandIn& stand_in, void* target, void** lazy_slot);
bool is_thunk(const void* code);

/// For the library's tables. A fork must find it free, and nothing calls another library while
/// holding it.
std::mutex& table_lock();

}  // namespace gpugap::interpose
