#include "sources/logs/prefixes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sources/logs/scanner.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

bool is_blank(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\0' || letter == '\f';
}
bool is_lower_case(char letter) { return letter >= 'a' && letter <= 'z'; }

void strip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

void strip_quoting(std::string_view& text) {
  while (text.starts_with("    ")) text.remove_prefix(4);  // Fortran indents deeply.
  while (!text.empty() && (is_blank(text.front()) || text.front() == '>')) text.remove_prefix(1);
}

std::size_t digits_at_start(std::string_view text) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  return count;
}

/// A mail has some prose around what it quotes.
bool is_most(std::size_t part, std::size_t whole) { return 5 * part >= 3 * whole && part > 0; }

/// In a shape, 9 is a digit, A and a are letters, and _ is a day's first digit, blank or absent.
bool take_shape(std::string_view& text, std::string_view shape) {
  std::size_t at = 0;
  for (const char wanted : shape) {
    if (at == text.size()) return false;
    const char letter = text[at];
    if (wanted == '_') {
      at += digits_at_start(text.substr(at)) == 1 ? 0 : 1;
      continue;
    }
    const bool fits = wanted == '9'   ? is_digit(letter)
                      : wanted == 'A' ? is_capital(letter)
                      : wanted == 'a' ? is_lower_case(letter)
                                      : letter == wanted;
    if (!fits) return false;
    ++at;
  }
  text.remove_prefix(at);
  return true;
}

bool strip_stamp(std::string_view& text) {
  static constexpr std::array<std::string_view, 7> shapes{
      "Aaa Aaa _9 99:99:99 9999", "Aaa _9 99:99:99", "99:99:99",           "9999-99-99T99:99:99",
      "9999-99-99 99:99:99",      "1999999999",      "9999/99/99 99:99:99"};
  std::string_view rest = text.substr(text.starts_with('[') ? 1 : 0);
  // This is asked of every line of a sample, and two characters settle nearly all.
  if (rest.size() < 4 || !(is_digit(rest[1]) || (is_capital(rest[0]) && rest[3] == ' ')))
    return false;
  if (std::ranges::none_of(shapes, [&](std::string_view shape) { return take_shape(rest, shape); }))
    return false;
  // Fractions of a second, and the zone.
  rest.remove_prefix(std::min(rest.find_first_not_of("0123456789.,:+-Z"), rest.size()));
  if (rest.starts_with(']')) {
    rest.remove_prefix(1);
  } else if (!rest.empty() && !is_blank(rest[0]) && rest[0] != '<' && rest[0] != '[') {
    return false;
  }
  if (rest.starts_with("<stdout>:") || rest.starts_with("<stderr>:"))
    rest.remove_prefix(rest.find(':') + 1);
  strip_blanks(rest);
  text = rest;
  return true;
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
    end = digits_at_start(text);
    if (end == 0 || end == text.size() || text[end] != ':') return;
    if (end + 1 < text.size() && !is_blank(text[end + 1])) return;
    line.text.remove_prefix(end + 1);
  }
  line.task = Scanner(text.substr(digits, end - digits)).integer().value_or(0);
}

/// The word that a single colon ends, if a host or a file could be called so.
std::string_view name_before_colon(std::string_view text) {
  const auto* end = std::ranges::find_if_not(text, [](char letter) {
    return is_lower_case(letter) || is_capital(letter) || is_digit(letter) || letter == '.' ||
           letter == '-' || letter == '_' || letter == '/' || letter == '+';
  });
  const std::string_view rest = text.substr(end - text.begin());
  return rest.starts_with(':') && !rest.starts_with("::") ? std::string_view(text.begin(), end)
                                                          : std::string_view();
}

std::string_view file_before(std::string_view text) {
  const std::string_view name = name_before_colon(text);
  if (name.empty()) return "";
  const auto point = name.rfind('.');
  const bool has_ending = point < name.size() - 1 && std::ranges::any_of(name, is_lower_case);
  const bool has_directory = contains(name, "/") && std::ranges::any_of(name, is_lower_case);
  // As in OUTCAR:12:, and not in a time of day.
  const std::string_view rest = text.substr(std::min(name.size() + 1, text.size()));
  const bool has_number = !is_digit(name[0]) && digits_at_start(rest) > 0 &&
                          rest.substr(digits_at_start(rest)).starts_with(':');
  return has_ending || has_directory || has_number ? name : "";
}

/// Timers' names are in capitals, or have no blank after their colon.
std::string_view host_before(std::string_view text) {
  const std::string_view name = name_before_colon(text);
  if (name.empty() || (!is_lower_case(name[0]) && !contains(name, "."))) return "";
  return text.size() == name.size() + 1 || is_blank(text[name.size() + 1]) ? name : "";
}

/// 0 if the text does not begin with a number that one of `ends` or nothing follows.
std::size_t number_length(std::string_view text, std::string_view ends) {
  const std::size_t length = digits_at_start(text);
  return length == text.size() || contains(ends, text.substr(length, 1)) ? length : 0;
}

}  // namespace

Prefixes::Prefixes(const Sample& sample) {
  // Each form is looked for behind those that are already found.
  Texts texts = stripped(sample);
  const auto look = [&](void (Prefixes::*find)(const Texts&)) {
    if (any_found_) texts = Prefixes(*this).stripped(sample);
    (this->*find)(texts);
    any_found_ = has_stamps_ || has_hosts_ || !last_file_.empty() || !after_number_.empty() ||
                 !mark_.empty();
  };
  look(&Prefixes::find_stamps);
  look(&Prefixes::find_origins);
  look(&Prefixes::find_numbers);
  if (any_found_) look(&Prefixes::find_stamps);
  look(&Prefixes::find_mark);
}

Prefixes::Texts Prefixes::stripped(const Sample& sample) {
  Texts texts;
  texts.reserve(sample.size());
  for (const std::string_view text : sample) {
    Line line{text};
    strip_quoting(line.text);
    if (line.text.empty()) continue;
    if (any_found_) strip_found(line);
    texts.push_back(line.text);
  }
  return texts;
}

void Prefixes::find_stamps(const Texts& texts) {
  const auto is_stamped = [](std::string_view text) { return strip_stamp(text) && !text.empty(); };
  has_stamps_ = has_stamps_ || std::ranges::count_if(texts, is_stamped) > 1;
}

void Prefixes::find_origins(const Texts& texts) {
  std::set<std::string_view> hosts;
  std::size_t with_host = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    if (name_before_colon(texts[i]).empty()) continue;
    if (const std::string_view host = host_before(texts[i]); !host.empty()) {
      hosts.insert(host);
      ++with_host;
    }
    if (!last_file_.empty()) continue;
    const std::string_view file = file_before(texts[i]);
    const std::string_view below = texts[std::min(i + 1, texts.size() - 1)];
    if (!file_before(below).empty() || below.starts_with(file)) last_file_ = file;
  }
  has_hosts_ = is_most(with_host, texts.size()) && with_host >= 2 * hosts.size();
}

void Prefixes::find_numbers(const Texts& texts) {
  struct Tally {
    std::size_t lines = 0, rising = 0, next = 0;
    bool has_zero = false;
  };
  const auto tally = [&](std::string_view ends) {
    Tally found;
    std::int64_t last = 0;
    for (const std::string_view text : texts) {
      if (text.empty() || !is_digit(text[0])) continue;
      const auto number = parse_integer(text.substr(0, number_length(text, ends)));
      if (!number) continue;
      ++found.lines;
      found.rising += *number > last ? 1 : 0;
      found.next += *number - 1 == last ? 1 : 0;
      found.has_zero = found.has_zero || *number == 0;
      last = *number;
    }
    return found;
  };
  // A launcher's labels look like grep's, but repeat, and have a rank 0.
  const Tally grep = tally(":");
  const auto has_colon = [](std::string_view text) {
    return digits_at_start(text) > 0 && text.substr(digits_at_start(text)).starts_with(':');
  };
  if (grep.lines > 1 && !grep.has_zero && 10 * grep.rising >= 9 * grep.lines &&
      std::ranges::any_of(texts, has_colon))
    after_number_ = ":-";
  // Logs number their own atoms and steps, but not all their lines.
  const Tally tabbed = tally("\t");
  if (tabbed.lines > 1 && is_most(tabbed.next + 1, texts.size())) after_number_ = "\t";
  if (const Tally spaced = tally(" \t");
      spaced.lines > 2 && 20 * (spaced.next + 2) >= 19 * texts.size())
    after_number_ = " \t";
}

void Prefixes::find_mark(const Texts& texts) {
  std::map<std::string_view, std::size_t> uses;
  for (const std::string_view text : texts) {
    if (!text.empty() && std::isalnum(static_cast<unsigned char>(text[0])) != 0) continue;
    const std::string_view word = Scanner(text).word();
    if (word.size() <= 2 && word.find_first_not_of("#|!%+/;") == std::string_view::npos)
      ++uses[word];
  }
  for (const auto& [word, count] : uses) {
    if (is_most(count, texts.size())) mark_ = word;
  }
}

void Prefixes::strip_origin(Line& line) {
  std::string_view& text = line.text;
  if (!last_file_.empty()) {
    line.origin = file_before(text);
    if (!line.origin.empty()) last_file_ = line.origin;
    // grep's lines of context have a dash for the colon.
    if (text.starts_with(last_file_) && text.substr(last_file_.size()).starts_with('-'))
      line.origin = text.substr(0, last_file_.size());
  }
  const bool is_file = !line.origin.empty();
  if (has_hosts_ && !is_file) line.origin = host_before(text);
  if (line.origin.empty()) return;
  text.remove_prefix(line.origin.size() + 1);
  if (const std::size_t length = number_length(text, ":-"); is_file && length > 0)
    text.remove_prefix(std::min(length + 1, text.size()));
  strip_blanks(text);
}

void Prefixes::strip_number(std::string_view& text) const {
  const std::size_t length = number_length(text, after_number_);
  if (length > 0) text.remove_prefix(std::min(length + 1, text.size()));
  strip_blanks(text);
}

void Prefixes::strip_found(Line& line) {
  std::string_view& text = line.text;
  const bool was_stamped = has_stamps_ && strip_stamp(text);
  strip_origin(line);
  if (!after_number_.empty()) strip_number(text);
  if (has_stamps_ && !was_stamped) strip_stamp(text);
  if (!mark_.empty() && Scanner(text).word() == mark_) text.remove_prefix(mark_.size());
  strip_quoting(text);
}

void Prefixes::strip(Line& line) {
  std::string_view& text = line.text;
  strip_quoting(text);
  if (any_found_) strip_found(line);
  if (!text.empty()) strip_label(line);
  strip_blanks(text);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
}

}  // namespace gpugap
