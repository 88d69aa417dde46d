#include "report/caliper.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "compare/basis.hpp"
#include "support/display.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using PlainJson = nlohmann::json;

constexpr double not_known = NAN;  // Written as null.

/// Hatchet adds exclusive times up, so only disjoint ones may be given. A timer that overlaps
/// the steps has its inclusive time, and an exclusive time of 0.
class Tree {
 public:
  Tree(const Run& run, PlainJson& nodes, PlainJson& data) : run_(run), nodes_(nodes), data_(data) {
    const RunView own = own_times(run);
    for (std::size_t i = 0; i < run.routines.size(); ++i) {
      const std::string& parent = run.routines[i].parent;
      children_[run.routine(parent) == nullptr ? "" : parent]
               [{run.routines[i].name, run.routines[i].key()}] = i;
      const Routine& disjoint = own->routines[i];
      own_s_.push_back(own.get() == &run ? disjoint.rest_s : disjoint.seconds());
    }
  }

  void add(const std::string& label) {
    const std::size_t root = add_node(label, std::nullopt);
    const std::vector<double> inside = add_children("", root);
    const double total = run_.breakdown_s.value_or(run_.wall_s.value_or(not_known));
    for (std::size_t rank = 0; rank < ranks(); ++rank)
      data_.push_back({root, rank, std::fmax(total - inside[rank], 0), total, 1, not_known, root});
  }

 private:
  std::size_t ranks() const { return run_.by_rank.wall_s.empty() ? 1 : run_.bindings.size(); }

  std::size_t add_node(const std::string& label, std::optional<std::size_t> parent) {
    PlainJson node{{"column", "path"}, {"label", printable(label)}};
    if (parent) node["parent"] = *parent;
    nodes_.push_back(std::move(node));
    return nodes_.size() - 1;
  }

  double figure(const std::vector<double>& table, std::size_t rank, std::size_t i,
                std::optional<double> without_table) const {
    return table.empty() ? without_table.value_or(not_known)
                         : table[rank * run_.routines.size() + i];
  }

  /// Returns, for each rank, the sum of the exclusive times that it wrote.
  std::vector<double> add_children(const std::string& parent, std::size_t parent_node) {
    std::vector<double> claimed(ranks());
    for (const auto& [names, i] : children_[parent]) {
      const Routine& routine = run_.routines[i];
      const std::size_t node = add_node(routine.name, parent_node);
      const std::vector<double> inside = add_children(routine.key(), node);
      for (std::size_t rank = 0; rank < ranks(); ++rank) {
        const double inclusive = figure(run_.by_rank.wall_s, rank, i, routine.seconds());
        const double exclusive = own_s_[i].value_or(
            routine.role == Role::total ? 0 : std::fmax(inclusive - inside[rank], 0));
        claimed[rank] += exclusive + inside[rank];
        data_.push_back({node, rank, exclusive, inclusive,
                         figure(run_.by_rank.calls, rank, i, routine.calls),
                         figure(run_.by_rank.gpu_s, rank, i, routine.gpu_s), node});
      }
    }
    return claimed;
  }

  const Run& run_;
  PlainJson& nodes_;
  PlainJson& data_;
  /// Sorted by name: Hatchet subtracts two trees wrongly if their siblings are in any other order.
  std::map<std::string, std::map<std::pair<std::string, std::string>, std::size_t>> children_;
  std::vector<Seconds> own_s_;  ///< Exclusive times that the source gives.
};

}  // namespace

std::string to_caliper(std::vector<const Run*> runs, const Names& gaps) {
  std::ranges::sort(runs, {}, &Run::id);
  PlainJson nodes = PlainJson::array();
  PlainJson data = PlainJson::array();
  PlainJson about = PlainJson::object();
  for (const Run* run : runs) {
    // Hatchet lines two files up by their nodes' names, the root's too.
    Tree(*run, nodes, data).add(runs.size() == 1 ? "total" : run->id);
    about[printable(run->id)] = {{"program", printable(run->program)},
                                 {"device", name_of(run->device)},
                                 {"status", name_of(run->status)},
                                 {"ranks", run->ranks ? PlainJson(*run->ranks) : PlainJson()},
                                 {"wall_s", run->wall_s.value_or(not_known)}};
  }
  // By default Hatchet insists on the first column, and finds the order of node N in row N. As a
  // value, and not an index of a node, it would be taken for a metric.
  std::sort(data.begin(), data.end(), [](const PlainJson& a, const PlainJson& b) {
    return a[1] != b[1] ? a[1] < b[1] : a[0] < b[0];
  });
  const Names columns{
      "Node order",     "mpi.rank", "sum#time.duration", "inclusive#sum#time.duration", "calls",
      "gpu time (inc)", "path"};
  PlainJson metadata = PlainJson::array();
  for (const std::string& column : columns)
    metadata.push_back({{"is_value", column != "path" && column != columns[0]}});
  // Escaped to ASCII, as Hatchet opens the file in the locale's encoding.
  return PlainJson{{"columns", columns},        {"column_metadata", metadata},
                   {"nodes", std::move(nodes)}, {"data", std::move(data)},
                   {"gpugap.runs", about},      {"gpugap.incomplete", printable(join(gaps, " "))}}
             .dump(-1, ' ', true) +
         "\n";
}

}  // namespace gpugap
