#include "sources/logs/lines.hpp"

#include "sources/logs/scanner.hpp"
#include "support/encoding.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\0' || letter == '\f';
}

/// srun --label writes "12: ", Open MPI "[1,12]<stdout>:" and MPICH "[12] ".
void strip_label(Line& line) {
  const std::string_view text = line.text;
  std::size_t digits = 0;
  std::size_t end = 0;
  if (text[0] == '[') {
    end = text.find(']');
    if (end == std::string_view::npos) return;
    digits = text.find_last_not_of("0123456789", end - 1) + 1;
    const bool tagged = text.substr(end).starts_with("]<std");
    if (!tagged && digits != 1) return;
    line.text.remove_prefix(
        tagged ? std::min(end + std::string_view("]<stdout>:").size(), text.size()) : end + 1);
  } else {
    while (end < text.size() && text[end] >= '0' && text[end] <= '9') ++end;
    if (end == 0 || end == text.size() || text[end] != ':') return;
    if (end + 1 < text.size() && !is_blank(text[end + 1])) return;
    line.text.remove_prefix(end + 1);
  }
  line.task = Scanner(text.substr(digits, end - digits)).integer().value_or(0);
}

/// As grep --color and a saved terminal leave them. One that the piece cuts off waits for the next.
void strip_colours(std::string& text) {
  if (text.find('\x1b') == std::string::npos) return;
  std::string plain;
  std::size_t from = 0;
  for (auto at = text.find("\x1b["); at != std::string::npos; at = text.find("\x1b[", at + 1)) {
    const auto end = text.find_first_not_of("0123456789;", at + 2);
    if (end == std::string::npos || (text[end] != 'm' && text[end] != 'K')) continue;
    plain.append(text, from, at - from);
    from = end + 1;
  }
  text = plain.append(text, from);
}

void clean(Line& line) {
  std::string_view& text = line.text;
  while (!text.empty() && (is_blank(text.front()) || text.front() == '>')) text.remove_prefix(1);
  if (!text.empty()) strip_label(line);
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
}

}  // namespace

void for_each_line(InputStream& input, const std::function<void(const Line&)>& visit) {
  TextDecoder decoder(input.peek());
  std::string text;
  std::int64_t number = 0;
  bool overlong = false;
  for (bool more = true; more;) {
    const std::string_view piece = input.next();
    more = !piece.empty();
    decoder.decode(piece, !more, text);
    if (!more) text += '\n';
    replace_all(text, replacement_character, " ");
    strip_colours(text);
    std::string_view rest = text;
    for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      Line line{.text = rest.substr(0, end), .number = ++number};
      clean(line);
      if (!overlong && end <= max_line_bytes && !line.text.empty()) visit(line);
      overlong = false;
      rest.remove_prefix(end + 1);
    }
    overlong = overlong || rest.size() > max_line_bytes;
    text.erase(0, overlong ? text.size() : text.size() - rest.size());
  }
}

}  // namespace gpugap
