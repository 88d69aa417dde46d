#include "cases/toml_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

/// toml++ explains its own grammar; common mistakes get a hint at the fix.
std::string hint_for(std::string_view line) {
  if (contains(line, "\u201c") || contains(line, "\u201d") || contains(line, "\u2018")) {
    return " (it has curly quotes; use plain ones)";
  }
  if (line.starts_with("```")) return " (remove the Markdown fence around it)";
  const auto equals = line.find('=');
  const auto value = equals == std::string_view::npos ? "" : trim(line.substr(equals + 1));
  if (!value.empty() && std::isalpha(static_cast<unsigned char>(value.front())) != 0) {
    return " (words need quotes, as in precision = \"fp64\"; true and false are lower case)";
  }
  if (const auto comma = value.find(',');
      comma != std::string_view::npos && parse_integer(value.substr(0, comma)))
    return " (a number takes a decimal point and no comma, and a list takes brackets)";
  return "";
}

/// Inside a string they stay, so that a name or a path does not silently become another.
std::string blank_invalid_bytes(const std::string& text) {
  std::string blanked;
  char quote = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (rest[0] == quote || rest[0] == '\n') {
      quote = 0;
    } else if (quote == 0 && (rest[0] == '"' || rest[0] == '\'')) {
      quote = rest[0];
    }
    const bool blank = quote == 0 && rest.starts_with(replacement_character);
    blanked += blank ? ' ' : rest[0];
    rest.remove_prefix(blank ? replacement_character.size() : 1);
  }
  return blanked;
}

}  // namespace

toml::table parse_toml(std::string_view content, const std::string& file_name) {
  const std::string text = blank_invalid_bytes(to_plain_text(content));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const std::size_t line = std::max<std::size_t>(error.source().begin.line, 1);
    const auto lines = split(text, '\n');
    throw InputError(fmt::format("{}:{}: not valid TOML: {}{}", file_name, line,
                                 error.description(),
                                 line <= lines.size() ? hint_for(lines[line - 1]) : ""));
  }
}

}  // namespace gpugap
