#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace gpugap {

using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;
using Value = std::variant<bool, std::int64_t, double, std::string, Integers, Names>;

/// As `--set` takes it: "true", "8", "fp64", "[64,64]".
std::string to_string(const Value& value);
/// As people say it: a grid is "64x64".
std::string to_label(const Value& value);

/// The declaration of a key that the analysis reads.
template <class T>
struct Parameter {
  const char* name;
  const char* help;
};

/// Named values, such as a run's keys.
class Parameters : public std::map<std::string, Value> {
 public:
  using std::map<std::string, Value>::map;

  // These expect the key, with that type: validation has seen to it.
  bool flag(const std::string& key) const { return std::get<bool>(at(key)); }
  std::int64_t integer(const std::string& key) const { return std::get<std::int64_t>(at(key)); }
  double number(const std::string& key) const { return std::get<double>(at(key)); }
  const std::string& text(const std::string& key) const { return std::get<std::string>(at(key)); }
  const Integers& integers(const std::string& key) const { return std::get<Integers>(at(key)); }
  const Names& names(const std::string& key) const { return std::get<Names>(at(key)); }

  /// For values from a file, which may lack the key or give it another type.
  template <class T>
  std::optional<T> find_as(const std::string& key) const {
    const auto entry = find(key);
    if (entry == end() || !std::holds_alternative<T>(entry->second)) return std::nullopt;
    return std::get<T>(entry->second);
  }

  template <class T>
  std::optional<T> get(const Parameter<T>& key) const {
    return find_as<T>(key.name);
  }

  bool is(const std::string& key, const Value& value) const {
    const auto entry = find(key);
    return entry != end() && entry->second == value;
  }

  /// These values, with `overrides` on top.
  Parameters with(const Parameters& overrides) const;
  Parameters only(const Names& keys) const;
  /// "batch=8,grid=64x64".
  std::string label() const;
};

}  // namespace gpugap
