#include <fmt/format.h>

#include "results/facts.hpp"
#include "workloads/collective/spec/messages.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

std::optional<Objection> object_to_collective(const Parameters& run) {
  constexpr Index max_bytes = (Index{1} << 31) - 4;
  const collective::Messages messages(run);
  // An all-to-all divides the bytes among the ranks, so the check needs their number.
  const bool is_known = messages.operation != "alltoall" || run.find_as<std::int64_t>("ranks");
  if (!is_known || messages.bytes <= max_bytes) return std::nullopt;
  return Objection{
      run.flag("merge") ? "merge" : "bytes",
      fmt::format("a message of {} bytes exceeds MPI's limit of 2 GiB", messages.bytes)};
}

MemoryNeed collective_memory(const Parameters& run) {
  constexpr double probes = 0x1p28;
  const collective::Messages messages(run);
  const double call =
      static_cast<double>(messages.bytes) * static_cast<double>(messages.sent + messages.received);
  const double buffers = call * static_cast<double>(messages.calls);
  // The check holds what should arrive beside what did, and MPI may copy a call's buffers.
  if (run.is("device", "cpu")) return {.host = 2 * buffers + 2 * call};
  return {.host = 2 * buffers + 2 * call + probes, .device = buffers + probes};
}

std::vector<Remedy> collective_remedies(const Parameters& run, const Headroom& headroom) {
  std::vector<Remedy> list;
  if (run.is("device", "gpu") && run.integer("ranks") > 1) {
    for (const char* transport : {"device", "nccl", "staged"})
      list.push_back(other_transport("transport", transport));
  }
  if (run.integer("count") > 1 && headroom.details.get(facts::latency_share).value_or(1) > 0.15) {
    list.insert(list.begin(),
                {.finding = "small_calls",
                 .changes = {{"merge", true}},
                 .text = "Store the pieces contiguously, and exchange them in one call."});
  }
  return list;
}

void describe_collective(Run& run) {
  if (run.parameters.is("transport", "staged")) run.details.set(facts::exchange_is_staged, true);
  // A different number of ranks is a different problem.
  if (std::ranges::count(run.work_keys, "ranks") == 0) run.work_keys.emplace_back("ranks");
  run.terms.not_sizes.emplace_back("ranks");
}

}  // namespace

WorkloadSpec collective_spec() {
  Key bytes = size_key("bytes", "the bytes that each rank contributes to one call");
  bytes.max = 0x1p40;
  bytes.takes_units = true;
  Key count = size_key("count", "the calls in a pass", std::int64_t{1});
  count.max = 1e6;
  Key dimensions =
      size_key("dimensions", "the dimensions of a halo's periodic grid of ranks", std::int64_t{1});
  dimensions.max = 3;
  dimensions.is_size = false;
  return {
      .name = "collective",
      .summary =
          "an exchange among all ranks; by default one rank per GPU, in CPU and GPU runs alike",
      .keys = with_common_keys(
          {choice_key("operation", {"alltoall", "allreduce", "allgather", "halo"},
                      "the exchange; allreduce sums fp32, and halo sends to two neighbours in each "
                      "dimension",
                      Defines::work),
           bytes, count, dimensions,
           following(Follows::launch,
                     choice_key("transport", {"auto", "staged", "device", "nccl", "host"},
                                "staged goes through pinned memory, device needs a CUDA-aware MPI, "
                                "nccl needs a GPU for each rank; on CPUs it is always host")),
           flag_key("merge", Defines::way, false, "send the data of all the calls in one")}),
      .object = object_to_collective,
      .memory = collective_memory,
      .remedies = collective_remedies,
      .remedies_on_cpu = true,
      .works_in_threads = false,
      .ranks_follow_gpus = true,
      .describe = describe_collective};
}

}  // namespace gpugap
