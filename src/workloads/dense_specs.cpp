#include "workloads/dense_specs.hpp"

#include <fmt/format.h>

#include "results/facts.hpp"

namespace gpugap {

Key elements_key(std::string help) {
  Key key = size_key("elements", std::move(help));
  key.max = 0x1p48;
  return key;
}

Key array_precision_key() {
  return choice_key("precision", {"fp32", "fp64", "tf32", "fp16", "bf16"},
                    "the element type; a CPU uses fp32 in place of tf32, fp16 and bf16");
}

std::vector<Key> with_dense_keys(std::vector<Key> own) {
  own.insert(
      own.end(),
      {choice_key(
           "precision", {"fp32", "fp64", "tf32", "fp16", "bf16"},
           "tf32 is fp32 that tensor cores may round; a CPU runs fp32 where it has nothing faster"),
       flag_key("tensor_cores", Defines::way, true,
                "whether the library may use tensor cores; fp32 never does"),
       choice_key("data", {"resident", "host"},
                  "host copies the inputs to a GPU, and the output back, around every call"),
       choice_key("allocate", {"once", "every_call"}, "when the output is allocated")});
  return with_common_keys(std::move(own));
}

double element_bytes(const Parameters& run) {
  if (run.is("precision", "fp64")) return 8;
  return run.is("device", "gpu") && run.text("precision").ends_with("16") ? 2 : 4;
}

MemoryNeed dense_memory(const Parameters& run, double arrays, double moved) {
  if (run.is("device", "cpu"))
    return {.host = arrays + 0x1p30 / static_cast<double>(run.integer("ranks"))};
  return {.host = run.is("data", "host") ? moved : 0, .device = arrays + 0x1p31};
}

PassEffort on_own_device(const Parameters& run, const Effort& effort) {
  return run.is("device", "gpu") ? PassEffort{.device = effort} : PassEffort{.host = effort};
}

PassEffort array_effort(const Parameters& run, double arrays) {
  constexpr double bytes_of_a_launch = 1e4;  // A host thread could move these in its time.
  const auto launches = static_cast<double>(run.integer("launches"));
  const auto ranks = static_cast<double>(run.integer("ranks"));
  PassEffort effort =
      on_own_device(run, {.bytes = launches * arrays * own_array_bytes(run) * ranks});
  effort.host.bytes += launches * bytes_of_a_launch * ranks;
  return effort;
}

std::int64_t one_rank_per_item(const Parameters& run) { return run.integer("batch"); }

double own_array_bytes(const Parameters& run) {
  return element_bytes(run) * static_cast<double>(run.integer("elements")) /
         static_cast<double>(run.integer("ranks"));
}

Remedy resident_data_remedy() {
  return {
      .finding = "host_device_traffic",
      .changes = {{"data", "resident"}},
      .text = "Keep the data on the device. PyTorch: call .cuda() and .cpu() outside the loop."};
}

std::vector<Remedy> first_dense_remedies(const Parameters& run,
                                         const std::string& tensor_core_call) {
  std::vector<Remedy> list{{.finding = "allocation_in_loop",
                            .changes = {{"allocate", "once"}},
                            .text = "Allocate the output once, not with cudaMalloc in every call. "
                                    "PyTorch: its allocator does, unless empty_cache() is called."},
                           resident_data_remedy()};
  if (!run.is("precision", "fp32")) {
    list.push_back({.finding = "tensor_cores_unused",
                    .changes = {{"tensor_cores", true}},
                    .text = "Allow tensor cores. " + tensor_core_call +
                            " PyTorch: does so already; for tf32, set allow_tf32."});
  }
  return list;
}

void add_precision_remedy(const Headroom& headroom, std::vector<Remedy>& remedies) {
  constexpr double weak = 6;  // Compute cards are within 2, and the others 16 or more.
  const auto ratio = headroom.details.get(facts::fp32_over_fp64);
  if (!(ratio > weak)) return;
  remedies.push_back(
      {.finding = "weak_fp64",
       .changes = {{"precision", "fp32"}},
       .text = fmt::format("This GPU is {:.0f} times faster in fp32: use fp32 if it is accurate "
                           "enough, or a GPU with full-rate fp64. PyTorch: .float().",
                           *ratio),
       .alters_answer = true});
}

}  // namespace gpugap
