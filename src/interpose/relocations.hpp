#pragma once

#include <cstdint>
#include <string_view>

namespace gpugap::interpose {

/// Grows whenever the process loads an object, also one that does not announce itself.
std::uint64_t objects_loaded();

/// Whether some object calls a function with such a name past the thunks. One that was built
/// without the usual start files does, as do the plugins of a program that was built for gprof.
bool has_slot_without_thunk(bool (*is_wanted)(std::string_view symbol));

}  // namespace gpugap::interpose
