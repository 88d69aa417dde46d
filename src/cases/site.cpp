#include "cases/site.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "cases/toml_text.hpp"
#include "support/display.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_site_bytes = 1 << 16;

class SiteReader {
 public:
  explicit SiteReader(std::string file_name) : file_name_(std::move(file_name)) {}

  Site read(const toml::table& root) const {
    Site site{.file = file_name_};
    for (const auto& [key, node] : root) {
      if (key == "account") {
        site.account = text(node, key.str());
      } else if (key == "charge_unit") {
        site.charge_unit = text(node, key.str());
      } else if (key != "cpu" && key != "gpu") {
        set(site.gpu, key.str(), node, {"account", "charge_unit", "cpu", "gpu"});
      }
    }
    site.cpu = site.gpu;
    read_table(site.cpu, root, "cpu");
    read_table(site.gpu, root, "gpu");
    site.cpu.gpus_per_node.reset();
    return site;
  }

 private:
  [[noreturn]] void refuse(const toml::node& node, const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", file_name_, node.source().begin.line, cause));
  }

  std::string text(const toml::node& node, std::string_view key) const {
    std::string value = node.value_or(std::string());
    if (value.empty() || value != printable(value))
      refuse(node, fmt::format("{} must be one line of text, in quotes", key));
    return value;
  }

  std::int64_t count(const toml::node& node, std::string_view key) const {
    const std::int64_t value = node.value_exact<std::int64_t>().value_or(0);
    if (value < 1 || value > 4096)
      refuse(node, fmt::format("{} must be an integer from 1 to 4096", key));
    return value;
  }

  void append(Names& list, const toml::node& node, std::string_view key) const {
    const auto add = [&](const toml::node& element) {
      list.push_back(text(element, fmt::format("each entry of {}", key)));
      if (key == "sbatch" && !list.back().starts_with('-'))
        refuse(element, "each entry of sbatch must be one option, such as \"--constraint=gpu\"");
    };
    if (!node.is_array()) return add(node);
    for (const toml::node& element : *node.as_array()) add(element);
  }

  void set(NodeType& nodes, std::string_view key, const toml::node& node, Names valid) const {
    if (key == "partition" || key == "mpi") {
      (key == "mpi" ? nodes.mpi : nodes.partition) = text(node, key);
    } else if (key == "cores_per_node") {
      nodes.cores_per_node = count(node, key);
    } else if (key == "gpus_per_node") {
      nodes.gpus_per_node = count(node, key);
    } else if (key == "modules" || key == "setup") {
      append(key == "setup" ? nodes.setup : nodes.modules, node, key);
    } else if (key == "sbatch") {
      append(nodes.sbatch, node, key);
    } else if (key == "charge") {
      nodes.charge = node.is_number() ? node.value<double>() : std::nullopt;
      if (!(nodes.charge >= 0.0) || !std::isfinite(*nodes.charge))
        refuse(node, "charge must be a number, 0 or more, for one node-hour");
    } else if (key == "account" || key == "charge_unit") {
      refuse(node, fmt::format("'{}' belongs above [cpu] and [gpu]", key));
    } else {
      valid.insert(valid.end(), {"partition", "cores_per_node", "gpus_per_node", "mpi", "modules",
                                 "setup", "sbatch", "charge"});
      refuse(node, fmt::format("a site has no key '{}'; {}", key, suggest(key, valid)));
    }
  }

  void read_table(NodeType& nodes, const toml::table& root, std::string_view name) const {
    const toml::node* table = root.get(name);
    if (table == nullptr) return;
    if (!table->is_table()) refuse(*table, fmt::format("write this as [{}]", name));
    for (const auto& [key, node] : *table->as_table()) {
      if (name == "cpu" && key == "gpus_per_node")
        refuse(node, "'gpus_per_node' belongs under [gpu]");
      set(nodes, key.str(), node, {});
    }
  }

  std::string file_name_;
};

std::string find_site(const std::string& name, const fs::path& shipped) {
  std::error_code ignored;
  if (contains(name, "/") || name.ends_with(".toml") || fs::is_regular_file(name, ignored))
    return name;
  Names names;
  for (const auto& entry : fs::directory_iterator(shipped, ignored)) {
    if (entry.path().stem() == name) return entry.path();
    names.push_back(entry.path().stem());
  }
  throw InputError(fmt::format("{}: is not a site file, and no site of that name is installed; {}",
                               name, suggest(name, names)));
}

}  // namespace

Site load_site(std::string name) {
  const fs::path scripts = shared_folder() / "jobscripts";
  if (const char* chosen = std::getenv("GPUGAP_SITE"); name.empty() && chosen != nullptr)
    name = chosen;
  const std::string file =
      name.empty() ? (scripts / "site.toml").string() : find_site(name, scripts / "sites");
  std::error_code ignored;
  if (name.empty() && !fs::exists(file, ignored)) return {};
  return SiteReader(file).read(parse_toml(read_file(file, max_site_bytes), file));
}

}  // namespace gpugap
