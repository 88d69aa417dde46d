#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpugap {

/// Replaces control characters and invalid UTF-8, so that users' text cannot steer a terminal.
std::string printable(std::string_view text);

/// Columns of a terminal: a Chinese character takes two, and a combining accent none.
std::size_t display_width(std::string_view text);
/// Of the start of `text` that fills at most `width` columns. One character always fits.
std::size_t bytes_that_fit(std::string_view text, std::size_t width);
/// Lines of at most `width` columns, broken at spaces where there are any.
std::vector<std::string> wrap(std::string_view text, std::size_t width);
/// At most `width` characters, with an ellipsis where it was cut.
std::string shortened(const std::string& text, std::size_t width);

}  // namespace gpugap
