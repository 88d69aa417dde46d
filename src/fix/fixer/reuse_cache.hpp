#pragma once

#include <map>
#include <optional>
#include <vector>

#include "interpose/binding.hpp"

namespace gpugap::fix {

/// All that must agree for one thing to serve for another.
using Key = std::vector<interpose::Word>;

/// What is kept for reuse, by its key and by its age. Its owner has the lock.
template <class Item>
class ReuseCache {
 public:
  std::size_t size() const { return by_age_.size(); }

  void put(const Key& key, const Item& item) {
    ++clock_;
    by_age_.emplace(clock_, by_key_.emplace(std::pair(key, ~clock_), item).first);
  }

  /// The newest of those with the lowest key in that range.
  std::optional<Item> take(const Key& lowest, const Key& highest) {
    const auto found = by_key_.lower_bound({lowest, 0});
    if (found == by_key_.end() || highest < found->first.first) return std::nullopt;
    return remove(found);
  }

  template <class Test>
  std::optional<Item> take_oldest(const Test& is_wanted) {
    for (const auto& [age, place] : by_age_) {
      if (is_wanted(place->second)) return remove(place);
    }
    return std::nullopt;
  }

 private:
  using Items = std::map<std::pair<Key, std::uint64_t>, Item>;

  Item remove(typename Items::iterator place) {
    by_age_.erase(~place->first.second);
    return std::move(by_key_.extract(place).mapped());
  }

  Items by_key_;
  std::map<std::uint64_t, typename Items::iterator> by_age_;
  std::uint64_t clock_ = 0;
};

}  // namespace gpugap::fix
