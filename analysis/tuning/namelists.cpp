#include "tuning/namelists.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap::tune {
namespace {

constexpr const char* blanks = " \t\n";
constexpr std::string_view separators = " \t\n,;/";

/// In lower case, with blanks for comments and for what is inside quotes. Only in a namelist does a
/// quote go on in the next line: before it, an apostrophe may be part of a title.
std::string bare_text(std::string_view text, std::size_t list_begin = std::string::npos) {
  std::string bare = lower_case(text);
  char ends_with = 0;
  for (std::size_t at = 0; at < bare.size(); ++at) {
    const char letter = bare[at];
    if (ends_with == 0) {
      if (letter == '\'' || letter == '"') ends_with = letter;
      if (letter != '!') continue;
      ends_with = '\n';
      bare[at] = ' ';
    } else if (letter == ends_with || (letter == '\n' && at < list_begin)) {
      ends_with = 0;
    } else {
      bare[at] = ' ';
    }
  }
  return bare;
}

}  // namespace

Namelists::Namelists(std::string text, std::string file)
    : text_(std::move(text)), file_(std::move(file)) {}

// Compilers also take the older $NAME, $END and &END.
Namelists::Span Namelists::find(std::string_view list) const {
  std::string bare = bare_text(text_) + "\n";
  std::size_t begin = bare.find_first_of("&$");
  while (begin != std::string::npos &&
         !(bare.compare(begin + 1, list.size(), list) == 0 &&
           contains(separators, bare.substr(begin + 1 + list.size(), 1))))
    begin = bare.find_first_of("&$", begin + 1);
  if (begin == std::string::npos)
    throw InputError(fmt::format("{}: has no namelist &{}", file_, list));
  bare = bare_text(text_, begin);
  const std::size_t end = bare.find_first_of("/&$", begin + 1);
  if (end == std::string::npos || (bare[end] != '/' && bare.compare(end + 1, 3, "end") != 0)) {
    const auto line = std::ranges::count(std::string_view(text_).substr(0, begin), '\n') + 1;
    throw InputError(fmt::format("{}:{}: no / closes the namelist &{}, or a quote in it is open",
                                 file_, line, list));
  }
  return {begin, end};
}

std::vector<Namelists::Span> Namelists::values(std::string_view list, std::string_view key) const {
  const auto [begin, end] = find(list);
  const std::string bare = bare_text(text_, begin).substr(0, end) + "/";
  std::vector<Span> all;
  for (std::size_t at = bare.find(key, begin); at < end; at = bare.find(key, at + 1)) {
    const std::size_t sign = bare.find_first_not_of(blanks, at + key.size());
    if (bare[sign] != '=' || !contains(separators, bare.substr(at - 1, 1))) continue;
    const std::size_t from = bare.find_first_not_of(blanks, sign + 1);
    std::size_t to = from;
    // A doubled quote stands for itself, and looks like two strings that touch.
    while (bare[to] == '\'' || bare[to] == '"') to = bare.find(bare[to], to + 1) + 1;
    if (to == from) to = bare.find_first_of(separators, from);
    // A key may have no value, and then the next key follows.
    const bool is_key = bare.find('=', from) <= bare.find_first_not_of(blanks, to);
    if (to > from && !is_key) all.push_back({from, to});
  }
  return all;
}

// Of two assignments, the later one counts.
std::optional<std::string> Namelists::value(std::string_view list, std::string_view key) const {
  const std::vector<Span> all = values(list, key);
  if (all.empty()) return std::nullopt;
  std::string value = text_.substr(all.back().begin, all.back().end - all.back().begin);
  if (const std::string quote = value.substr(0, 1); contains("'\"", quote)) {
    value = value.substr(1, value.size() - 2);
    replace_all(value, quote + quote, quote);
    std::erase(value, '\n');
  }
  return std::string(trim(value));
}

void Namelists::set(std::string_view list, std::string_view key, std::string_view value) {
  if (const std::vector<Span> all = values(list, key); all.empty()) {
    text_.insert(find(list).end, fmt::format("\n  {} = {}\n", key, value));
  } else {
    text_.replace(all.back().begin, all.back().end - all.back().begin, value);
  }
}

void Namelists::set_text(std::string_view list, std::string_view key, std::string value) {
  replace_all(value, "'", "''");
  set(list, key, "'" + value + "'");
}

}  // namespace gpugap::tune
