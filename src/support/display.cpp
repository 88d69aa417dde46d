#include "support/display.hpp"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "support/text.hpp"

namespace gpugap {
namespace {

/// Takes the first character off `text`. An invalid one is negative.
UChar32 take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto most = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t length = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, length, most, character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro.
  text.remove_prefix(length);
  return character;
}

bool is_printable(UChar32 character) {
  return character >= 0 && u_charType(character) != U_CONTROL_CHAR;
}

std::size_t columns_of(UChar32 character) {
  if (character < 0x80) return 1;
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const std::int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

bool is_unit(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" ,.;:)"));
  return word == "s" || word == "ms" || word == "us";
}

}  // namespace

std::string printable(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const std::string_view before = text;
    const bool keep = is_printable(take_character(text));
    clean += keep ? before.substr(0, before.size() - text.size()) : "?";
  }
  return clean;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += columns_of(take_character(text));
  return width;
}

std::size_t bytes_that_fit(std::string_view text, std::size_t width) {
  std::size_t bytes = 0;
  std::size_t used = 0;
  for (std::string_view rest = text; !rest.empty(); bytes = text.size() - rest.size()) {
    used += columns_of(take_character(rest));
    if (used > width && bytes > 0) break;
  }
  return bytes;
}

std::string shortened(const std::string& text, std::size_t width) {
  std::string cut = printable(text);
  const std::size_t whole = display_width(cut);
  if (whole <= width) return cut;
  // Run ids and kernel names often differ only at their ends.
  const std::size_t head = bytes_that_fit(cut, width * 3 / 5);
  const std::size_t tail = bytes_that_fit(cut, whole - (width - width * 3 / 5 - 1));
  return cut.replace(head, tail - head, "…");
}

std::vector<std::string> wrap(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  for (auto end = bytes_that_fit(text, width); end < text.size();
       end = bytes_that_fit(text, width)) {
    auto space = text.rfind(' ', end);
    // A unit stays with its number.
    if (space != std::string_view::npos && space > 0 && is_unit(text.substr(space + 1))) {
      space = text.rfind(' ', space - 1);
    }
    const bool at_space = space != std::string_view::npos && !trim(text.substr(0, space)).empty();
    lines.emplace_back(text.substr(0, at_space ? space : end));
    text.remove_prefix(at_space ? space + 1 : end);
  }
  lines.emplace_back(text);
  return lines;
}

}  // namespace gpugap
