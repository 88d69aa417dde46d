#include "advice/gromacs/offload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advice/best_first.hpp"
#include "advice/gromacs/launch.hpp"
#include "codes/shares.hpp"
#include "support/text.hpp"

// The limits are those of decidegpuusage.cpp in each release.
namespace gpugap::gromacs {
namespace {

using namespace setting;

/// A flag is worth naming for work that takes this share of the run.
constexpr double worth_moving = 0.1;

double host_share(const Run& run, std::initializer_list<const char*> rows) {
  double sum = 0;
  for (const char* row : rows) sum += is_on_host(run, row) ? share_of(run, row) : 0;
  return sum;
}

double pme_share(const Run& run) { return host_share(run, {"PME mesh", "Wait + Recv. PME F"}); }
double update_share(const Run& run) {
  return host_share(run, {"Update", "Constraints", "NB X/F buffer ops."});
}
double search_share(const Run& run) {
  return host_share(run, {"Domain decomp.", "Neighbor search"});
}

/// Empty if this build has the task's GPU code.
std::string lacking_in_build(const Run& run, std::int64_t since, std::int64_t with_sycl_since) {
  const auto api = run.details.get(gpu_api);
  if (api == "OpenCL") return "An OpenCL build has no GPU code for it.";
  const std::int64_t first = api == "SYCL" ? with_sycl_since : since;
  return release_of(run) < first ? fmt::format("That needs GROMACS {} or later.", first) : "";
}

std::string reasons(const Run& run, const RunFact<Names>& fact) {
  return join(run.details.get(fact).value_or(Names()), " ");
}

std::string pme_obstacle(const Run& run) {
  constexpr std::int64_t most_gpus_for_one_pme_rank = 8;
  if (release_of(run) < 2018) return "That needs GROMACS 2018 or later.";
  if (release_of(run) < 2021 &&
      run.parameters.find_as<std::string>("free_energy").value_or("no") != "no")
    return "With perturbed charges, that needs GROMACS 2021 or later.";
  if (run.gpus > most_gpus_for_one_pme_rank) return "One GPU could not do PME for so many GPUs.";
  return reasons(run, against_gpu_pme);
}

std::string bonded_obstacle(const Run& run) {
  const std::string lacking = lacking_in_build(run, 2019, 2023);
  return lacking.empty() ? reasons(run, against_gpu_bonded) : lacking;
}

std::string update_obstacle(const Run& run, Count ranks) {
  if (std::string lacking = lacking_in_build(run, 2020, 2022); !lacking.empty()) return lacking;
  if (release_of(run) == 2020 && ranks > 1) return "On several ranks, that needs GROMACS 2021.";
  return reasons(run, against_gpu_update);
}

/// On one GPU, the ranks that shared out PME on the host are then only in the way.
Count ranks_for_gpu_pme(const Run& run) {
  if (run.gpus == 1) return 1;
  if (!run.ranks || can_start(run, *run.ranks, true)) return run.ranks;
  Count ranks = best_ranks(run, true).value_or(*run.ranks);
  while (!run.gpus && !can_start(run, *ranks, true)) *ranks /= 2;
  return ranks;
}

/// The line of the .mdp file that removes all the obstacles, if one does.
Advice fix_input(const Run& run) {
  Advice advice;
  for (const std::string& reason : run.details.get(against_gpu_update).value_or(Names())) {
    if (contains(reason, "coupled constraints") || contains(reason, "update groups")) {
      if (std::ranges::count(advice.settings(), "constraints", &Setting::name) == 0)
        advice.add("Set {}, if the force field was made for that.",
                   {input_key("constraints", "h-bonds")});
    } else if (contains(reason, "Nose-Hoover")) {
      advice.add("Set {}.", {input_key("tcoupl", "v-rescale")});
    } else if (contains(reason, "SHAKE")) {
      advice.add("Set {}.", {input_key("constraint-algorithm", "lincs")});
    } else {
      return {};
    }
  }
  if (advice.empty() || !lacking_in_build(run, 2020, 2022).empty()) return {};
  return Advice("The update can move only if the .mdp file changes, which changes the simulation.")
      .append(advice)
      .add(release_of(run) >= 2023 ? "After grompp, mdrun moves it by itself, unless told not to."
                                   : "Only after that, and grompp, can mdrun be told to move it.");
}

Advice search_less(const Run& run) {
  constexpr std::int64_t usual = 100;
  constexpr std::int64_t most = 400;
  const Names words = run.details.get(arguments).value_or(Names());
  const auto given = std::ranges::find(words, "-nstlist");
  const Count asked = words.end() - given > 1 ? parse_integer(given[1]) : std::nullopt;
  const std::int64_t now = run.details.get(nstlist).value_or(asked > 0 ? *asked : usual);
  if (search_share(run) < worth_moving || run.details.has(nstlist_is_fixed) || now >= most)
    return {};
  return {"Search for pairs less often, with {}. That costs no accuracy.",
          {flag("-nstlist", 2 * now < usual ? usual : std::min(3 * now, most))}};
}

Names obstacles_in(const Run& run) {
  Names told;
  const auto tell = [&](double share, const char* what, const std::string& why) {
    if (share >= worth_moving && !why.empty()) told.push_back(fmt::format("{} {}", what, why));
  };
  tell(pme_share(run), "PME cannot move to the GPU.", pme_obstacle(run));
  if (!run.details.holds(bonded_on_gpu))
    tell(host_share(run, {"Force"}), "The bonded terms cannot move.", bonded_obstacle(run));
  const std::string why = update_obstacle(run, run.ranks);
  if (run.details.holds(update_was_refused)) {
    tell(update_share(run), "mdrun keeps the update on the host, and says why:", '"' + why + '"');
  } else {
    tell(update_share(run), "The update cannot move to the GPU.", why);
  }
  if (search_share(run) >= worth_moving) told.emplace_back("The pair search has no GPU code.");
  return told;
}

}  // namespace

double host_work_share(const Run& run) {
  return pme_share(run) + update_share(run) + search_share(run) + host_share(run, {"Force"});
}

Advice offloads_for(const Run& run) {
  Advice advice;
  const bool moves_pme = pme_share(run) >= worth_moving && pme_obstacle(run).empty();
  const Count ranks = moves_pme ? ranks_for_gpu_pme(run) : run.ranks;
  if (moves_pme) {
    Settings flags{flag("-pme", "gpu")};
    if (ranks > 1 && ranks == run.ranks) flags.push_back(flag("-npme", std::int64_t{1}));
    advice.add(
        flags.size() > 1 ? "Give PME to a GPU, with {} {}." : "Give PME to the GPU, with {}.",
        flags);
    if (ranks != run.ranks) advice.append(on_ranks(run, *ranks, true));
  }
  if (host_share(run, {"PME 3D-FFT", "PME solve"}) >= worth_moving &&
      (uses_cuda(run) || release_of(run) >= 2023))
    advice.add("Give it PME's FFTs too, with {}.", {flag("-pmefft", "gpu")});
  if (host_share(run, {"Force"}) >= worth_moving && !run.details.holds(bonded_on_gpu) &&
      bonded_obstacle(run).empty())
    advice.add("Move the bonded terms with {}.", {flag("-bonded", "gpu")});
  // Once PME has moved, even a small update is much of what is left.
  const bool pme_ranks_on_host =
      !moves_pme && run.routine("PME mesh *") != nullptr && !run.details.holds(pme_on_gpu);
  if (update_share(run) >= (moves_pme ? worth_moving / 4 : worth_moving) && !pme_ranks_on_host &&
      update_obstacle(run, ranks).empty())
    advice.add(
        "Move the update with {}, which also removes each step's copies, and so can save more than "
        "its rows take.",
        {flag("-update", "gpu")});
  return advice;
}

CodeAdvice on_host_work(const Run& run) {
  Names causes = obstacles_in(run);
  if (is_on_host(run, "Wait + Recv. PME F"))
    causes.emplace_back("Wait + Recv. PME F is the wait for PME ranks that have no GPU.");
  if (host_share(run, {"Force"}) >= worth_moving) {
    causes.push_back(
        fmt::format("In a GPU run, Force is only the {}free-energy terms, restraints and the like.",
                    run.details.holds(bonded_on_gpu) ? "" : "bonded terms, "));
  }
  if (run.details.has(pinned_from_outside) && run.threads > 1 &&
      update_share(run) > 3 * worth_moving)
    causes.emplace_back("The launcher bound the threads: check that each has a core of its own.");
  // Idle cores can speed up the pair search at no cost to the GPU.
  const bool has_idle_cores = !run.details.has(pinned_from_outside) && run.cores &&
                              run.details.get(facts::cores_available) >= 2 * *run.cores;
  const Advice threads = has_idle_cores ? with_more_threads(run) : Advice();
  const bool update_matters = update_share(run) >= std::max(worth_moving, host_work_share(run) / 3);
  Advice flags = offloads_for(run);
  if (!flags.empty() && !run.parameters.contains("integrator"))
    flags.add("The input is not shown; if it rules that out, mdrun stops at once and says why.");
  if (threads.empty()) flags.append(search_less(run));
  CodeAdvice told =
      best_first(join(causes, " "), {flags, update_matters ? fix_input(run) : Advice(), threads,
                                     threads.empty() ? Advice() : search_less(run)});
  if (told.advice.empty())
    told.advice = "No option moves this work. Only more or faster cores shorten it.";
  return told;
}

}  // namespace gpugap::gromacs
