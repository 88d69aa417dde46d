#include "codes/qe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "advice/best_first.hpp"
#include "advice/mps.hpp"
#include "advice/qe_launch.hpp"
#include "codes/shares.hpp"
#include "findings/advisor.hpp"
#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "support/text.hpp"

// What the user guide and the source say can be done at run time, by release.
namespace gpugap::qe {
namespace {

using namespace setting;

/// More lose to the GPU's memory, and to waiting for each other's kernels.
constexpr std::int64_t most_ranks_per_gpu = 4;
constexpr std::int64_t most_gpus_in_a_node = 8;
constexpr std::int64_t most_useful_threads = 8;
/// Of the run. A smaller one lies within the error of the model of layouts.
constexpr double worthy_saving = 0.17;

/// A log that does not count its GPUs is taken to have one for each rank, if a node can have so
/// many.
Count gpus_of(const Run& run) {
  if (run.gpus > 0) return run.gpus;
  return run.nodes && run.ranks <= most_gpus_in_a_node * *run.nodes ? run.ranks : std::nullopt;
}

/// The same cores, in so many ranks.
Division on_ranks(const Division& now, std::int64_t ranks, const Run& run) {
  const std::int64_t most = run.details.get(has_openmp) == false ? 1 : most_useful_threads;
  return {.ranks = ranks,
          .threads = std::clamp<std::int64_t>(now.ranks * now.threads / ranks, 1, most),
          .pools = std::gcd(ranks, now.pools)};
}

enum class Pools { as_they_are, one, one_for_each_rank };

/// Empty if the run has as many ranks on a GPU as can help.
Advice more_ranks_per_gpu(const Run& run, Pools pools, std::string_view purpose) {
  const auto now = division_of(run);
  const Count gpus = gpus_of(run);
  if (!now || !gpus) {
    if (run.ranks && run.nodes && !gpus) return {};
    const std::array words{"", " in one pool,", " each in its own pool (-nk),"};
    Advice advice(
        fmt::format("On GPU nodes, run more ranks per GPU, up to {},{} {}.", most_ranks_per_gpu,
                    words.at(static_cast<std::size_t>(pools)), purpose),
        {launch(Layout::ranks_per_gpu, most_ranks_per_gpu)});
    if (pools == Pools::one_for_each_rank) advice.add("", {flag("-nk", "more")});
    return advice.append(start_mps(run));
  }
  // A job with one thread to a rank leaves idle cores that its log does not count.
  const std::int64_t cores_per_gpu = now->ranks * now->threads / *gpus;
  std::int64_t each =
      now->threads == 1 ? most_ranks_per_gpu : std::min(most_ranks_per_gpu, cores_per_gpu);
  const std::int64_t kpoints = shareable_kpoints(run);
  if (pools == Pools::one_for_each_rank && kpoints > 0) each = std::min(each, kpoints / *gpus);
  if (each * *gpus <= now->ranks) return {};

  Division wanted = on_ranks(*now, each * *gpus, run);
  if (pools != Pools::as_they_are) wanted.pools = pools == Pools::one ? 1 : wanted.ranks;
  Advice advice(run.details.get(has_mpi) == false ? "Build with MPI." : "");
  advice.append(advise_division(wanted, run, purpose));
  advice.add(fmt::format("That is {} ranks per GPU{}.", each,
                         run.gpus ? "" : ", if each rank now has its own GPU"));
  if (run.gpus) advice.add("", {launch(Layout::ranks_per_gpu, each)});
  if (wanted.ranks > now->ranks * now->threads) advice.add("Ask for a core for each rank.");
  return advice.append(start_mps(run));
}

/// Empty if the build or the log rules them out.
Advice more_threads(const Run& run, std::string_view purpose) {
  if (run.details.get(has_openmp) == false || run.threads >= most_useful_threads) return {};
  return {fmt::format("Give each rank {} cores, and as many threads (OMP_NUM_THREADS), {}.",
                      most_useful_threads, purpose),
          {launch(Layout::threads, most_useful_threads)}};
}

std::string sign_of_nonlocal_functional(const Run& run) {
  if (const auto name = run.parameters.get(input::functional))
    return "The functional " + *name + " has a nonlocal vdW term";
  return run.routine("vdW_kernel") != nullptr ? "The timer vdW_kernel shows a vdW-DF functional"
                                              : "The vdW timers show a vdW-DF functional";
}

CodeAdvice on_nonlocal_functional(const Run& run) {
  Advice ranks = more_ranks_per_gpu(run, Pools::one, "so that more cores share the host work");
  if (auto wanted = division_of(run); ranks.empty() && wanted && wanted->pools > 1) {
    wanted->pools = 1;
    ranks = advise_division(*wanted, run, "since every pool repeats the host work");
  }
  Advice threads = more_threads(run, "for the FFTs on the host");
  if (!ranks.empty()) ranks.add("More threads will not help the vdW loops, only their FFTs.");
  if (ranks.empty() && threads.empty())
    ranks = "Run this functional on CPU nodes, where more ranks share that work.";
  return best_first(
      sign_of_nonlocal_functional(run) + ", which has neither GPU nor OpenMP code up to QE 7.5.",
      {ranks, threads});
}

CodeAdvice on_host_work(const Run& run) {
  if (run.details.holds(uses_sirius)) return {};
  const double solver = std::max(share_of(run, "cdiaghg"), share_of(run, "rdiaghg"));
  if ((is_on_host(run, "cdiaghg") || is_on_host(run, "rdiaghg")) &&
      !(is_on_host(run, "v_of_rho") && share_of(run, "v_of_rho") > solver)) {
    return {"Ranks that share a diagonalisation do it on the host.",
            {"Use {}, which does it on the GPU.", {flag("-nd", std::int64_t{1})}}};
  }
  if (has_nonlocal_functional(run) && is_on_host(run, "v_of_rho"))
    return on_nonlocal_functional(run);
  const Advice ranks =
      more_ranks_per_gpu(run, Pools::as_they_are, "so that more cores share the host work");
  const Advice threads = is_on_host(run, "PAW_pot") ? more_threads(run, "for PAW_pot") : Advice();
  Names ports;
  const char* release = "";
  for (const auto& [clock, port, since] :
       {std::tuple{"v_of_rho", "v_of_rho from 7.0 and 7.2", "7.2"},
        {"mix_rho", "mix_rho in part from 7.3", "7.3"},
        {"PAW_pot", "PAW_pot from 7.4", "7.4"}}) {
    if (!is_on_host(run, clock)) continue;
    ports.emplace_back(port);
    release = since;
  }
  if (ports.empty()) return best_first("", {ranks, threads});
  return best_first(
      fmt::format("That is inferred from the release{}: QE has GPU code for {}.",
                  run.version.empty() ? " that the timers suggest" : " " + run.version,
                  join(ports, ", ")),
      {{fmt::format("Use QE {} or later, which moves it to the GPU.", release), {}},
       ranks,
       threads});
}

CodeAdvice on_few_cores(const Run& run) {
  CodeAdvice code = on_host_work(run);
  code.cause.clear();
  return code;
}

CodeAdvice on_small_calls(const Run& run) {
  std::string cause;
  if (const Count bands = run.parameters.get(input::bands); bands > 0) {
    cause =
        fmt::format("Each call has only {} of one k-point to work on.", counted(*bands, "band"));
  }
  if (run.parameters.get(input::gamma) == true || shareable_kpoints(run) == 1) {
    return {cause,
            "With one k-point, pools (-nk) cannot overlap the calls: this system is too small for "
            "a GPU."};
  }
  const Advice overlap =
      more_ranks_per_gpu(run, Pools::one_for_each_rank, "so that the pools' calls overlap");
  return {cause, Advice("This system is too small to fill a GPU.")
                     .append(overlap.empty() ? "Run it on CPU nodes." : overlap)};
}

CodeAdvice on_startup(const Run& run) {
  const Routine* kernel = run.routine("vdW_kernel");
  const Routine* start = run.routine("init_run");
  if (kernel != nullptr && start != nullptr &&
      kernel->seconds() > start->seconds().value_or(0) / 2) {
    return {fmt::format("{} of it is vdW_kernel, a table that is built once.",
                        format_seconds(*kernel->seconds())),
            {"More ranks build the table faster. It is a one-off cost, so judge a layout by its "
             "time per iteration.",
             {more(Layout::ranks)}}};
  }
  return {run.device == Device::gpu ? "That is likely the first calls of the GPU libraries." : "",
          "It is a one-off cost: judge by the time per iteration, or by a longer run."};
}

CodeAdvice on_layout(const Run& run) {
  constexpr std::size_t most_offered = 3;
  std::vector<Advice> remedies;
  for (const Gain& gain : better_layouts(run)) {
    if (remedies.size() == most_offered) break;
    remedies.push_back(advise_division(gain.layout, run, ""));
    if (gain.layout.pools > run.parameters.get(keys::pools) && !run.details.has(rank_memory_bytes))
      remedies.back().add("More pools need more memory.");
  }
  return best_first("", remedies);
}

/// The most that divide both the ranks and the k-points, if those are more than it has, and fit.
Advice more_pools(const Run& run, const Division& now) {
  const std::int64_t most = std::gcd(now.ranks, std::max<std::int64_t>(shareable_kpoints(run), 1));
  for (std::int64_t parts = 1; parts <= most / (now.pools + 1); ++parts) {
    const Division wanted{now.ranks, now.threads, most / parts};
    if (most % parts != 0 || !fits_in_memory(wanted, run)) continue;
    return advise_division(wanted, run, "so that fewer ranks share each FFT")
        .add(run.device == Device::gpu ? "More pools need more of each GPU's memory." : "");
  }
  return {};
}

/// On CPUs the same cores in half the ranks, and on GPUs half of the GPUs.
Advice halve_the_pools(const Run& run, const Division& now) {
  if (now.ranks_in_pool() % 2 != 0) return {};
  Division wanted{now.ranks / 2, now.threads, now.pools};
  if (run.device == Device::cpu && run.details.holds(has_openmp)) wanted.threads *= 2;
  return advise_division(wanted, run, "so that fewer ranks share each FFT");
}

CodeAdvice on_exchange(const Run& run) {
  const auto now = division_of(run);
  // A pool of one rank only reorders its data.
  if (now && now->ranks_in_pool() == 1) return {.is_expected = true};
  CodeAdvice code;
  if (const auto gains = better_layouts(run);
      !gains.empty() && gains[0].saves_s > worthy_saving * *run.wall_s) {
    code = on_layout(run);
  } else if (now && is_modelled(run)) {
    // No layout avoids it, and within a node it is little more than copying.
    if (run.nodes == 1 && run.device == Device::cpu) return {.is_expected = true};
    code.advice = halve_the_pools(run, *now);
  } else if (now) {
    code = best_first("", {more_pools(run, *now), halve_the_pools(run, *now)});
  } else if (run.parameters.get(input::gamma) != true) {
    code.advice = {
        "Use more pools (-nk) if the k-points allow it, so that fewer ranks share each FFT.",
        {flag("-nk", "more")}};
  }
  // The log tells of it from 7.0 on.
  if (run.device == Device::gpu && !run.version.empty() && release_of(run) >= 700 &&
      !run.details.has(facts::gpu_aware_mpi))
    code.otherwise.emplace_back("Build with GPU-aware MPI: the log shows none.");
  code.symptom_of = {"slow_layout"};
  return code;
}

CodeAdvice on_shared_gpu(const Run& run) {
  Advice fewer_ranks("Run one rank per GPU, and give the other cores to OMP_NUM_THREADS.");
  if (const auto now = division_of(run); now && run.gpus > 0)
    fewer_ranks = advise_division(on_ranks(*now, *run.gpus, run), run, "which is one rank per GPU");
  fewer_ranks.add("", {launch(Layout::ranks_per_gpu, std::int64_t{1})});
  return best_first("", {fewer_ranks, start_mps(run)});
}

/// pw.x also warns when each rank is shown only its own GPU. A finished run has the finding.
std::string remark_on_shared_gpus(const Run& run) {
  if (!run.details.holds(facts::warned_of_gpu_sharing) || run.is_timed() ||
      (!run.gpus && gpus_of(run)) || (run.gpus && run.ranks <= run.gpus))
    return "";
  return fmt::format(
      "was warned by pw.x of high GPU oversubscription{}. Every rank takes GPU memory, which can "
      "end a job: run one rank per GPU",
      run.ranks && run.nodes
          ? fmt::format(", with {} on {}", counted(*run.ranks, "rank"), counted(*run.nodes, "node"))
          : "");
}

std::string remark_on_functional(const Run& run) {
  if (run.device != Device::cpu || !has_nonlocal_functional(run)) return "";
  return "has a nonlocal vdW functional, which has no GPU code up to QE 7.5. On a GPU node that "
         "part of v_of_rho would stay on the host, with far fewer ranks to share it";
}

Advice hint_at_pools(const Run& run) {
  constexpr std::int64_t several = 4;
  if (run.parameters.get(keys::pools) != 1 || !run.ranks) return {};
  std::int64_t pools = 1;
  if (!is_modelled(run)) {
    if (run.ranks >= several && shareable_kpoints(run) >= several && run.is_timed())
      pools = std::gcd(*run.ranks, shareable_kpoints(run));
  } else if (const std::vector<Gain> gains = better_layouts(run); !gains.empty()) {
    const auto& [layout, saves_s] = gains.front();
    if (layout.ranks == run.ranks && saves_s >= worthy_saving * *run.wall_s &&
        saves_s < least_layout_loss * *run.wall_s)
      pools = layout.pools;
  }
  if (pools == 1) return {};
  return {fmt::format(
              "uses no pools for {} on {} ranks; {{}} would probably be faster, memory allowing",
              counted(shareable_kpoints(run), "k-point"), *run.ranks),
          {flag("-nk", pools)}};
}

Names remarks(const Run& run) {
  Names list{remark_on_shared_gpus(run), remark_on_functional(run)};
  if (run.details.get(converged) == false) list.emplace_back("stopped before it converged");
  std::erase(list, "");
  return list;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"host_fallback", on_host_work},
                 {"too_few_host_cores", on_few_cores},
                 {"small_calls", on_small_calls},
                 {"startup", on_startup},
                 {"slow_layout", on_layout},
                 {"exchange_bound", on_exchange},
                 {"gpu_oversubscribed", on_shared_gpu}},
          .remarks = remarks,
          .hints = [](const Run& run) { return std::vector{hint_at_pools(run)}; },
          .in_force = flags_in_force,
          .corrected = launch_line};
}

}  // namespace gpugap::qe
