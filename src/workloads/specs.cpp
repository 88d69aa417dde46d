#include "workloads/specs.hpp"

#include <fmt/format.h>
#include <algorithm>
#include "spec_list.hpp"
#include "support/listed.hpp"

namespace gpugap {

const std::vector<WorkloadSpec>& workload_specs() {
  static const std::vector<WorkloadSpec> specs = make_each(spec_list);
  return specs;
}

const WorkloadSpec* find_workload(std::string_view name) {
  const auto found = std::ranges::find(workload_specs(), name, &WorkloadSpec::name);
  return found == workload_specs().end() ? nullptr : &*found;
}

Key following(Follows what, Key key) {
  key.follows = what;
  return key;
}

Key choice_key(std::string name, Names words, std::string help, Defines defines) {
  const std::string first = words.front();
  return {.name = std::move(name),
          .type = KeyType::choice,
          .defines = defines,
          .fallback = first,
          .words = std::move(words),
          .help = std::move(help)};
}

Key size_key(std::string name, std::string help, std::optional<Value> fallback) {
  return {.name = std::move(name),
          .defines = Defines::work,
          .fallback = std::move(fallback),
          .help = std::move(help)};
}

Key flag_key(std::string name, Defines defines, bool fallback, std::string help) {
  return {.name = std::move(name),
          .type = KeyType::flag,
          .defines = defines,
          .fallback = fallback,
          .help = std::move(help)};
}

Key backend_key() {
  return choice_key("backend", {"native", "kokkos"},
                    "what runs the element-wise kernels: OpenMP or CUDA, or the installed Kokkos");
}

Key fft_library_key() {
  return choice_key("fft_library", {"fftw", "gpugap"},
                    "the FFT code on the host: FFTW as programs use it, or gpugap's faster code");
}

Key exchange_key() {
  return following(Follows::launch,
                   choice_key("exchange", {"auto", "alltoall", "device"},
                              "how ranks exchange; auto is the fastest available, alltoall is "
                              "plain MPI through the host, device needs a CUDA-aware MPI"));
}

Key grid_exchange_key() {
  Key key = exchange_key();
  key.words.insert(key.words.end(), {"shared", "nccl"});
  key.help +=
      ", shared copies straight between the ranks of one node, nccl needs a GPU for each rank";
  return key;
}

Remedy other_transport(const std::string& key, const std::string& transport) {
  const Names transports{"shared", "device", "nccl"};
  const Names texts{"Copy between the ranks' device arrays by CUDA IPC, not through the host.",
                    "Pass device pointers to MPI instead of staging the data through the host.",
                    "Exchange with NCCL, straight between the GPUs.",
                    "Stage the data through pinned memory, and give MPI the host's copy."};
  const auto which = std::ranges::find(transports, transport) - transports.begin();
  return {.finding = "exchange_bound",
          .changes = {{key, transport}},
          .text = texts[which],
          .round = static_cast<int>(which)};
}

void add_exchange_remedies(const Parameters& run, const Headroom& headroom,
                           std::vector<Remedy>& remedies) {
  const std::int64_t ranks = run.integer("ranks");
  if (ranks > run.integer("pools") && !run.is("exchange", "shared")) {
    const bool is_fastest = run.is("exchange", headroom.fastest_exchange);
    remedies.push_back(
        other_transport("exchange", is_fastest ? "alltoall" : headroom.fastest_exchange));
    if (ranks <= headroom.gpus) remedies.push_back(other_transport("exchange", "nccl"));
  }
  if (ranks > run.integer("pools") && ranks > headroom.gpus) {
    remedies.push_back(
        {.finding = "exchange_bound",
         .changes = {{"ranks", headroom.gpus}, {"pools", std::int64_t{1}}},
         .text = "Run one rank per GPU, so that no data leaves a GPU only to return to it."});
  }
}

double product_of(const Integers& lengths) {
  double product = 1;
  for (const auto length : lengths) product *= static_cast<double>(length);
  return product;
}

std::optional<Objection> object_to_size(const std::string& key, const Integers& lengths,
                                        double factor) {
  constexpr double max_elements = 0x1p56;
  if (product_of(lengths) * factor <= max_elements) return std::nullopt;
  return Objection{
      key, fmt::format("{:.3g} elements exceed the limit of 2^56", product_of(lengths) * factor)};
}

}  // namespace gpugap
