#include "codes/cp2k.hpp"

#include <algorithm>

#include "codes/shares.hpp"
#include "findings/advisor.hpp"
#include "support/text.hpp"

namespace gpugap::cp2k {
namespace {

using namespace setting;

CodeAdvice on_host_work(const Run& run) {
  const auto any_on_host = [&](std::string_view part) {
    return std::ranges::any_of(run.routines, [&](const Routine& routine) {
      return contains(routine.name, part) && is_on_host(run, routine.key());
    });
  };
  Names unported;
  if (any_on_host("qmmm_")) unported.emplace_back("the QM/MM coupling");
  if (any_on_host("four_center")) unported.emplace_back("libint's exact exchange");
  Advice advice(
      "Run more ranks per GPU with fewer threads each (OMP_NUM_THREADS), under NVIDIA MPS, so that "
      "more ranks share the host work.",
      {more(Layout::ranks_per_gpu), fewer(Layout::threads), launch(Layout::mps, true)});
  if (any_on_host("four_center"))
    advice.add("ADMM and a larger MAX_MEMORY in &HF cut the exchange's cost.");
  if (any_on_host("fft3d_")) advice.add("FFTs on the GPU are a build option (pw_gpu).");
  return {unported.empty() ? "" : "There is no GPU code for " + join(unported, " or ") + ".",
          advice};
}

CodeAdvice on_few_cores(const Run& run) { return {.advice = on_host_work(run).advice}; }

CodeAdvice on_exchange(const Run& /*run*/) {
  return {"The mp_ routines also hold the waiting for slower ranks.",
          {"Use fewer nodes, or fewer ranks with more threads (OMP_NUM_THREADS). DBCSR does best "
           "on a square number of ranks.",
           {fewer(Layout::ranks), more(Layout::threads)}}};
}

CodeAdvice on_imbalance(const Run& /*run*/) {
  return {.advice = {"Use fewer ranks with more threads (OMP_NUM_THREADS), so that each has more "
                     "of the system.",
                     {fewer(Layout::ranks), more(Layout::threads)}}};
}

CodeAdvice on_small_calls(const Run& /*run*/) {
  return {.advice = {"The blocks or the system are too small for a GPU: use fewer GPUs.",
                     {fewer(Layout::gpus)}}};
}

CodeAdvice on_startup(const Run& /*run*/) {
  return {.advice = "It is paid once: judge by the time per step, or by a longer run."};
}

/// CP2K is meant to run several ranks on a GPU.
CodeAdvice on_shared_gpu(const Run& /*run*/) { return {.is_expected = true}; }

Names remarks(const Run& run) {
  if (run.device == Device::gpu || !run.details.has(built_for_gpus)) return {};
  return {"is built for GPUs, but shows none in use"};
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"host_fallback", on_host_work},
                 {"too_few_host_cores", on_few_cores},
                 {"exchange_bound", on_exchange},
                 {"load_imbalance", on_imbalance},
                 {"small_calls", on_small_calls},
                 {"startup", on_startup},
                 {"gpu_oversubscribed", on_shared_gpu}},
          .remarks = remarks};
}

}  // namespace gpugap::cp2k
