#include <fmt/format.h>

#include <algorithm>

#include "advice/best_first.hpp"
#include "advice/cp2k/remedies.hpp"
#include "advice/mps.hpp"

namespace gpugap::cp2k {
namespace {

using namespace setting;

double gpu_grid_share(const Run& run) {
  return self_share(run, [](const Routine& routine) {
    return is_grid_kernel(routine) && routine.place == Place::device;
  });
}

CodeAdvice on_slow_timer(const Run& run, bool has_the_cores) {
  const double on_gpu =
      self_share(run, [](const Routine& routine) { return routine.place == Place::device; });
  const bool is_grid = gpu_grid_share(run) > on_gpu / 2;
  const bool may_share = run.ranks != 1 && (!run.gpus || run.ranks > run.gpus);
  Names suspects{"a card that is weak in fp64"};
  if (may_share) suspects.emplace_back("ranks that time-slice one card");
  if (is_grid) suspects.emplace_back("basis functions of high angular momentum");
  std::string cause = "Possible causes: " + join(suspects, "; ") + ".";
  if (is_grid && !run.details.has(grid_on_gpu) && !run.details.has(build_flags))
    cause += " The log does not name the grid's back end; the GPU is the default.";

  const Advice on_host =
      is_grid ? choose_grid(host_backend(run), "which keeps the grid on the host") : Advice();
  std::vector<Advice> remedies;
  if (has_the_cores) remedies.push_back(on_host);
  if (const Advice mps = start_mps(run); may_share && !mps.empty())
    remedies.push_back(
        Advice("If ranks share a card, let their kernels run concurrently.").append(mps));
  remedies.emplace_back("Use a card that is fast in fp64: graphics and inference cards are not.");
  if (!has_the_cores) remedies.push_back(on_host);
  return best_first(cause, remedies);
}

CodeAdvice on_small_calls(const Run& /*run*/) {
  return {.advice = "The blocks or the system are too small for a GPU: use CPU nodes."};
}

CodeAdvice on_startup(const Run& /*run*/) {
  return {.advice = "It is a one-off cost: judge by the time per step, or by a longer run."};
}

/// CP2K is meant to run several ranks on a GPU.
CodeAdvice on_shared_gpu(const Run& /*run*/) { return {.is_expected = true}; }

Names remarks(const Run& run) {
  Names list;
  if (run.details.holds(table_is_partial)) {
    list.push_back(
        fmt::format("has only a part of its table, with {:.0f}% of its time. The rest is in "
                    "'other', and has no "
                    "findings",
                    100 * std::min(self_share(run, [](const Routine&) { return true; }), 1.0)));
  }
  if (run.details.holds(from_diff_script)) {
    const bool has_own_times = std::ranges::count(run.routines, Role::total, &Routine::role) == 0;
    list.emplace_back(
        has_own_times ? "is a column of diff_cp2k.py, whose default is each routine's self time "
                        "on its slowest rank. Such times can add up to more than the total"
                      : "is a column of diff_cp2k.py with total times, which overlap. For "
                        "findings, run it with -f 1");
  }
  if (run.device == Device::gpu) {
    if (const double share = gpu_grid_share(run); share > 0.5) {
      list.push_back(
          fmt::format("spends {:.0f}% of its time in the grid's GPU kernels, which is high. A run "
                      "with \"BACKEND {}\" in &GLOBAL's &GRID shows whether the host is faster",
                      100 * std::min(share, 1.0), host_backend(run)));
    }
    return list;
  }
  if (run.details.has(built_for_gpus))
    list.emplace_back("is built for GPUs, but shows none in use");
  remark_on_integrals(run, list);
  return list;
}

Settings in_force(const Run& run) {
  Settings keywords;
  const auto grid = std::ranges::find_if(run.routines, is_grid_kernel);
  const Place place = grid == run.routines.end() ? Place::unknown : grid->place;
  if (place != Place::unknown)
    keywords.push_back(input_key(grid_key, place == Place::host ? host_backend(run) : "AUTO"));
  if (const auto library = run.details.get(diag_library))
    keywords.push_back(input_key(diag_key, *library));
  if (const auto library = run.details.get(cholesky_library))
    keywords.push_back(input_key(cholesky_key, *library));
  if (const auto library = run.details.get(hfx_library))
    keywords.push_back(input_key(hfx_key, *library));
  return keywords;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"host_fallback", on_host_work},
                 {"too_few_host_cores", on_few_cores},
                 {"slow_kernel timer", [](const Run& run) { return on_slow_timer(run, true); }},
                 {"slow_kernel timer against more cores",
                  [](const Run& run) { return on_slow_timer(run, false); }},
                 {"exchange_bound", on_exchange},
                 {"load_imbalance", on_thin_ranks},
                 {"small_calls", on_small_calls},
                 {"startup", on_startup},
                 {"gpu_oversubscribed", on_shared_gpu}},
          .remarks = remarks,
          .hints =
              [](const Run& run) {
                return std::vector{run.device == Device::cpu ? hint_at_threads(run) : Advice()};
              },
          .in_force = in_force};
}

}  // namespace gpugap::cp2k
