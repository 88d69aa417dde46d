#pragma once

#include <string>
#include <string_view>

namespace gpugap {

/// Turns text as people save it into plain UTF-8, piece by piece: it drops byte-order marks,
/// decodes UTF-16, ends lines with LF alone, and makes no-break spaces plain.
class TextDecoder {
 public:
  /// Appends to `plain`. A character that the piece cuts in two waits for the next piece.
  void decode(std::string_view piece, std::string& plain);
  /// Appends what still waits.
  void finish(std::string& plain);

 private:
  enum class Encoding { undecided, bytes, utf16_little, utf16_big };

  void convert_utf16();
  void clean(bool last, std::string& plain);

  Encoding encoding_ = Encoding::undecided;
  std::string raw_;
  std::string pending_;
};

std::string to_plain_text(std::string_view content);

}  // namespace gpugap
