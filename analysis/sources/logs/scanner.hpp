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
  explicit Scanner(std::string_view text) : rest_(text) { skip(0); }

  /// Takes `phrase` if it comes next.
  [[gnu::always_inline]] bool take(std::string_view phrase) {
    // Every reader tries every line for tens of phrases, and two characters settle nearly all.
    if (rest_.empty() || rest_[0] != phrase[0]) return false;
    if (rest_.size() > 1 && phrase.size() > 1 && rest_[1] != phrase[1] && rest_[1] > ' ' &&
        phrase[1] != ' ')
      return false;
    const std::size_t length = length_of(phrase, rest_);
    if (length > 0) skip(length);
    return length > 0;
  }
  /// Moves to just past the next `phrase`.
  bool seek(std::string_view phrase);
  /// Takes a field that Fortran filled with asterisks because the value did not fit.
  bool take_overflow();

  std::optional<double> number();
  std::optional<std::int64_t> integer();
  std::string_view word();

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

 private:
  /// Of the phrase at the start of the text, or 0.
  static std::size_t length_of(std::string_view phrase, std::string_view text);
  /// And the spaces after them, so that the rest never begins with one.
  void skip(std::size_t letters) {
    while (letters < rest_.size() && (rest_[letters] == ' ' || rest_[letters] == '\t')) ++letters;
    rest_.remove_prefix(letters);
  }
  std::string_view rest_;
};

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
/// Most of a long log is rows of numbers, which a reader should skip early.
inline bool is_numeric(std::string_view line) {
  return is_digit(line[0]) || (line.size() > 1 && line[0] == '-' && is_digit(line[1]));
}
inline bool is_capital(char letter) { return letter >= 'A' && letter <= 'Z'; }

/// With single spaces between the words.
std::string collapse_spaces(std::string_view text);

}  // namespace gpugap
