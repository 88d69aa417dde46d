#include "cases/spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

[[noreturn]] void refuse(const Key& key, const Value& given) {
  const char* quote = std::holds_alternative<std::string>(given) ? "\"" : "";
  throw FormatError(fmt::format("{} must be {}, not {}{}{}", key.name, describe_values(key), quote,
                                to_string(given), quote));
}

std::string valid_word(const Key& key, const std::string& word) {
  const auto found = std::ranges::find(key.words, lower_case(trim(word)), lower_case);
  if (found != key.words.end()) return *found;
  throw FormatError(
      fmt::format("'{}' is not a valid value of {}; {}", word, key.name, suggest(word, key.words)));
}

bool in_range(const Key& key, double value) { return value >= key.min && value <= key.max; }

std::optional<double> as_number(const Value& given) {
  if (const auto* integer = std::get_if<std::int64_t>(&given)) return static_cast<double>(*integer);
  if (const auto* number = std::get_if<double>(&given)) return *number;
  if (const auto* text = std::get_if<std::string>(&given)) return parse_number(*text);
  return std::nullopt;
}

/// "32 MB" is 32e6, and "32 MiB" is 2^25.
std::optional<double> as_bytes(const Key& key, const std::string& text) {
  const std::size_t split_at = text.find_last_of("0123456789") + 1;
  const auto number = parse_number(trim(std::string_view(text).substr(0, split_at)));
  const std::string unit = lower_case(trim(std::string_view(text).substr(split_at)));
  if (!number || unit.empty() || unit == "b") return number;
  const std::size_t power = std::string_view("kmgt").find(unit[0]);
  if (power == std::string_view::npos || (unit.substr(1) != "b" && unit.substr(1) != "ib")) {
    throw FormatError(fmt::format(
        "{} = \"{}\" has no clear unit; write kB, MB or GB (powers of 1000), or KiB, MiB or GiB "
        "(powers of 1024)",
        key.name, text));
  }
  return std::round(*number * std::pow(unit.size() == 2 ? 1000 : 1024, power + 1));
}

Value valid_number(const Key& key, const Value& given) {
  const auto* text = std::get_if<std::string>(&given);
  const auto number = key.takes_units && text != nullptr ? as_bytes(key, *text) : as_number(given);
  if (!number && !key.words.empty() && text != nullptr) return valid_word(key, *text);
  if (!number || !in_range(key, *number)) refuse(key, given);
  if (key.type == KeyType::number) return *number;
  if (*number != std::floor(*number)) refuse(key, given);
  return static_cast<std::int64_t>(*number);
}

Value valid_lengths(const Key& key, const Value& given) {
  Integers lengths;
  if (const auto* single = std::get_if<std::int64_t>(&given)) lengths = {*single};
  if (const auto* list = std::get_if<Integers>(&given)) lengths = *list;
  const auto fits = [&](std::int64_t length) { return in_range(key, static_cast<double>(length)); };
  if (lengths.size() < key.min_lengths || lengths.size() > key.max_lengths ||
      !std::ranges::all_of(lengths, fits)) {
    refuse(key, given);
  }
  return lengths;
}

Value valid_names(const Key& key, const Value& given) {
  Names names;
  if (const auto* single = std::get_if<std::string>(&given)) {
    names = {*single};
  } else if (const auto* list = std::get_if<Names>(&given)) {
    names = *list;
  } else if (given != Value(Integers{})) {
    refuse(key, given);
  }
  for (auto& name : names) name = valid_word(key, name);
  return names;
}

std::string_view unwrap(std::string_view text, char open, char close) {
  text = trim(text);
  if (text.size() < 2 || text.front() != open || text.back() != close) return text;
  return trim(text.substr(1, text.size() - 2));
}

std::string_view unquote(std::string_view text) {
  return unwrap(unwrap(text, '"', '"'), '\'', '\'');
}

}  // namespace

const Key* WorkloadSpec::key(std::string_view wanted) const {
  const auto found = std::ranges::find(keys, wanted, &Key::name);
  return found == keys.end() ? nullptr : &*found;
}

Names WorkloadSpec::key_names() const {
  Names names(keys.size());
  std::ranges::transform(keys, names.begin(), &Key::name);
  return names;
}

Names WorkloadSpec::work_keys() const {
  Names names = key_names();
  std::erase_if(names, [&](const auto& each) { return key(each)->defines != Defines::work; });
  return names;
}

std::vector<Key> with_common_keys(std::vector<Key> own) {
  const std::vector<Key> common{
      {.name = "device",
       .type = KeyType::choice,
       .fallback = "cpu",
       .words = {"cpu", "gpu"},
       .help = "where the work runs"},
      {.name = "ranks",
       .defines = Defines::launch,
       .fallback = "auto",
       .words = {"auto", "all", "half", "per_gpu"},
       .help = "how many of the launched ranks take part; auto is all on CPUs and per_gpu on GPUs"},
      {.name = "ranks_per_gpu",
       .defines = Defines::launch,
       .fallback = std::int64_t{1},
       .max = 4096,
       .help = "the ranks on each GPU, with ranks = per_gpu; a launch with too few ranks skips the "
               "variant"},
      {.name = "threads",
       .defines = Defines::launch,
       .fallback = "auto",
       .words = {"auto"},
       .max = 4096,
       .help = "OpenMP threads per rank; auto is OMP_NUM_THREADS, or else the rank's cores",
       .follows = Follows::ranks},
      {.name = "seed",
       .defines = Defines::work,
       .fallback = std::int64_t{1},
       .min = 0,
       .help = "the seed of the input",
       .is_size = false},
      {.name = "passes",
       .fallback = "many",
       .words = {"many"},
       .help = "how many passes the real program makes, over which its set-up is amortised"},
      {.name = "remedies",
       .type = KeyType::flag,
       .defines = Defines::launch,
       .fallback = true,
       .help = "whether to try remedies after a GPU variant"},
      {.name = "max_seconds",
       .type = KeyType::number,
       .defines = Defines::launch,
       .fallback = 2.0,
       .min = 0.001,
       .max = 86400,
       .help = "the time after which sampling stops, even if the timings are still noisy"},
  };
  own.insert(own.end(), common.begin(), common.end());
  return own;
}

std::string describe_values(const Key& key) {
  const std::string range = fmt::format("from {} to {}", key.min, key.max);
  switch (key.type) {
    case KeyType::flag: return "true or false";
    case KeyType::number: return "a number " + range;
    case KeyType::choice: return "one of " + join(key.words, ", ");
    case KeyType::names: return "a list from " + join(key.words, ", ");
    case KeyType::integer:
      if (key.takes_units) return "a size " + range + ", such as 4096 or \"32 MiB\"";
      return "an integer " + range + (key.words.empty() ? "" : ", or " + join(key.words, ", "));
    case KeyType::lengths: break;
  }
  if (key.min_lengths == key.max_lengths) {
    return fmt::format("a list of {} lengths {}", key.min_lengths, range);
  }
  return fmt::format("a list of {} to {} lengths {}", key.min_lengths, key.max_lengths, range);
}

Value validate(const Key& key, const Value& given) {
  switch (key.type) {
    case KeyType::integer:
    case KeyType::number: return valid_number(key, given);
    case KeyType::lengths: return valid_lengths(key, given);
    case KeyType::names: return valid_names(key, given);
    case KeyType::choice:
      if (const auto* word = std::get_if<std::string>(&given)) return valid_word(key, *word);
      break;
    case KeyType::flag:
      if (std::holds_alternative<bool>(given)) return given;
      break;
  }
  refuse(key, given);
}

Value parse_value(const Key& key, std::string_view text) {
  text = unquote(text);
  const std::string lower = lower_case(text);
  if (key.type == KeyType::flag && (lower == "true" || lower == "false")) return lower == "true";
  if (key.type == KeyType::names) {
    Names names;
    for (const auto part : split(unwrap(text, '[', ']'), ',')) {
      if (!unquote(part).empty() && part != "none") names.emplace_back(unquote(part));
    }
    return validate(key, names);
  }
  if (key.type == KeyType::lengths) {
    Integers lengths;
    for (const auto part : split(unwrap(lower, '[', ']'), contains(lower, "x") ? 'x' : ',')) {
      const auto length = parse_integer(trim(part));
      if (!length) refuse(key, std::string(text));
      lengths.push_back(*length);
    }
    return validate(key, lengths);
  }
  if (const auto integer = parse_integer(text)) return validate(key, *integer);
  return validate(key, std::string(text));
}

}  // namespace gpugap
