#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advice/lammps/parts.hpp"
#include "support/text.hpp"

namespace gpugap::lammps {
namespace {

using setting::Layout;

bool has_threaded_styles(const Run& run) { return run.details.has(style_suffix); }

Advice layout(std::int64_t ranks, std::int64_t threads, std::string_view rest = "") {
  return {fmt::format("Run {} with OMP_NUM_THREADS={}{}.", counted(ranks, "rank"), threads, rest),
          {setting::launch(Layout::ranks, ranks), setting::launch(Layout::threads, threads)}};
}

Advice threaded_styles() {
  return {"Add {}, so that the forces use the threads. That needs the OPENMP package.",
          {setting::flag("-sf", "omp")}};
}

/// The same cores in half as many ranks, which have fewer ghost atoms to exchange.
Advice trade_ranks_for_threads(const Run& run) {
  if (!run.threads || !(run.ranks > 2) || *run.ranks % 2 != 0) return {};
  Advice advice = layout(*run.ranks / 2, *run.threads * 2);
  return has_threaded_styles(run) ? advice : advice.append(threaded_styles());
}

}  // namespace

CodeAdvice on_idle_threads(const Run& run) {
  constexpr double fewest_atoms_per_rank = 200;
  if (!run.ranks) return {};
  const Advice more_ranks =
      layout(*run.ranks * *run.threads, 1, ", if the job has that many cores");
  const bool scales = atoms_on_a_rank(run).value_or(INFINITY) >=
                      fewest_atoms_per_rank * static_cast<double>(*run.threads);
  if (has_threaded_styles(run)) {
    // Ranks that wait for a slower one would only wait in greater numbers.
    return {.cause = "LAMMPS exchanges atoms on one thread.",
            .advice = more_ranks,
            .is_expected = !scales || waiting_share(run) > share_of(run, "Comm") / 2};
  }
  std::string cause = "Only styles with a suffix such as /omp use threads, and the log shows none.";
  if (run.routine("Kspace") != nullptr) cause += " At most the FFTs within Kspace do.";
  return best_first(cause, scales ? std::vector{more_ranks, threaded_styles()}
                                  : std::vector{threaded_styles(), more_ranks});
}

CodeAdvice on_shared_cores(const Run& run) {
  constexpr double nearly_a_core = 0.85;
  const Seconds cpu_s = run.details.get(facts::cpu_s);
  if (!cpu_s || !run.ranks || !run.threads) return {};
  const double cores_each = *cpu_s / *run.wall_s;
  const Advice bind(
      fmt::format("If the job has {0}, give each rank {1}: srun -c {1}, or mpirun --map-by "
                  "slot:PE={1}.",
                  counted(*run.ranks * *run.threads, "core"), *run.threads),
      {});
  if (cores_each < nearly_a_core) {
    const std::int64_t cores = std::llround(cores_each * static_cast<double>(*run.ranks));
    if (cores < 1 || cores >= *run.ranks)
      return {.advice = "Run on cores that no other process uses."};
    return best_first("", {layout(cores, 1, ", since that is how many cores they got"), bind});
  }
  const std::int64_t threads = std::max<std::int64_t>(std::llround(cores_each), 1);
  if (threads >= *run.threads) return {.advice = bind};
  // Open MPI binds each of one or two ranks to a single core, however many there are.
  if (*run.ranks <= 2 && threads == 1) return best_first("", {bind, layout(*run.ranks, threads)});
  return best_first("", {layout(*run.ranks, threads), bind});
}

CodeAdvice on_cpu_exchange(const Run& run) {
  constexpr double many_atoms = 10'000;
  const double exchanging = share_of(run, "Comm") - waiting_share(run);
  // Half as many ranks compute for twice as long, which pays only if exchanging is most of the run.
  const bool pays = exchanging > 0.5;
  const bool has_many_atoms =
      atoms_on_a_rank(run) > many_atoms && !run.details.has(facts::device_not_shown);
  Advice fewer_ranks("Use fewer ranks, so that each has more atoms.",
                     {setting::fewer(Layout::ranks)});
  if (run.ranks && run.threads) fewer_ranks = layout((*run.ranks + 1) / 2, *run.threads);
  CodeAdvice advice =
      has_many_atoms
          ? best_first("That is unusual with so many atoms per rank.",
                       {"Check that MPI uses the fast network, and that each rank is bound to a "
                        "core of its own.",
                        trade_ranks_for_threads(run)})
          : best_first("", {fewer_ranks, trade_ranks_for_threads(run)});
  advice.is_expected = exchanging < share_of(run, "Comm") / 2 || !(pays || has_many_atoms);
  advice.symptom_of = {"cpu_oversubscribed", "threads_idle"};
  return advice;
}

}  // namespace gpugap::lammps
