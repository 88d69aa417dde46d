#include "sources/pytorch/chrome_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/display.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap::pytorch {
namespace {

/// The decoded text, a character at a time. The parser keeps a whole token, so that has a limit.
class CharacterStream {
 public:
  explicit CharacterStream(InputStream& input) : input_(input), decoder_(input.peek()) { refill(); }

  struct Iterator {
    // NOLINTBEGIN(readability-identifier-naming): the standard's names.
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;
    // NOLINTEND(readability-identifier-naming)

    char operator*() const { return characters->text_[characters->at_]; }
    Iterator& operator++() {
      if (++characters->at_ == characters->text_.size()) characters->refill();
      return *this;
    }
    /// The other is always the end.
    bool operator==(const Iterator& /*end*/) const { return characters->has_ended(); }

    CharacterStream* characters;
  };

  bool has_ended() const { return text_.empty(); }
  std::int64_t line() const {
    return 1 + lines_ +
           std::count(text_.begin(), text_.begin() + static_cast<std::ptrdiff_t>(at_), '\n');
  }
  void note_token() { token_bytes_ = 0; }

 private:
  void refill() {
    constexpr std::size_t longest_token = 16U << 20U;
    lines_ = line() - 1;
    token_bytes_ += text_.size();
    text_.clear();
    at_ = 0;
    if (token_bytes_ > longest_token)
      throw FormatError("a value is longer than the limit of 16 MiB");
    while (text_.empty() && !is_last_) {
      const std::string_view piece = input_.next();
      is_last_ = piece.empty();
      decoder_.decode(piece, is_last_, text_);
    }
  }

  InputStream& input_;
  TextDecoder decoder_;
  std::string text_;
  std::size_t at_ = 0;
  std::int64_t lines_ = 0;
  std::size_t token_bytes_ = 0;
  bool is_last_ = false;
};

/// For nlohmann's SAX parser.
class TraceReader {
 public:
  TraceReader(CharacterStream& characters, const std::function<void(TraceEvent&)>& visit)
      : characters_(characters), visit_(visit) {}

  bool null() { return next(); }
  bool boolean(bool /*value*/) { return next(); }
  static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
  bool number_integer(std::int64_t value) { return number(value, static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) {
    return number(static_cast<std::int64_t>(value), static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) {
    constexpr double largest_whole = 9e18;
    return number(std::abs(value) < largest_whole ? static_cast<std::int64_t>(value) : 0, value);
  }
  bool string(std::string& value);
  bool key(std::string& name);
  bool start_object(std::size_t /*size*/);
  bool end_object();
  bool start_array(std::size_t /*size*/);
  bool end_array() { return leave(); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& error);

  Parameters header;
  bool has_events = false;

 private:
  static constexpr std::size_t deepest = 64;
  static constexpr std::size_t longest_list = 16;

  struct Level {
    std::string key;
    std::int64_t index = 0;
  };

  /// 1 among an event's keys, 2 among its arguments, and 0 outside events.
  std::size_t depth_in_event() const { return events_at_ > 0 ? depth_ - events_at_ : 0; }
  std::string_view event_key() const { return levels_[events_at_].key; }
  std::string_view argument() const {
    return depth_in_event() > 1 && event_key() == "args" ? levels_[events_at_ + 1].key
                                                         : std::string_view();
  }
  std::vector<Integers>* lists_of_argument();
  bool number(std::int64_t whole, double value);
  void number_in_argument(std::int64_t whole);
  void keep_in_header(Value value);
  void enter();
  bool leave();
  bool next();

  CharacterStream& characters_;
  const std::function<void(TraceEvent&)>& visit_;
  std::array<Level, deepest> levels_;
  std::size_t depth_ = 0;
  std::size_t events_at_ = 0;  ///< The depth inside the list of events, while in it.
  TraceEvent event_;
};

bool TraceReader::next() {
  characters_.note_token();
  if (depth_ > 0) ++levels_[depth_ - 1].index;
  return true;
}

void TraceReader::enter() {
  if (depth_ == deepest)
    throw FormatError(fmt::format("it nests deeper than the limit of {}", deepest));
  levels_[depth_].key.clear();
  levels_[depth_++].index = 0;
}

bool TraceReader::leave() {
  if (depth_-- == events_at_) events_at_ = 0;
  return next();
}

bool TraceReader::key(std::string& name) {
  constexpr std::size_t longest = 64;
  levels_[depth_ - 1].key.assign(name, 0, longest);
  return true;
}

bool TraceReader::start_object(std::size_t /*size*/) {
  enter();
  if (depth_in_event() == 1) event_.clear();
  return true;
}

bool TraceReader::end_object() {
  if (depth_in_event() == 1) visit_(event_);
  return leave();
}

std::vector<Integers>* TraceReader::lists_of_argument() {
  if (argument() == "Input Dims" || argument() == "Input dims") return &event_.sizes;
  return argument() == "Input Strides" ? &event_.strides : nullptr;
}

bool TraceReader::start_array(std::size_t /*size*/) {
  const bool holds_events = depth_ == 0 || (depth_ == 1 && levels_[0].key == "traceEvents");
  enter();
  if (holds_events) events_at_ = depth_;
  has_events = has_events || holds_events;
  if (auto* lists = depth_in_event() == 4 ? lists_of_argument() : nullptr;
      lists != nullptr && lists->size() < longest_list)
    lists->emplace_back();
  return true;
}

void TraceReader::keep_in_header(Value value) {
  constexpr std::size_t most = 4096;
  if (depth_ == 0 || header.size() >= most) return;
  const std::string& top = levels_[0].key;
  if (depth_ == 1 && !std::holds_alternative<std::string>(value)) header[top] = value;
  if (depth_ == 2 && top == "distributedInfo") header[top + "." + levels_[1].key] = value;
  if (depth_ == 3 && top == "deviceProperties")
    header[fmt::format("{}.{}.{}", top, levels_[1].index, levels_[2].key)] = std::move(value);
}

void TraceReader::number_in_argument(std::int64_t whole) {
  const std::string_view name = argument();
  const auto append = [&](Integers& list) {
    if (list.size() < longest_list) list.push_back(whole);
  };
  if (depth_in_event() == 2) {
    if (name == "correlation") event_.correlation = whole;
    if (name == "device") event_.device = whole;
    if (name == "bytes") event_.bytes = whole;
    if (name == "registers per thread") event_.registers = whole;
    if (name == "shared memory") event_.shared_bytes = whole;
  } else if (depth_in_event() == 3) {
    if (name == "grid") append(event_.grid);
    if (name == "block") append(event_.block);
  } else if (auto* lists = depth_in_event() == 4 ? lists_of_argument() : nullptr;
             lists != nullptr && !lists->empty()) {
    append(lists->back());
  }
}

bool TraceReader::number(std::int64_t whole, double value) {
  if (events_at_ == 0) {
    keep_in_header(whole);
  } else if (depth_in_event() == 1) {
    if (event_key() == "ts") event_.start_us = value;
    if (event_key() == "dur") event_.duration_us = value;
    if (event_key() == "pid") event_.pid = std::to_string(whole);
    if (event_key() == "tid") event_.tid = std::to_string(whole);
  } else {
    number_in_argument(whole);
  }
  return next();
}

bool TraceReader::string(std::string& value) {
  constexpr std::size_t longest_word = 200;
  if (events_at_ == 0) {
    keep_in_header(value.substr(0, longest_word));
  } else if (depth_in_event() == 1) {
    if (event_key() == "ph") event_.phase = value;
    if (event_key() == "cat") event_.category = value;
    if (event_key() == "name") event_.name = value;
    if (event_key() == "pid") event_.pid = value;
    if (event_key() == "tid") event_.tid = value;
    if (event_key() == "ts") event_.start_us = parse_number(value);
    if (event_key() == "dur") event_.duration_us = parse_number(value);
  } else if (depth_in_event() == 3 &&
             (argument() == "Input type" || argument() == "Concrete Inputs")) {
    Names& list = argument() == "Input type" ? event_.types : event_.values;
    if (list.size() < longest_list) list.push_back(value.substr(0, longest_word));
  } else if (const auto whole = parse_integer(value)) {
    number_in_argument(*whole);
  }
  return next();
}

bool TraceReader::parse_error(std::size_t /*at*/, const std::string& /*token*/,
                              const std::exception& error) {
  if (characters_.has_ended())
    throw FormatError("it is cut short: the JSON does not end. Copy it or record it again");
  const std::string_view message = error.what();
  const std::string_view cause = message.substr(message.find(": ") + 2);
  throw FormatError(
      "it is not valid JSON: " +
      printable(cause.substr(0, std::min(cause.find("; last read"), std::size_t{200}))));
}

}  // namespace

void TraceEvent::clear() {
  for (std::string* text : {&phase, &category, &name, &pid, &tid}) text->clear();
  start_us = duration_us = std::nullopt;
  correlation = device = bytes = registers = shared_bytes = 0;
  grid.clear();
  block.clear();
  sizes.clear();
  strides.clear();
  types.clear();
  values.clear();
}

bool is_chrome_trace(std::string_view start) {
  // Every log passes here, so only a few characters of it are decoded.
  const std::string first(trim(to_plain_text(start.substr(0, 256))));
  const std::string_view second = trim(std::string_view(first).substr(first.empty() ? 0 : 1));
  if (!(first.starts_with('{') && second.starts_with('"')) &&
      !(first.starts_with('[') && second.starts_with('{')))
    return false;
  const std::string text = to_plain_text(start);
  return contains(text, "\"traceEvents\"") || contains(text, "\"ph\"") ||
         contains(text, "\"schemaVersion\"");
}

Parameters read_chrome_trace(InputStream& input, const std::function<void(TraceEvent&)>& visit) {
  CharacterStream characters(input);
  TraceReader reader(characters, visit);
  try {
    nlohmann::json::sax_parse(CharacterStream::Iterator{&characters},
                              CharacterStream::Iterator{&characters}, &reader);
  } catch (const FormatError& error) {
    throw InputError(fmt::format("{}:{}: {}", input.label(), characters.line(), error.what()));
  }
  if (!reader.has_events)
    throw InputError(input.label() + ": is JSON, but not a profile: it has no traceEvents");
  return std::move(reader.header);
}

}  // namespace gpugap::pytorch
