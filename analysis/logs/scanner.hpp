#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpugap {

/// Reads a line from left to right. Spacing never matters, since pasting changes it. A call that
/// fails takes nothing.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  /// Takes `phrase` if it comes next.
  bool take(std::string_view phrase);
  /// Moves to just past the next `phrase`.
  bool seek(std::string_view phrase);
  /// Takes a field that Fortran filled with asterisks because the value did not fit.
  bool take_overflow();

  std::optional<double> number();
  std::optional<std::int64_t> integer();
  std::string_view word();

  std::string_view rest();
  bool at_end() { return rest().empty(); }

 private:
  std::string_view rest_;
};

/// With single spaces between the words.
std::string collapse_spaces(std::string_view text);

}  // namespace gpugap
