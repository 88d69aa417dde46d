#include "codes/vasp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "advice/best_first.hpp"
#include "advice/mps.hpp"
#include "codes/shares.hpp"
#include "findings/advisor.hpp"
#include "support/text.hpp"

namespace gpugap::vasp {
namespace {

using namespace setting;

constexpr std::int64_t default_nsim = 4;
constexpr std::int64_t many_ranks = 16;

/// How the ranks of one image are divided.
struct Groups {
  std::int64_t kpar, per_kpoint, ncore, kpoints, bands, atoms;

  std::int64_t ranks() const { return kpar * per_kpoint; }
  std::int64_t band_groups() const { return per_kpoint / ncore; }
  /// The share of the time in which so many groups have a k-point to work on.
  double evenness(std::int64_t groups) const {
    const std::int64_t rounds = (kpoints + groups - 1) / groups;
    return static_cast<double>(kpoints) / static_cast<double>(rounds * groups);
  }
};

/// Absent for runs without electronic steps, such as GW, whose memory and limits are their own.
std::optional<Groups> groups_of(const Run& run) {
  static constexpr std::int64_t largest = 1 << 24;
  const Parameters& values = run.parameters;
  const std::array counts{values.get(keys::pools),  run.details.get(ranks_per_kpoint),
                          values.get(input::ncore), values.get(input::kpoints),
                          values.get(input::bands), values.get(keys::atoms)};
  if (run.routine("LOOP") == nullptr || counts[1] < counts[2] ||
      std::ranges::any_of(counts, [](const Count& count) { return count < 1 || count > largest; }))
    return std::nullopt;
  return Groups{*counts[0], *counts[1], *counts[2], *counts[3], *counts[4], *counts[5]};
}

/// The most groups that divide the ranks and share the k-points about evenly. Each group holds a
/// copy of the system, so on CPUs a large one keeps several ranks.
std::int64_t best_kpar(const Run& run, const Groups& groups) {
  constexpr std::int64_t most_groups = 4096;
  const bool on_gpu = run.device == Device::gpu;
  const std::int64_t fewest_ranks = on_gpu ? 1 : std::clamp<std::int64_t>(groups.atoms / 16, 1, 32);
  for (auto kpar = std::min({groups.kpoints, groups.ranks() / fewest_ranks, most_groups}); kpar > 1;
       --kpar) {
    if (groups.ranks() % (kpar * groups.ncore) == 0 &&
        groups.evenness(kpar) >= (on_gpu ? 0.75 : 0.85))
      return kpar;
  }
  return 1;
}

Count larger_kpar(const Run& run) {
  const auto groups = groups_of(run);
  return groups && best_kpar(run, *groups) > groups->kpar ? Count(best_kpar(run, *groups))
                                                          : std::nullopt;
}

/// The manual's rule is about the root of a k-point's ranks. Threads, GPUs and linear response need
/// NCORE = 1, and exact exchange does as well with little.
Count larger_ncore(const Run& run) {
  constexpr std::int64_t far_more = 4;
  const auto groups = groups_of(run);
  const Parameters& values = run.parameters;
  const Count ibrion = values.get(input::ibrion);
  if (!groups || run.device == Device::gpu || run.threads > 1 ||
      run.details.has(facts::device_not_shown) || values.get(input::exact_exchange) != false ||
      values.get(input::linear_response) == true || (ibrion >= 5 && ibrion <= 8))
    return std::nullopt;
  const std::int64_t per_node = run.ranks && run.nodes ? *run.ranks / *run.nodes : 0;
  const auto root = static_cast<std::int64_t>(std::sqrt(groups->per_kpoint));
  for (auto ncore = std::min(root, groups->atoms / 16); ncore >= far_more * groups->ncore;
       --ncore) {
    if (groups->per_kpoint % ncore == 0 && per_node % ncore == 0) return ncore;
  }
  return std::nullopt;
}

Advice raise_kpar(const Run& run) {
  const Count kpar = larger_kpar(run);
  if (!kpar) return {};
  return {fmt::format("Put {{}} into the INCAR, so that {}. Each group needs the memory of the "
                      "whole system.",
                      *kpar == groups_of(run)->ranks() ? "each rank has k-points of its own"
                                                       : "fewer ranks share each k-point"),
          {input_key("KPAR", *kpar)}};
}

Advice raise_ncore(const Run& run) {
  const Count ncore = larger_ncore(run);
  if (!ncore) return {};
  return {"Put {} into the INCAR, and remove any NPAR, so that fewer groups exchange bands.",
          {input_key("NCORE", *ncore)}};
}

/// Only the blocked Davidson and RMM-DIIS solvers take bands in blocks.
Advice raise_nsim(const Run& run) {
  constexpr std::int64_t large_block = 16;
  const auto groups = groups_of(run);
  if (!groups || (run.routine("EDDAV") == nullptr && run.routine("RMM-DIIS") == nullptr)) return {};
  const std::int64_t nsim = std::min(large_block, groups->bands / groups->band_groups());
  if (nsim < 2 * run.parameters.get(input::nsim).value_or(default_nsim)) return {};
  return {"Put {} into the INCAR, so that each call takes more bands.", {input_key("NSIM", nsim)}};
}

/// The GPUs of the run, if its atoms fill at most half of them. VASP wants one rank on each.
Count surplus_gpus(const Run& run) {
  const Count gpus = run.gpus ? run.gpus : run.ranks;
  const Count atoms = run.parameters.get(keys::atoms);
  const Count enough = run.details.get(facts::atoms_to_fill_a_gpu);
  const bool too_many = run.device == Device::gpu && gpus > 1 && atoms && enough > 0 &&
                        2 * (*atoms / *enough) < *gpus;
  return too_many ? gpus : std::nullopt;
}

Advice use_fewer_gpus(const Run& run) {
  if (!surplus_gpus(run)) return {};
  Advice advice("Run 1 rank on 1 GPU, which costs far less of the allocation.",
                {launch(Layout::ranks, std::int64_t{1}), launch(Layout::gpus, std::int64_t{1})});
  if (run.parameters.get(keys::pools) > 1)
    advice.add("That needs {}.", {input_key("KPAR", std::int64_t{1})});
  return advice;
}

CodeAdvice on_exchange(const Run& run) {
  std::string cause = "The m_ routines are MPI calls, and also include waiting for other ranks.";
  if (const Count gpus = surplus_gpus(run)) {
    cause += fmt::format(" With {}, the system is too small for {} GPUs{}.",
                         counted(*run.parameters.get(keys::atoms), "atom"), *gpus,
                         run.gpus ? "" : ", if each rank has its own");
  }
  return best_first(cause, {raise_kpar(run), raise_ncore(run), use_fewer_gpus(run),
                            "The ranks have too little work each: more would gain little, and "
                            "fewer would cost less of the allocation."});
}

CodeAdvice on_small_calls(const Run& run) {
  return best_first("", {raise_kpar(run), raise_nsim(run), use_fewer_gpus(run),
                         "Run a system of this size on CPUs."});
}

CodeAdvice on_slow_solver(const Run& run) {
  const bool may_share = !run.gpus || run.ranks > run.gpus;
  CodeAdvice advice = best_first(
      fmt::format("These timers include their MPI time. Possible causes are a card that is weak in "
                  "fp64{} and too few bands in a call.",
                  may_share ? ", ranks that time-slice one card," : ""),
      {raise_kpar(run), raise_nsim(run),
       "See with nvidia-smi -L which card this is: VASP needs one that is fast in fp64."});
  advice.symptom_of = {"exchange_bound"};
  return advice;
}

CodeAdvice on_shared_gpu(const Run& run) {
  // That port was meant to run several ranks on a GPU.
  if (run.details.get(gpu_port) == name_of(Port::cuda)) return {.is_expected = true};
  if (!run.gpus || !run.cores) return {};
  const std::int64_t threads = std::max<std::int64_t>(*run.cores / *run.gpus, 1);
  Advice advice(fmt::format("Run {}, one for each GPU (-n {}), with OMP_NUM_THREADS={}.",
                            counted(*run.gpus, "rank"), *run.gpus, threads),
                {launch(Layout::ranks, *run.gpus), launch(Layout::threads, threads)});
  if (auto groups = groups_of(run); groups && groups->ranks() == run.ranks) {
    const std::int64_t had = std::exchange(groups->kpar, 1);
    groups->per_kpoint = *run.gpus;
    if (const std::int64_t kpar = best_kpar(run, *groups); kpar != had)
      advice.add("Put {} into the INCAR.", {input_key("KPAR", kpar)});
  }
  return {.advice = advice,
          .otherwise = {Advice("Keep the ranks, in a build without NCCL.").append(start_mps(run))}};
}

CodeAdvice on_startup(const Run& /*run*/) {
  return {.advice = "Keep the WAVECAR on a faster disk.",
          .otherwise = {{"Put {} into the INCAR, which does not read it, but takes more steps.",
                         {input_key("ISTART", std::int64_t{0})}}}};
}

/// Then a finding gives the same advice.
bool profile_shows_mpi(const Run& run) {
  double share = 0;
  for (const Routine& routine : run.routines)
    share += routine.kind == Kind::exchange ? share_of(run, routine.key()) : 0;
  return run.is_timed() && share >= 0.3;
}

Advice hint_at_groups(const Run& run, const Groups& groups) {
  const std::int64_t kpar = best_kpar(run, groups);
  const bool on_gpu = run.device == Device::gpu;
  if (groups.evenness(groups.kpar) < 0.6) {
    return {fmt::format(
                "shares {} among {} groups, which leaves ranks idle; {{}} would probably be faster",
                counted(groups.kpoints, "k-point"), groups.kpar),
            {input_key("KPAR", kpar)}};
  }
  if (kpar > groups.kpar && (on_gpu || (groups.kpar == 1 && groups.ranks() >= many_ranks))) {
    return {
        fmt::format(
            "shares each k-point among {} ranks; {{}} would probably be faster, memory allowing",
            groups.per_kpoint),
        {input_key("KPAR", kpar)}};
  }
  if (const Count ncore = larger_ncore(run)) {
    return {fmt::format("shares its bands among {} groups of ranks; {{}} would probably be faster",
                        groups.band_groups()),
            {input_key("NCORE", *ncore)}};
  }
  if (groups.band_groups() < std::max(groups.bands, many_ranks)) return {};
  return {fmt::format("has only one band for each of its {} groups of ranks; fewer ranks would "
                      "probably be faster",
                      groups.band_groups()),
          {fewer(Layout::ranks)}};
}

std::vector<Advice> hints(const Run& run) {
  const auto groups = groups_of(run);
  if (!groups) return {};
  std::vector<Advice> all;
  if (!profile_shows_mpi(run)) all.push_back(hint_at_groups(run, *groups));
  if (groups->kpoints == 1 && run.parameters.get(input::gamma) == false &&
      !run.parameters.is("noncollinear", true))
    all.emplace_back(
        "has one k-point and the complex build; if that is Gamma, vasp_gam does about half the "
        "work");
  return all;
}

void remark_on_gpus(const Run& run, Names& list) {
  const Count seen = run.details.get(gpus_seen);
  if (!seen || !run.ranks || !run.nodes || run.details.get(gpu_port) == name_of(Port::cuda)) return;
  const std::int64_t per_node = *run.ranks / *run.nodes;
  if (seen == 1 && per_node > 1) {
    list.push_back(
        fmt::format("has {} ranks on a node, which each see 1 GPU. If it is the same one, they "
                    "time-slice it: run one rank per GPU",
                    per_node));
  }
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
  remark_on_gpus(run, list);
  return list;
}

Settings in_force(const Run& run) {
  Settings tags;
  const Parameters& values = run.parameters;
  if (const Count kpar = values.get(keys::pools)) tags.push_back(input_key("KPAR", *kpar));
  if (const Count ncore = values.get(input::ncore)) tags.push_back(input_key("NCORE", *ncore));
  if (const Count nsim = values.get(input::nsim)) tags.push_back(input_key("NSIM", *nsim));
  return tags;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"small_calls", on_small_calls},
                 {"exchange_bound", on_exchange},
                 {"slow_kernel", on_slow_solver},
                 {"gpu_oversubscribed", on_shared_gpu},
                 {"startup", on_startup}},
          .remarks = remarks,
          .hints = hints,
          .in_force = in_force};
}

}  // namespace gpugap::vasp
