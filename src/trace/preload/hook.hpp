#pragma once

#include <array>
#include <bit>

#include "interpose/symbol.hpp"
#include "preload/call.hpp"

// Stands in for a library's function without knowing its prototype. On x86-64 and AArch64, integers
// and pointers travel as words, reals travel in registers of their own, and passing on more than a
// function takes does no harm. So one hook serves every MPI's ABI, 32-bit and 64-bit BLAS integers,
// and Fortran's hidden string lengths.
namespace gpugap::preload {

using interpose::Symbol;
using interpose::Word;

/// The registers that return a real or a complex number.
struct Reals {
  double first;
  double second;
};

struct Arguments {
  const Word* words;
  const char* symbol;
  const void* library;  ///< An address in the function's library, or in one that needs it.

  int integer(std::size_t i) const { return static_cast<int>(words[i]); }
  template <class T>
  T as(std::size_t i) const {
    return reinterpret_cast<T>(words[i]);  // NOLINT(performance-no-int-to-ptr)
  }
  /// What an argument points to. A library may check for null, so the tracer must too.
  template <class T>
  T at(std::size_t i) const {
    return words[i] == 0 ? T{} : *as<const T*>(i);
  }
  /// Another function of the same library, or null.
  template <class Function>
  Function* sibling(Symbol& other) const {
    return reinterpret_cast<Function*>(other.seen_from(library));
  }
  /// Calls it. False if that fails or it is not there.
  template <class Function, class... Values>
  bool ask(Symbol& other, Values... values) const {
    auto* function = sibling<Function>(other);
    return function != nullptr && static_cast<int>(function(values...)) == 0;
  }
};

/// The data of one call of MPI or NCCL.
struct Moved {
  std::uint64_t bytes = 0;
  std::int64_t ranks = 0;  ///< That took part. 0 if that is not known.

  /// Sizes vary from call to call, so those up to each power of two share a row.
  void describe(Shape& shape) const {
    constexpr std::uint64_t largest = std::uint64_t{1} << 62U;
    if (bytes == 0 || bytes > largest) return;
    shape.length("bytes_up_to", static_cast<std::int64_t>(std::bit_ceil(bytes)));
    if (ranks > 0) shape.number("ranks", ranks);
  }
};

/// How the calls of some functions are recorded.
struct Treatment {
  Family family;
  Group group;
  Use use = Use::work;
  void (*describe)(const Arguments&, Shape&) = nullptr;
  void (*after)(const Arguments&, Word result) = nullptr;
  bool timed = true;
  /// Changes what is known only from the arguments.
  void (*relabel)(const Arguments&, Label&) = nullptr;
  /// What the call moved, asked when it has returned. Without `describe`, it gives the shape.
  Moved (*moved)(const Arguments&, Word result) = nullptr;
  /// With this, the call is not recorded, and need not return.
  void (*before)() = nullptr;
};

/// How many words a function takes at most, besides seven reals. Most return a word.
enum class Signature : std::uint8_t { words_6, words_16, words_26, words_6_to_reals };

/// The address of the entry that passes on calls with that signature.
void* entry_for(Signature signature);

struct alignas(32) Hook {
  const char* symbol;
  const char* name;
  const Treatment* treatment;
  Signature signature;
};

/// The shape that `describe` gives, as a plan.
Plan* plan_from(const Arguments& arguments, void (*describe)(const Arguments&, Shape&));

}  // namespace gpugap::preload

/// Records the calls of `symbol` as `name`. The linker gathers all hooks into one table.
#define GPUGAP_HOOK_AS(count, symbol, name, treatment)                      \
  [[gnu::section("gpugap_hooks"), gnu::used]] constinit Hook hook_##symbol{ \
      #symbol, name, &(treatment), Signature::words_##count};
#define GPUGAP_HOOK(count, symbol, treatment) GPUGAP_HOOK_AS(count, symbol, #symbol, treatment)
