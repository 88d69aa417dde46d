#include "codes/gromacs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advice/best_first.hpp"
#include "advice/gromacs/launch.hpp"
#include "advice/gromacs/offload.hpp"
#include "codes/shares.hpp"
#include "support/text.hpp"

// What mdrun's source, and its guide "Getting good performance from mdrun", say can be done.
namespace gpugap::gromacs {
namespace {

using namespace setting;

constexpr std::int64_t most_useful_threads = 8;

bool gpu_has_pme(const Run& run) { return run.details.holds(pme_on_gpu); }

/// On the same cores, with up to 8 threads each. Empty if it has that already.
Advice more_ranks(const Run& run) {
  if (!(run.ranks > 1 && run.threads > 2 * most_useful_threads) || !run.cores) return {};
  std::int64_t ranks = *run.cores / most_useful_threads;
  // Whole multiples keep the ranks even over the nodes and the GPUs.
  ranks -= ranks % *run.ranks;
  return can_start(run, ranks, gpu_has_pme(run)) ? on_ranks(run, ranks, gpu_has_pme(run))
                                                 : Advice();
}

/// On the same cores. Empty if the ranks would then have too many threads.
Advice half_the_ranks(const Run& run) {
  if (!(run.ranks >= 4) || !run.threads || *run.threads * 2 > most_useful_threads ||
      *run.ranks % 2 != 0 || !can_start(run, *run.ranks / 2, false) ||
      run.parameters.get(input::pme_ranks) > 0)
    return {};
  return on_ranks(run, *run.ranks / 2, false);
}

Advice less_hardware(const Run& run) {
  constexpr double much_host_work = 0.2;
  if (run.device == Device::cpu)
    return {"Use fewer cores, which saves allocation, though it may not save time.",
            {fewer(Layout::ranks)}};
  // Each GPU comes with cores, which the host's work would then lack.
  if (run.gpus == 1 || host_work_share(run) >= much_host_work) return {};
  if (!run.gpus)
    return {"Run one rank on each GPU, and on fewer GPUs if it has that already.",
            {fewer(Layout::ranks)}};
  return {"Use fewer GPUs, or give each its own simulation (-multidir).", {fewer(Layout::gpus)}};
}

CodeAdvice on_few_cores(const Run& run) {
  CodeAdvice told = best_first("", {with_more_threads(run), more_ranks(run)});
  if (run.details.has(pinned_from_outside))
    told.cause = "The launcher bound the threads: check that each has a core of its own.";
  if (told.advice.empty()) told.advice = "Give each rank more cores, and as many threads (-ntomp).";
  return told;
}

CodeAdvice on_uneven_domains(const Run& run) {
  Advice balance;
  if (run.details.get(load_balancing).value_or("off") == "off")
    balance.add("Let mdrun balance them, with {}.", {flag("-dlb", "yes")});
  return best_first("That is mdrun's own figure, for uneven domains.",
                    {balance, half_the_ranks(run), less_hardware(run)});
}

/// As many as would take as long as the PP ranks.
Advice even_pme_ranks(const Run& run, double load) {
  const Count now = run.parameters.get(input::pme_ranks);
  if (!now || !run.ranks) return {};
  const double work = load * static_cast<double>(*now);
  const double share = work / (work + static_cast<double>(*run.ranks - *now));
  // mdrun needs a common divisor with the PP ranks, and allows half at most.
  std::int64_t best = *now;
  const auto miss = [&](std::int64_t count) {
    return std::abs(static_cast<double>(count) / static_cast<double>(*run.ranks) - share);
  };
  for (const auto& [some, all] :
       {std::pair{1, 2}, {3, 8}, {1, 3}, {1, 4}, {1, 5}, {1, 6}, {1, 8}, {1, 10}, {1, 16}}) {
    const std::int64_t count = *run.ranks / all * some;
    if (*run.ranks % all == 0 && miss(count) < miss(best)) best = count;
  }
  if (best == *now) return {};
  return {fmt::format("Use {} PME ranks: {{}}.", best > *now ? "more" : "fewer"),
          {flag("-npme", best)}};
}

CodeAdvice on_gpu_pme_rank(const Run& run) {
  if (waits_for_pme(run)) {
    return {"The PP ranks wait for PME, in Wait + Recv. PME F.",
            {"More PP ranks cannot help, and fewer GPUs would cost less for nearly the same speed.",
             {fewer(Layout::gpus)}}};
  }
  CodeAdvice told = best_first(
      fmt::format("The PME rank has a GPU to itself, and is idle for {:.0f}% of the run: it waits "
                  "for the PP ranks, which are the bottleneck.",
                  100 * share_of(run, "PME wait for PP *")),
      {best_ranks(run, true) > run.ranks ? Advice("Give that GPU some of the PP work.")
                                               .append(on_ranks(run, *best_ranks(run, true), true))
                                         : Advice(),
       less_hardware(run)});
  told.is_expected = told.advice.empty();
  told.follows = {"host_fallback", "exchange_bound"};
  return told;
}

CodeAdvice on_imbalance(const Run& run) {
  const double domains_s = run.details.get(domain_wait_percent).value_or(0) / 100 * *run.wall_s;
  if (run.details.get(facts::imbalance_s) <= 1.001 * domains_s) return on_uneven_domains(run);
  if (gpu_has_pme(run)) return on_gpu_pme_rank(run);
  constexpr std::int64_t few_ranks = 18;  // Up to here, mdrun itself sets none apart.
  const double load = run.details.get(pme_load).value_or(
      waits_for_pme(run) ? 1 / (1 - std::min(share_of(run, "Wait + Recv. PME F"), 0.9)) : 1);
  Advice otherwise = less_hardware(run);
  if (run.ranks <= few_ranks)
    otherwise = {"Let every rank do both PP and PME, with {}.", {flag("-npme", std::int64_t{0})}};
  return best_first(load > 1 ? "The PP ranks wait for the PME ranks."
                             : "That is mdrun's own figure: the PME ranks wait for the PP ranks, "
                               "which are the bottleneck.",
                    {even_pme_ranks(run, load), otherwise});
}

Advice exchange_directly(const Run& run) {
  const Settings variables = direct_comm(run);
  if (variables.empty() || run.version.empty() || run.details.holds(facts::gpu_aware_mpi) ||
      run.details.has(against_direct_comm))
    return {};
  Advice advice;
  if (release_of(run) >= 2025) {
    advice.add(fmt::format("Unset {} if it is set, so that the GPUs exchange data directly.",
                           variables[0].name),
               variables);
  } else {
    advice.add(fmt::format("Let the GPUs exchange data directly, with {}.",
                           join(Names(variables.size(), "{}"), " ")),
               variables);
  }
  if (!run.details.holds(thread_mpi))
    advice.add("That needs a GPU-aware MPI; Cray's also needs GMX_FORCE_GPU_AWARE_MPI=1.");
  return advice;
}

CodeAdvice on_exchange(const Run& run) {
  if (run.device == Device::cpu) return best_first("", {half_the_ranks(run), less_hardware(run)});
  const Count best = best_ranks(run, gpu_has_pme(run));
  Advice fewer_ranks;
  // Where PME is on the host, its ranks gain more by distributing it than they lose in exchanging.
  const bool distributes_pme = share_of(run, "PME mesh") > share_of(run, "Comm. coord.") +
                                                               share_of(run, "Wait + Comm. F") +
                                                               share_of(run, "Wait GPU NB nonloc.");
  if (best && best < run.ranks && !distributes_pme)
    fewer_ranks = on_ranks(run, *best, gpu_has_pme(run));
  // With the update on the host, the coordinates are there anyway, and little is gained.
  const Advice directly = run.details.holds(update_on_gpu) ? exchange_directly(run) : Advice();
  CodeAdvice told = best_first("On GPUs these rows also include waits for kernels.",
                               {run.gpus == 1 ? fewer_ranks : directly,
                                run.gpus == 1 ? directly : fewer_ranks, less_hardware(run)});
  for (const std::string& reason : run.details.get(against_direct_comm).value_or(Names()))
    told.cause += " They cannot exchange data directly. " + reason;
  told.is_expected = told.advice.empty();
  return told;
}

/// Staging alone is worth a finding only where it can be ended.
CodeAdvice on_staging(const Run& run) {
  CodeAdvice told = on_exchange(run);
  told.is_expected = exchange_directly(run).empty();
  return told;
}

/// A graph needs the whole step on the GPU.
Advice fewer_launches(const Run& run) {
  Advice advice = offloads_for(run);
  const bool is_resident = run.details.holds(update_on_gpu) && share_of(run, "Force") < 0.05 &&
                           (gpu_has_pme(run) || !has_pme(run));
  if (is_resident && uses_cuda(run) && release_of(run) >= 2023 && !run.details.holds(uses_graphs) &&
      (run.ranks == 1 || run.details.holds(thread_mpi)))
    advice.add(run.details.has(gpu_api)
                   ? "Replay each step as a graph, with {}."
                   : "With a CUDA build from 2023 on, {} replays each step as a graph.",
               {variable("GMX_CUDA_GRAPH", "1")});
  return advice;
}

CodeAdvice on_short_steps(const Run& run) {
  CodeAdvice told =
      best_first("", {run.gpus > 1 ? less_hardware(run) : Advice(), fewer_launches(run),
                      "Let several simulations share the GPU (gmx_mpi mdrun -multidir)."});
  told.follows = {"gpu_oversubscribed", "host_fallback"};
  return told;
}

CodeAdvice on_launches(const Run& run) {
  CodeAdvice told = on_short_steps(run);
  told.cause = "A Launch row also grows when the GPU's queue is full.";
  return told;
}

CodeAdvice on_shared_gpu(const Run& run) {
  const Count best = best_ranks(run, gpu_has_pme(run));
  if (!best || best >= run.ranks) return {.is_expected = true};
  // Ranks that share out PME on the host are needless once it has moved.
  const Advice offloads = offloads_for(run);
  const bool moves_pme = std::ranges::count(offloads.settings(), "-pme", &Setting::name) > 0;
  return best_first("", {moves_pme && run.gpus == 1 ? offloads : Advice(),
                         on_ranks(run, *best, gpu_has_pme(run))});
}

CodeAdvice on_unpinned(const Run& run) {
  Advice advice("Bind each thread to a core.", {launch(Layout::bound, true)});
  if (!was_given(run, "-pin", "on")) {
    return {.advice =
                advice.add("Give mdrun {}. If jobs share the node, give each its own -pinoffset.",
                           {flag("-pin", "on")})};
  }
  return {
      "mdrun was asked to pin them and could not, as happens where a job has only part of a node.",
      advice.add("Ask for the whole node, or let OpenMP bind them, with {} {}.",
                 {variable("OMP_PROC_BIND", "close"), variable("OMP_PLACES", "cores")})};
}

Names remarks(const Run& run) {
  Names list;
  if (run.is_timed() && gpu_wait_s(run) > 0.1 * *run.wall_s) {
    list.push_back(fmt::format(
        "waits {} for its GPU, in the rows named Wait{}. GPU work is asynchronous, so those show "
        "where the host stopped, not which kernel was slow. Force is only the host's part",
        format_seconds(gpu_wait_s(run)),
        run.details.holds(facts::gpu_aware_mpi) ? ", and with direct GPU communication in Comm. too"
                                                : ""));
  }
  if (const auto row = run.details.get(misplaced_row); row && share_of(run, *row) > 0.02) {
    list.push_back(
        fmt::format("prints {} without a star, though it is the PME rank's time. With it the rows "
                    "can add up to more than the total, so it is left out of them",
                    *row));
  }
  if (!more_ranks(run).empty()) {
    list.push_back(
        fmt::format("has {} threads per rank; with several ranks, up to {} is usually best",
                    *run.threads, most_useful_threads));
  }
  if (run.device == Device::gpu && !run.gpus && run.nodes && run.ranks > *run.nodes &&
      !run.details.has(is_one_of_several) && run.details.has(gpu_api)) {
    list.push_back(
        fmt::format("has {} ranks on a node that each see one GPU. The log cannot tell whether it "
                    "is the same one",
                    *run.ranks / *run.nodes));
  }
  for (const std::string& warning : run.details.get(warnings).value_or(Names()))
    list.push_back("has this warning from mdrun: \"" + warning + '"');
  if (run.details.get(pinned) == false && !run.details.has(facts::threads_not_bound))
    list.emplace_back(
        "did not pin its threads, as mdrun notes, since it uses only some of the cores");
  return list;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"host_fallback", on_host_work},
                 {"too_few_host_cores", on_few_cores},
                 {"load_imbalance", on_imbalance},
                 {"exchange_bound", on_exchange},
                 {"exchange_bound staged", on_staging},
                 {"small_calls", on_short_steps},
                 {"launch_bound", on_launches},
                 {"gpu_oversubscribed", on_shared_gpu},
                 {"threads_unpinned", on_unpinned}},
          .remarks = remarks,
          .in_force = settings_in_force,
          .corrected = corrected_command};
}

}  // namespace gpugap::gromacs
