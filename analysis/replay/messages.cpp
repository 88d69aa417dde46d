#include "replay/messages.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/facts.hpp"
#include "support/text.hpp"
#include "workloads/specs.hpp"

namespace gpugap::calls {
namespace {

/// Calls of one operation, among as many ranks, and within a factor of two in size.
struct Traffic {
  std::string operation;
  std::int64_t ranks = 0;
  bool by_nccl = false;
  Names names;
  double calls = 0, bytes = 0, seconds = 0;
  /// Its share of the calls that complete it, if they are others. 0 if it completes itself.
  double claim = 0;
  bool is_all_sizes = false;
};

bool is_nccl(const Routine& call) { return call.name.starts_with("nccl"); }

/// Empty if the workload has none like it.
std::string operation_of(const Routine& call) {
  const std::string name = lower_case(call.name.substr(std::min<std::size_t>(4, call.name.size())));
  if (is_among(name, "allreduce iallreduce")) return "allreduce";
  if (is_among(name, "allgather allgatherv iallgather iallgatherv")) return "allgather";
  if (is_among(name, "alltoall alltoallv ialltoall ialltoallv")) return "alltoall";
  const bool sends = name.ends_with("send") || contains(name, "sendrecv");
  return sends && (is_nccl(call) || call.name.starts_with("MPI_")) ? "halo" : "";
}

bool completes_others(const Routine& call) {
  const std::string name = lower_case(call.name);
  return name.starts_with("mpi_wait") || name.starts_with("mpi_test") || name.ends_with("probe") ||
         is_among(name, "mpi_recv mpi_irecv mpi_mrecv mpi_imrecv ncclrecv ncclgroupend");
}

bool completes_itself(const Routine& row, const Routine& call) {
  if (is_nccl(call)) return row.details.has(facts::routine::launches);
  return !call.name.starts_with("MPI_I") &&
         (operation_of(call) != "halo" || contains(call.name, "Sendrecv"));
}

double seconds_in(const Routine& row) {
  return std::max(row.wall_s.value_or(0), row.gpu_s.value_or(0));
}

std::int64_t key_of(const Routine& row, const char* key) {
  return row.details.by_name().find_as<std::int64_t>(key).value_or(0);
}

std::vector<const Routine*> rows_under(const Run& run, const std::string& parent) {
  std::vector<const Routine*> rows;
  for (const Routine& row : run.routines) {
    if (row.parent == parent && row.kind == Kind::exchange && row.calls > 0) rows.push_back(&row);
  }
  return rows;
}

/// Whether most of NCCL's sends are the parts of all-to-alls.
bool sends_go_to_all(const Run& run) {
  std::int64_t parts = 0;
  for (const Routine* groups : rows_under(run, "ncclGroupEnd"))
    parts += *groups->calls * key_of(*groups, "sends_to_all");
  const Routine* sends = run.routine("ncclSend");
  return sends != nullptr && 2 * parts > sends->calls;
}

Traffic traffic_in(const Run& run, const Routine& call, const Routine& row) {
  constexpr double bytes_like_a_call = 16 << 10;  // As long as a network's latency.
  Traffic traffic{.operation = operation_of(call),
                  .ranks = key_of(row, "ranks") > 0 ? key_of(row, "ranks") : run.ranks.value_or(1),
                  .by_nccl = is_nccl(call),
                  .names = {call.name},
                  .calls = static_cast<double>(*row.calls),
                  .bytes = static_cast<double>(row.details.get(facts::routine::bytes).value_or(0)),
                  .seconds = seconds_in(row),
                  .is_all_sizes = &row == &call};
  if (!completes_itself(row, call))
    traffic.claim = traffic.bytes + bytes_like_a_call * traffic.calls;
  if (call.name == "ncclSend" && sends_go_to_all(run)) {
    traffic.operation = "alltoall";
    traffic.calls = std::ceil(traffic.calls / static_cast<double>(traffic.ranks));
  }
  return traffic;
}

void add_to(std::vector<Traffic>& all, const Traffic& more) {
  const auto identity = [](const Traffic& each) {
    return std::tuple(each.operation, each.ranks, each.by_nccl,
                      std::ceil(std::log2(each.bytes / each.calls)));
  };
  const auto same = std::ranges::find(all, identity(more), identity);
  if (same == all.end()) return all.push_back(more);
  if (std::ranges::count(same->names, more.names[0]) == 0) same->names.push_back(more.names[0]);
  for (const auto sum : {&Traffic::calls, &Traffic::bytes, &Traffic::seconds, &Traffic::claim})
    (*same).*sum += more.*sum;
}

Shape shape_of(const Traffic& traffic) {
  const double mean = traffic.bytes / traffic.calls;
  double bytes = traffic.operation == "halo" ? 2 * mean : mean;
  if (traffic.operation == "allgather") bytes /= static_cast<double>(traffic.ranks);
  Shape shape{find_workload("collective"),
              {{"operation", traffic.operation},
               {"bytes", std::int64_t{std::max(std::llround(bytes), 1LL)}},
               {"ranks", traffic.ranks}},
              traffic.by_nccl,
              fmt::format("{} of {}{}", join(traffic.names, " and "), format_bytes(mean),
                          traffic.claim > 0 ? ", with a share of the waiting," : ""),
              std::llround(traffic.calls),
              traffic.seconds};
  if (traffic.by_nccl) shape.keys["transport"] = "nccl";
  shape.comments = {
      fmt::format("The size is the mean of {}. The program's time includes waiting for ranks that "
                  "came later, and data that are not in a cache; the case's does not.",
                  traffic.is_all_sizes ? "all those calls, whose own sizes were not recorded"
                                       : "calls that differ by less than a factor of two"),
      fmt::format("Launch it on the program's nodes, with {}. If several such calls could be made "
                  "as one, set count to their number.",
                  counted(traffic.ranks, "rank"))};
  if (traffic.operation == "halo")
    shape.comments.emplace_back(
        "The peers are not recorded, so a pass sends one such message to each neighbour in a "
        "ring.");
  return shape;
}

}  // namespace

std::vector<Shape> message_shapes_of(const Run& run) {
  std::vector<Traffic> all;
  std::array<double, 2> waiting_s{};  // In MPI, and in NCCL.
  for (const Routine* call : rows_under(run, "mpi")) {
    if (completes_others(*call)) waiting_s.at(is_nccl(*call) ? 1 : 0) += seconds_in(*call);
    if (operation_of(*call).empty()) continue;
    const auto sizes = rows_under(run, call->key());
    for (const Routine* row : sizes.empty() ? std::vector{call} : sizes) {
      const Traffic traffic = traffic_in(run, *call, *row);
      if (traffic.bytes > 0 && traffic.ranks > 1) add_to(all, traffic);
    }
  }
  std::array<double, 2> claims{};
  for (const Traffic& each : all) claims.at(each.by_nccl ? 1 : 0) += each.claim;
  std::vector<Shape> shapes;
  for (Traffic& each : all) {
    const std::size_t library = each.by_nccl ? 1 : 0;
    if (each.claim > 0) each.seconds += waiting_s.at(library) * each.claim / claims.at(library);
    shapes.push_back(shape_of(each));
  }
  return shapes;
}

Names messages_left_out(const Run& run, double least_s) {
  Names notes;
  for (const Routine* call : rows_under(run, "mpi")) {
    const bool is_replayed =
        !operation_of(*call).empty() && call->details.has(facts::routine::bytes);
    if (is_replayed || completes_others(*call) || seconds_in(*call) < least_s) continue;
    notes.push_back(fmt::format("{} ({}): {}", call->name, format_seconds(seconds_in(*call)),
                                operation_of(*call).empty() ? "no workload has that operation"
                                                            : "its sizes were not recorded"));
  }
  return notes;
}

}  // namespace gpugap::calls
