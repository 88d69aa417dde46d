#pragma once

#include <span>

#include "fixes/tally.hpp"
#include "interpose/binding.hpp"
#include "interpose/symbol.hpp"

// Stands in for a function without knowing its prototype: integers and pointers travel as words,
// and passing on more of them than it takes does no harm.
namespace gpugap::fix {

using interpose::Symbol;
using interpose::Word;

/// One call of the program's.
struct Call {
  std::array<Word, 24> words;
  std::array<double, 7> reals;
  const interpose::Binding* binding;

  std::string_view symbol() const { return binding->name.data(); }
  int integer(std::size_t i) const { return static_cast<int>(words[i]); }
  template <class T>
  T as(std::size_t i) const {
    return reinterpret_cast<T>(words[i]);  // NOLINT(performance-no-int-to-ptr)
  }
  /// Makes the real call, with the words as they are now.
  Word pass_through() const;
  /// The same, for a function that returns a status.
  int status() const { return static_cast<int>(pass_through()); }
  /// Another function of the same library, or null.
  template <class Function>
  Function* sibling(Symbol& other) const {
    return reinterpret_cast<Function*>(other.seen_from(binding->library()));
  }
};

/// A call that a library makes of itself is part of the outer call, and is passed through.
enum class Library : std::uint8_t { none, fftw, cufft, tensors };

/// While it lives, this thread is inside that library.
class Inside {
 public:
  explicit Inside(Library library);
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside();

  static bool is_in(Library library);

 private:
  unsigned outer_;
};

struct Hook {
  const char* name;
  Word (*take)(Call&);
  Library library = Library::none;
  const char* arguments = "";  ///< For `take`, where it serves several functions.
  bool suits_any_version = false;
};
using HookOrNull = const Hook*;

inline const Hook& hook_of(const Call& call) {
  return *static_cast<const Hook*>(call.binding->treatment);
}

/// Of a function as a library exports it. Null unless a fix that is on needs it.
const Hook* hook_for(std::string_view symbol);
const Hook* find_hook(std::span<const Hook> hooks, std::string_view name);
/// What to hand out for a function that was looked up by name.
void* hooked(const char* symbol, void* function);

bool is_on(Fix fix);
void count(Fix fix, Outcome outcome);
/// Counts why, and makes the real call.
Word pass_through(const Call& call, Fix fix, Outcome why);

/// For all that the fixes keep, since the program may call in while it exits.
template <class T>
T& never_destroyed() {
  static T& made = *new T;
  return made;
}

}  // namespace gpugap::fix
