#include "support/parameters.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.hpp"

namespace gpugap {

std::string to_string(const Value& value) {
  return std::visit(
      []<class T>(const T& held) {
        if constexpr (std::is_same_v<T, Integers> || std::is_same_v<T, Names>) {
          return fmt::format("[{}]", fmt::join(held, ","));
        } else {
          return fmt::format("{}", held);
        }
      },
      value);
}

std::string to_label(const Value& value) {
  if (const auto* lengths = std::get_if<Integers>(&value)) {
    return fmt::format("{}", fmt::join(*lengths, "x"));
  }
  if (const auto* names = std::get_if<Names>(&value)) {
    return names->empty() ? "none" : join(*names, "+");
  }
  return to_string(value);
}

Parameters Parameters::with(const Parameters& overrides) const {
  Parameters merged = overrides;
  merged.insert(begin(), end());
  return merged;
}

Parameters Parameters::only(const Names& keys) const {
  Parameters chosen;
  for (const auto& key : keys) {
    if (const auto entry = find(key); entry != end()) chosen.insert(*entry);
  }
  return chosen;
}

std::string Parameters::label() const {
  Names parts;
  for (const auto& [key, value] : *this) parts.push_back(key + "=" + to_label(value));
  return join(parts, ",");
}

}  // namespace gpugap
