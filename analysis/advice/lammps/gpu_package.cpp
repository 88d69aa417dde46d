#include <fmt/format.h>

#include <algorithm>

#include "advice/lammps/parts.hpp"
#include "advice/mps.hpp"
#include "support/text.hpp"

namespace gpugap::lammps {
namespace {

using setting::Layout;

double host_share(const Run& run) {
  double share = 0;
  for (const char* name : {"Bond", "Kspace", "Neigh", "Modify", "Other"})
    share += share_of(run, name);
  return share;
}

Advice ranks_on_each_gpu(const Run& run, std::int64_t sharing, std::string_view rest = "") {
  const std::int64_t ranks = sharing * *run.gpus;
  const Advice advice(
      fmt::format("Run {}, {} on each GPU{}.", counted(ranks, "rank"), sharing, rest),
      {setting::launch(Layout::ranks, ranks), setting::launch(Layout::ranks_per_gpu, sharing)});
  return sharing > 1 ? Advice(advice).append(start_mps(run)) : advice;
}

/// The job's own -pk, with one option changed.
Advice with_option(const Run& run, const std::string& name, const std::string& value,
                   std::string_view effect) {
  std::string options = run.details.get(package_options).value_or("");
  if (const Count gpus = run.details.get(gpus_per_node); options.empty() && gpus)
    options = fmt::format("gpu {}", *gpus);
  if (options.empty())
    return {fmt::format("Add {} {} to -pk gpu, which {}.", name, value, effect), {}};
  for (const char* old : {" no", " off"}) replace_all(options, " " + name + old, "");
  return {fmt::format("Use {{}}, which {}.", effect),
          {setting::flag("-pk", fmt::format("{} {} {}", options, name, value))}};
}

Advice build_lists_on_gpu(const Run& run) {
  if (!is_on_host(run, "Neigh") || !run.details.holds(lists_on_host) ||
      run.details.has(lists_need_host))
    return {};
  return with_option(run, "neigh", "yes", "builds the neighbour lists on the GPU");
}

Advice overlap_kspace(const Run& run) {
  if (!run.details.holds(kspace_is_accelerated) || !has_pair_only(run) ||
      run.details.get(facts::ranks_per_gpu) == 1)
    return {};
  return with_option(run, "pair/only", "on",
                     "runs all of PPPM on the host, overlapped with the pair style");
}

}  // namespace

bool would_oversubscribe_a_gpu(const Run& run) {
  constexpr double few_atoms = 8'000;
  constexpr double little_host_work = 0.25;
  constexpr double long_turns = 0.15;
  return run.details.get(package) == "GPU" && !is_on_host(run, "Pair") &&
         host_share(run) < little_host_work &&
         (atoms_on_a_rank(run).value_or(few_atoms) < few_atoms ||
          (has_even_work(run) && waiting_share(run) > long_turns));
}

bool oversubscribes_its_gpus(const Run& run) {
  return run.details.get(facts::ranks_per_gpu) > 2 && run.gpus && would_oversubscribe_a_gpu(run);
}

CodeAdvice on_shared_gpu(const Run& run) {
  // The GPU package is meant to run several ranks on a GPU.
  if (!oversubscribes_its_gpus(run)) return {.is_expected = true};
  // The fewest ranks on which the host's work would stay a quarter of the present time.
  const std::int64_t now = *run.details.get(facts::ranks_per_gpu);
  std::int64_t sharing = 1;
  while (sharing * 4 <= now &&
         4 * host_share(run) * static_cast<double>(now) > static_cast<double>(sharing))
    sharing *= 2;
  return best_first(
      fmt::format("Only {:.0f}% of the run is work on the host that more ranks would share.",
                  100 * host_share(run)),
      {ranks_on_each_gpu(run, sharing), switch_to_kokkos(run)});
}

Advice more_ranks_per_gpu(const Run& run) {
  constexpr std::int64_t enough = 8;
  constexpr double fewest_atoms_per_rank = 500;
  const Count now = run.details.get(facts::ranks_per_gpu);
  const auto can_split = [&](std::int64_t ways) {
    return !atoms_on_a_rank(run) ||
           *atoms_on_a_rank(run) >= fewest_atoms_per_rank * static_cast<double>(ways);
  };
  if (now >= enough || !can_split(2)) return {};
  if (!now || !run.gpus) {
    return Advice(
               "Run 4 to 8 ranks on each GPU, if it has fewer, so that more cores share the "
               "host's work.",
               {setting::more(Layout::ranks_per_gpu)})
        .append(start_mps(run));
  }
  return ranks_on_each_gpu(run, std::min(*now * (can_split(4) ? 4 : 2), enough),
                           ", so that more cores share the host's work");
}

CodeAdvice on_gpu_package_host_work(const Run& run) {
  if (is_on_host(run, "Pair")) {
    return best_first(
        "The pair style has no /gpu suffix.",
        {{"Add {}, and use a pair style that has a /gpu form.", {setting::flag("-sf", "gpu")}},
         switch_to_kokkos(run)});
  }
  std::string cause = "The GPU package leaves bonds, fixes and k-space's FFTs on the host.";
  if (const auto reason = run.details.get(lists_need_host); reason && is_on_host(run, "Neigh"))
    cause += " With " + *reason + ", it must build the neighbour lists there too.";
  std::vector remedies{more_ranks_per_gpu(run), switch_to_kokkos(run)};
  remedies.insert(share_of(run, "Neigh") > host_share(run) / 3 ? remedies.begin() : remedies.end(),
                  build_lists_on_gpu(run));
  if (share_of(run, "Kspace") > host_share(run) / 3) {
    remedies.emplace_back(
        "Lengthen the Coulomb cutoff by a fifth, which coarsens the grid at the same accuracy and "
        "so moves work from Kspace to the GPU.");
    remedies.push_back(overlap_kspace(run));
  }
  return best_first(cause, remedies);
}

CodeAdvice on_gpu_package_exchange(const Run& run) {
  const Count sharing = run.details.get(facts::ranks_per_gpu);
  CodeAdvice advice =
      best_first("", {sharing > 2 && run.gpus ? ranks_on_each_gpu(run, *sharing / 2) : Advice(),
                      use_fewer_gpus(run), switch_to_kokkos(run)});
  // Comm packs on the host, which more ranks speed up, and holds the wait for others' turns.
  advice.is_expected =
      oversubscribes_its_gpus(run) || share_of(run, "Comm") - waiting_share(run) < 0.5;
  return advice;
}

CodeAdvice on_copies(const Run& run) {
  const Advice kokkos = switch_to_kokkos(run);
  // Copies overlap the host's work unless it waits in Pair. Few atoms would starve KOKKOS too.
  const Count atoms = run.parameters.get(keys::atoms);
  const bool would_gain =
      share_of(run, "Pair") > 0.5 && (!atoms || *atoms >= atoms_for_a_gpu * run.gpus.value_or(1));
  return {.cause = "The GPU package copies positions and forces on every step.",
          .advice = kokkos,
          .is_expected = kokkos.empty() || !would_gain};
}

}  // namespace gpugap::lammps
