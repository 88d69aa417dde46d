#include "results/facts.hpp"
#include "support/partition.hpp"
#include "workloads/dense_specs.hpp"

namespace gpugap {
namespace {

std::optional<Objection> object_to_gemm(const Parameters& run) {
  if (run.flag("complex") && run.text("precision").ends_with("16")) {
    return Objection{"complex", "cuBLAS has no complex GEMM in half precision"};
  }
  const Index m = run.integer("m"), n = run.integer("n"), k = run.integer("k");
  return object_to_size("batch", {std::max({m * n, m * k, n * k})},
                        static_cast<double>(run.integer("batch")));
}

MemoryNeed gemm_memory(const Parameters& run) {
  const auto batch = static_cast<double>(divide_up(run.integer("batch"), run.integer("ranks")));
  const auto bytes = [&](Index multiple) {
    const auto size = [&](const char* key) {
      return static_cast<double>(round_up(run.integer(key), multiple));
    };
    return (size("m") * size("k") * (run.flag("shared_a") ? 1 : batch) +
            (size("k") + size("m")) * size("n") * batch) *
           element_bytes(run) * (run.flag("complex") ? 2 : 1);
  };
  return dense_memory(run, bytes(1) + (run.integer("pad") > 1 ? bytes(run.integer("pad")) : 0),
                      bytes(1));
}

PassEffort gemm_effort(const Parameters& run) {
  const Integers sizes{run.integer("m"), run.integer("n"), run.integer("k"), run.integer("batch")};
  return on_own_device(run, {.operations = (run.flag("complex") ? 8 : 2) * product_of(sizes)});
}

std::vector<Remedy> gemm_remedies(const Parameters& run, const Headroom& headroom) {
  std::vector<Remedy> list =
      first_dense_remedies(run, "cuBLAS: use a compute type that is not PEDANTIC.");
  if (run.integer("batch") > 1) {
    list.push_back(
        {.finding = "small_calls",
         .changes = {{"batched", true}},
         .text = "Make one batched call. cuBLAS: cublasGemmStridedBatchedEx, with a stride of 0 "
                 "for a shared matrix. PyTorch: one torch.matmul on stacked tensors."});
  }
  constexpr Index multiple = 8;
  if (run.integer("m") % multiple + run.integer("n") % multiple + run.integer("k") % multiple > 0) {
    const bool idle = headroom.details.get(facts::tensor_cores_used) == false &&
                      run.text("precision").ends_with("16");
    const std::string finding = idle ? "tensor_cores_unused" : "unaligned_channels";
    list.push_back({.finding = finding,
                    .changes = {{"pad", multiple}},
                    .text = "Pad m, n and k to multiples of 8 in every call. cuBLAS: pass the "
                            "padded sizes. PyTorch: F.pad, and slice the result.",
                    .alternative = true});
    list.push_back({.finding = finding,
                    .changes = {{"pad", multiple}, {"stored_padded", true}},
                    .text = "Keep the matrices padded to multiples of 8. cuBLAS: pass the padded "
                            "sizes. PyTorch: round the layer's and the batch's sizes up."});
  }
  list.push_back(
      {.finding = "slow_algorithm",
       .changes = {{"algorithm", "search"}},
       .text = "Time the candidates once. cuBLASLt: those of cublasLtMatmulAlgoGetHeuristic. "
               "PyTorch: PYTORCH_TUNABLEOP_ENABLED=1, or torch.compile's max-autotune."});
  add_precision_remedy(headroom, list);
  return list;
}

}  // namespace

WorkloadSpec gemm_spec() {
  return {.name = "gemm",
          .summary = "a batch of matrix multiplications C = op(A) op(B), column-major as in BLAS",
          .keys = with_dense_keys({
              size_key("m", "the rows of C"),
              size_key("n", "the columns of C"),
              size_key("k", "the inner size"),
              size_key("batch", "how many multiplications", std::int64_t{1}),
              flag_key("complex", Defines::work, false, "complex matrices"),
              flag_key("transpose_a", Defines::work, false, "A is stored as k by m"),
              flag_key("transpose_b", Defines::work, false, "B is stored as n by k"),
              flag_key("shared_a", Defines::work, false, "one A serves the whole batch"),
              flag_key("batched", Defines::way, true,
                       "one call for the batch, not one for each multiplication"),
              choice_key("algorithm", {"heuristic", "search"},
                         "cuBLAS's choice, or the fastest of cuBLASLt's candidates"),
              {.name = "pad",
               .fallback = std::int64_t{1},
               .max = 256,
               .help = "round m, n and k up to a multiple of this"},
              flag_key("stored_padded", Defines::way, false,
                       "the program keeps its matrices padded, so no call copies them"),
          }),
          .object = object_to_gemm,
          .max_ranks = one_rank_per_item,
          .memory = gemm_memory,
          .effort = gemm_effort,
          .remedies = gemm_remedies};
}

}  // namespace gpugap
