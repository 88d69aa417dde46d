#include "results/advice.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gpugap {

std::string Setting::typed() const {
  if (of == Of::input) return name + " = " + to_string(value);
  return name + (of == Of::flag && !name.starts_with("--") ? " " : "=") + to_string(value);
}

namespace setting {

constexpr std::string_view fix_prefix = "fix_";

Setting launch(Layout what, Value value) {
  constexpr std::array names{"ranks", "ranks_per_gpu", "threads", "gpus", "mps", "bound"};
  return {Setting::Of::launch, names.at(static_cast<std::size_t>(what)), std::move(value)};
}

Setting more(Layout what) { return launch(what, "more"); }
Setting fewer(Layout what) { return launch(what, "fewer"); }

Setting flag(std::string name, Value value) {
  return {Setting::Of::flag, std::move(name), std::move(value)};
}

Setting variable(std::string name, Value value) {
  return {Setting::Of::variable, std::move(name), std::move(value)};
}

Setting input_key(std::string name, Value value) {
  return {Setting::Of::input, std::move(name), std::move(value)};
}

Setting case_key(std::string name, Value value) {
  return {Setting::Of::case_file, std::move(name), std::move(value)};
}

Setting fix(const std::string& name) {
  return {Setting::Of::fix, std::string(fix_prefix) + name, true};
}

std::string in_words(const std::string& name, const Value& value) {
  if (name.starts_with(fix_prefix) && value == Value(true))
    return "the " + name.substr(fix_prefix.size()) + " fix";
  const auto is = [&](Layout what) { return name == launch(what, true).name; };
  if (const auto* count = std::get_if<std::int64_t>(&value)) {
    if (is(Layout::ranks)) return counted(*count, "rank");
    if (is(Layout::threads)) return counted(*count, "thread");
    if (is(Layout::gpus)) return counted(*count, "GPU");
    if (is(Layout::ranks_per_gpu)) return counted(*count, "rank") + " per GPU";
  }
  if (is(Layout::bound)) return value == Value(true) ? "bound threads" : "unbound threads";
  if (is(Layout::mps)) return value == Value(true) ? "MPS" : "no MPS";
  return name + " " + to_string(value);
}

std::string in_words(const Parameters& settings) {
  Names layout;
  Names others;
  for (const auto& [name, value] : settings) {
    const bool is_count = name == more(Layout::ranks).name || name == more(Layout::threads).name;
    (is_count ? layout : others).push_back(in_words(name, value));
  }
  layout.insert(layout.end(), others.begin(), others.end());
  return join(layout, ", ");
}

}  // namespace setting

Advice& Advice::add(std::string_view sentence, const Settings& settings) {
  constexpr std::string_view slot = "{}";
  std::string text;
  for (const Setting& each : settings) {
    if (const auto at = sentence.find(slot); at != std::string_view::npos) {
      text.append(sentence.substr(0, at)).append(each.typed());
      sentence.remove_prefix(at + slot.size());
    }
  }
  text += sentence;
  if (!text.empty() || parts_.empty()) return add_part({text, settings});
  // Settings without words belong to the sentence before.
  parts_.back().settings.insert(parts_.back().settings.end(), settings.begin(), settings.end());
  return *this;
}

Advice& Advice::append(const Advice& more) {
  parts_.insert(parts_.end(), more.parts_.begin(), more.parts_.end());
  return *this;
}

Advice& Advice::add_part(const Part& part) {
  parts_.push_back(part);
  return *this;
}

std::string Advice::text() const {
  std::string text;
  for (const Part& part : parts_)
    text += (text.empty() || part.text.empty() ? "" : " ") + part.text;
  return text;
}

Settings Advice::settings() const {
  Settings all;
  for (const Part& part : parts_) {
    for (const Setting& each : part.settings) {
      if (std::ranges::count(all, each.name, &Setting::name) == 0) all.push_back(each);
    }
  }
  return all;
}

}  // namespace gpugap
