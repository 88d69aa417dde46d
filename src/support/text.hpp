#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpugap {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

void replace_all(std::string& text, std::string_view from, std::string_view to);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// `list` has a blank between its words.
bool is_among(std::string_view word, std::string_view list);

/// The whole of `text` as a number, whatever the locale.
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<double> parse_number(std::string_view text);
/// The digits that `text` begins with, as in a version.
std::optional<std::int64_t> leading_integer(std::string_view text);

using MajorMinor = std::pair<std::int64_t, std::int64_t>;
/// Of a version such as "6.10.2". A missing minor number is 0.
std::optional<MajorMinor> major_minor(std::string_view version);

/// "did you mean 'grid'?" where one name is close, and else the list of all.
std::string suggest(std::string_view wrong, const std::vector<std::string>& valid);

/// "1 rank", "4 ranks".
std::string counted(std::int64_t count, std::string_view noun);

/// "1674.34 s", "81.4 ms", "3.20 us".
std::string format_seconds(double seconds);
/// "1.50 GiB".
std::string format_bytes(double bytes);

/// As one word of a POSIX shell, in quotes only where it needs them.
std::string shell_quote(std::string_view word);
std::string shell_command(const std::vector<std::string>& words);

}  // namespace gpugap
