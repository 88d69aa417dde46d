#include "cases/case_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

#include "cases/toml_text.hpp"
#include "support/display.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

[[noreturn]] void refuse(std::string_view origin, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", origin, cause));
}

const Key& key_named(const WorkloadSpec& spec, std::string_view name, std::string_view origin,
                     const Names& also_valid = {}) {
  if (const Key* key = spec.key(name)) return *key;
  Names valid = spec.key_names();
  valid.insert(valid.end(), also_valid.begin(), also_valid.end());
  refuse(origin, fmt::format("{} has no key '{}'; {}", spec.name, name, suggest(name, valid)));
}

template <class T>
std::optional<std::vector<T>> list_of(const toml::array& array) {
  std::vector<T> list;
  for (const toml::node& element : array) {
    if (!element.is<T>()) return std::nullopt;
    list.push_back(element.ref<T>());
  }
  return list;
}

Value valid_value(const Key& key, const toml::node& node) {
  if (const auto* text = node.as_string()) return parse_value(key, text->get());
  if (const auto* flag = node.as_boolean()) return validate(key, flag->get());
  if (const auto* integer = node.as_integer()) return validate(key, integer->get());
  if (const auto* number = node.as_floating_point()) return validate(key, number->get());
  if (const auto* array = node.as_array()) {
    if (const auto integers = list_of<std::int64_t>(*array)) return validate(key, *integers);
    if (const auto names = list_of<std::string>(*array)) return validate(key, *names);
  }
  throw FormatError(fmt::format("{} must be {}", key.name, describe_values(key)));
}

class CaseReader {
 public:
  CaseReader(std::string file_name, const std::vector<WorkloadSpec>& workloads)
      : file_{.name = std::move(file_name)}, workloads_(workloads) {}

  CaseFile read(const toml::table& root) {
    choose_workload(root);
    for (const auto& [key, node] : root) {
      if (key == "parameters") {
        for (const auto& [name, value] : table(node, "[parameters]")) {
          add_setting(file_.shared, name.str(), value);
        }
      } else if (key == "sweep") {
        read_sweep(table(node, "[sweep]"));
      } else if (key == "variant") {
        if (!node.is_array()) refuse(origin(node), "write each variant as [[variant]]");
        for (const auto& each : *node.as_array()) read_variant(table(each, "[[variant]]"));
      } else if (key != "workload") {
        refuse_top_level(key.str(), node);
      }
    }
    if (file_.variants.empty()) add_default_variants();
    refuse_swept_settings();
    return std::move(file_);
  }

 private:
  std::string origin(const toml::node& node) const {
    return fmt::format("{}:{}", file_.name, node.source().begin.line);
  }

  const toml::table& table(const toml::node& node, std::string_view header) const {
    if (!node.is_table()) refuse(origin(node), fmt::format("write this as {}", header));
    return *node.as_table();
  }

  std::string text(const toml::node& node, std::string_view key) const {
    std::string value = node.value_or(std::string());
    if (value.empty() || value != printable(value)) {
      refuse(origin(node), fmt::format("{} must be one line of text, in quotes", key));
    }
    return value;
  }

  [[noreturn]] void refuse_top_level(std::string_view key, const toml::node& node) const {
    if (file_.spec != nullptr && file_.spec->key(key) != nullptr) {
      refuse(origin(node), fmt::format("'{}' belongs under [parameters]", key));
    }
    refuse(origin(node), fmt::format("unknown name '{}'; {}", key,
                                     suggest(key, {"workload", "parameters", "sweep", "variant"})));
  }

  void choose_workload(const toml::table& root) {
    Names names(workloads_.size());
    std::ranges::transform(workloads_, names.begin(), &WorkloadSpec::name);
    const toml::node* node = root.get("workload");
    if (node == nullptr) {
      for (const auto& [key, value] : root) {
        if (value.is_string()) refuse_top_level(key.str(), value);
      }
      refuse(
          file_.name + ":1",
          fmt::format("a case starts with workload = \"NAME\"; choose from {}", join(names, ", ")));
    }
    const std::string name = text(*node, "workload");
    const auto found = std::ranges::find(workloads_, lower_case(name), &WorkloadSpec::name);
    if (found == workloads_.end()) {
      refuse(origin(*node), fmt::format("unknown workload '{}'; {}", name, suggest(name, names)));
    }
    file_.spec = &*found;
  }

  GivenValue setting(const Key& key, const toml::node& node) const {
    try {
      return {valid_value(key, node), origin(node)};
    } catch (const FormatError& error) {
      refuse(origin(node), error.what());
    }
  }

  void add_setting(GivenValues& settings, std::string_view name, const toml::node& node,
                   const Names& also_valid = {}) const {
    const Key& key = key_named(*file_.spec, name, origin(node), also_valid);
    settings[key.name] = setting(key, node);
  }

  void read_sweep(const toml::table& sweep) {
    for (const auto& [name, node] : sweep) {
      const Key& key = key_named(*file_.spec, name.str(), origin(node));
      if (!node.is_array() || node.as_array()->empty()) {
        refuse(origin(node), fmt::format("under [sweep], {} must be a list of values", key.name));
      }
      SweepAxis axis{.key = key.name};
      for (const auto& value : *node.as_array()) axis.values.push_back(setting(key, value));
      file_.sweep.push_back(std::move(axis));
    }
  }

  void read_variant(const toml::table& entries) {
    Variant variant{.origin = origin(entries)};
    for (const auto& [key, node] : entries) {
      if (key == "name") {
        variant.name = text(node, "name");
      } else if (key == "note") {
        variant.note = text(node, "note");
      } else {
        add_setting(variant.settings, key.str(), node, {"name", "note"});
      }
    }
    if (variant.name.empty()) refuse(variant.origin, "this variant needs a name");
    const auto earlier = std::ranges::find(file_.variants, variant.name, &Variant::name);
    if (earlier != file_.variants.end()) {
      refuse(variant.origin,
             fmt::format("the name '{}' is already used at {}", variant.name, earlier->origin));
    }
    file_.variants.push_back(std::move(variant));
  }

  void add_default_variants() {
    if (std::ranges::find(file_.sweep, "device", &SweepAxis::key) != file_.sweep.end()) {
      file_.variants.push_back({.name = file_.spec->name, .origin = file_.name});
      return;
    }
    const auto chosen = file_.shared.find("device");
    for (const std::string device : {"cpu", "gpu"}) {
      if (chosen != file_.shared.end() && chosen->second.value != Value(device)) continue;
      file_.variants.push_back(
          {.name = device, .origin = file_.name, .settings = {{"device", {device, file_.name}}}});
    }
  }

  void refuse_swept_settings() const {
    for (const SweepAxis& axis : file_.sweep) {
      const auto sets_it = [&](const Variant& variant) {
        return variant.settings.contains(axis.key);
      };
      if (std::ranges::all_of(file_.variants, sets_it)) {
        refuse(axis.values.front().origin,
               fmt::format("{} is swept, but every variant sets its own", axis.key));
      }
    }
  }

  CaseFile file_;
  const std::vector<WorkloadSpec>& workloads_;
};

}  // namespace

CaseFile parse_case(std::string_view content, const std::string& file_name,
                    const std::vector<WorkloadSpec>& workloads) {
  return CaseReader(file_name, workloads).read(parse_toml(content, file_name));
}

void apply_overrides(CaseFile& file, const Names& assignments) {
  for (const std::string& assignment : assignments) {
    const std::string origin = "--set " + assignment;
    const auto equals = assignment.find('=');
    if (equals == std::string::npos) refuse(origin, "write it as KEY=VALUE");
    const Key& key = key_named(*file.spec, trim(assignment.substr(0, equals)), origin);
    try {
      file.shared[key.name] = {parse_value(key, assignment.substr(equals + 1)), origin};
    } catch (const FormatError& error) {
      refuse(origin, error.what());
    }
    std::erase_if(file.sweep, [&](const SweepAxis& axis) { return axis.key == key.name; });
    for (Variant& variant : file.variants) variant.settings.erase(key.name);
  }
}

void keep_variants(CaseFile& file, const Names& names) {
  if (names.empty()) return;
  Names known(file.variants.size());
  std::ranges::transform(file.variants, known.begin(), &Variant::name);
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) == known.end()) {
      refuse("--only " + name,
             fmt::format("{} has no such variant; {}", file.name, suggest(name, known)));
    }
  }
  std::erase_if(file.variants, [&](const Variant& variant) {
    return std::ranges::find(names, variant.name) == names.end();
  });
}

}  // namespace gpugap
