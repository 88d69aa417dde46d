#include "results/advice.hpp"

#include <algorithm>
#include <array>

namespace gpugap {

std::string Setting::typed() const {
  if (of == Of::input) return name + " = " + to_string(value);
  return name + (of == Of::flag && !name.starts_with("--") ? " " : "=") + to_string(value);
}

namespace setting {

Setting launch(Layout what, Value value) {
  constexpr std::array names{"ranks", "ranks_per_gpu", "threads", "gpus", "mps"};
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

}  // namespace setting

Advice& Advice::add(std::string_view sentence, const Settings& settings) {
  constexpr std::string_view slot = "{}";
  if (!text_.empty() && !sentence.empty()) text_ += ' ';
  for (const Setting& each : settings) {
    if (const auto at = sentence.find(slot); at != std::string_view::npos) {
      text_.append(sentence.substr(0, at)).append(each.typed());
      sentence.remove_prefix(at + slot.size());
    }
    if (std::ranges::count(settings_, each.name, &Setting::name) == 0) settings_.push_back(each);
  }
  text_ += sentence;
  return *this;
}

Advice& Advice::append(const Advice& more) { return add(more.text_).add("", more.settings_); }

}  // namespace gpugap
