#pragma once

#include <atomic>
#include <cstdint>

namespace gpugap::interpose {

/// Grows whenever the process loads an object, after which an address may mean another function.
extern std::atomic<std::uint32_t> loads;

/// In the object that holds `address`, or in one that this needs. Null if there is none.
void* look_up(const char* name, const void* address);

/// Whether the object that holds `address` itself exports that name.
bool is_defined_beside(const char* name, const void* address);

/// From now on, dlclose leaves the object that holds `address` where it is.
void keep_loaded(const void* address);

/// A function that a hook itself calls, as to ask a library about one of its handles.
class Symbol {
 public:
  constexpr explicit Symbol(const char* name) : name_(name) {}

  /// As look_up(), which it does only once.
  void* seen_from(const void* address);

 private:
  struct Answer {
    const void* address;
    std::uint32_t loads;
    void* function;
    const Answer* next;
  };

  const char* name_;
  std::atomic<const Answer*> answers_{nullptr};
};

}  // namespace gpugap::interpose
