#include "codes/vasp.hpp"

#include <fmt/format.h>

#include <numeric>

#include "codes/shares.hpp"
#include "findings/advisor.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap::vasp {
namespace {

using setting::Layout;

/// The largest KPAR that divides both the ranks and the k-points, if the run has less.
Count better_kpar(const Run& run) {
  const Count kpoints = run.parameters.get(input::kpoints);
  const Count kpar = run.parameters.get(keys::pools);
  if (!run.ranks || !kpoints || !kpar) return std::nullopt;
  const std::int64_t most = std::gcd(*run.ranks, *kpoints);
  return most > *kpar ? Count(most) : std::nullopt;
}

CodeAdvice on_small_calls(const Run& run) {
  const Count kpar = better_kpar(run);
  return {
      .advice = {fmt::format("Use fewer GPUs{}, and raise NSIM so that each call takes more bands.",
                             kpar ? " or {}" : ""),
                 {kpar ? setting::input_key("KPAR", *kpar) : setting::fewer(Layout::gpus),
                  setting::input_key("NSIM", "more")}}};
}

CodeAdvice on_shared_gpu(const Run& /*run*/) {
  return {.advice = {"Run one rank per GPU, and give the other cores to OMP_NUM_THREADS.",
                     {setting::launch(Layout::ranks_per_gpu, std::int64_t{1}),
                      setting::more(Layout::threads)}}};
}

CodeAdvice on_startup(const Run& /*run*/) {
  return {.advice = {"Read the WAVECAR from a faster disk, or set {}.",
                     {setting::input_key("ISTART", std::int64_t{0})}}};
}

Names remarks(const Run& run) {
  Names list;
  const double outside = 1 - share_of(run, "LOOP+");
  if (run.is_timed() && outside > 0.3 && outside < 1 && outside * *run.wall_s > 30) {
    list.push_back(
        fmt::format("spends {} outside its ionic steps: in the start-up, on output files (LWAVE, "
                    "LCHARG), or on what follows the ground state",
                    format_seconds(outside * *run.wall_s)));
  }
  const Count kpar = better_kpar(run);
  if (kpar >= 2 && run.parameters.get(keys::pools) == 1 &&
      (run.device == Device::gpu || run.ranks >= 16)) {
    list.push_back(
        fmt::format("shares each k-point among all {} ranks; KPAR = {} would probably be faster, "
                    "memory allowing",
                    *run.ranks, *kpar));
  }
  return list;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"small_calls", on_small_calls},
                 {"gpu_oversubscribed", on_shared_gpu},
                 {"startup", on_startup}},
          .remarks = remarks};
}

}  // namespace gpugap::vasp
