#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace gpugap {

/// What an invalid byte becomes. Latin-1's no-break space is one, so readers take it for a blank.
inline constexpr std::string_view replacement_character = "\ufffd";

/// Turns bytes into UTF-8, piece by piece. They are UTF-8 unless a byte-order mark says otherwise.
/// It also undoes what editors and mail do: lines end with LF alone, and spaces are plain.
class TextDecoder {
 public:
  /// `start` is the first piece.
  explicit TextDecoder(std::string_view start);
  ~TextDecoder();

  /// Appends to `plain`. A character that the piece cuts in two waits for the next, unless this
  /// `is_last`.
  void decode(std::string_view piece, bool is_last, std::string& plain);

 private:
  struct Converter;
  std::unique_ptr<Converter> converter_;
  std::string line_end_;  ///< Carriage returns that a line feed may follow.
};

std::string to_plain_text(std::string_view content);

/// For text whose encoding is known.
std::string to_utf8(std::string_view bytes, const char* encoding);

}  // namespace gpugap
