#include "codes/abacus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advice/best_first.hpp"
#include "advice/mps.hpp"
#include "codes/shares.hpp"
#include "findings/advisor.hpp"

// What ABACUS's manual says of its GPU builds and of INPUT's keys.
namespace gpugap::abacus {
namespace {

using namespace setting;

bool has_plane_waves(const Run& run) { return run.parameters.get(basis) == plane_waves; }
bool has_rocm(const Run& run) { return run.details.get(facts::gpu_vendor) == amd_gpu; }

/// INPUT has no equals signs, so its lines are not as settings are typed.
Advice put_line(const char* key, const Value& value, std::string_view why) {
  return {fmt::format("Put the line \"{} {}\" in INPUT{}.", key, to_string(value), why),
          {input_key(key, value)}};
}

bool any_on_host(const Run& run, std::string_view part) {
  return std::ranges::any_of(run.routines, [&](const Routine& timer) {
    return contains(timer.name, part) && is_on_host(run, timer.key());
  });
}

/// The k-points that the pools share out, among which each spin counts.
Count pooled_kpoints(const Run& run) {
  const Count count = run.parameters.get(kpoints);
  return count && run.parameters.get(spin) == 2 ? Count(2 * *count) : count;
}

/// For plane waves on CPUs: the most pools that divide the ranks, and leave few of them idle.
Count better_kpar(const Run& run) {
  constexpr std::int64_t most_tried = 1024;
  constexpr double least_use = 0.9;
  const Count count = run.parameters.get(kpoints);
  if (!has_plane_waves(run) || run.device == Device::gpu || !run.ranks || !count)
    return std::nullopt;
  for (std::int64_t pools = std::min({*run.ranks, *count, most_tried});
       pools > run.parameters.get(keys::pools).value_or(1); --pools) {
    const std::int64_t rounds = (*count + pools - 1) / pools;
    if (*run.ranks % pools == 0 &&
        static_cast<double>(*count) >= least_use * static_cast<double>(rounds * pools))
      return pools;
  }
  return std::nullopt;
}

const char* block_solver(const Run& run) {
  return run.version.empty() || is_before(run, 3, 9) ? "dav" : "dav_subspace";
}

/// Empty if the node has few cores to spare. Half of its hardware threads may be hyperthreads.
Advice more_threads(const Run& run) {
  const Count limit = run.details.get(hardware_threads);
  const Count ranks = run.details.get(local_ranks);
  if (!limit || !(ranks > 0) || !run.threads) {
    return {"Give each rank all of its share of the node's physical cores, in OMP_NUM_THREADS.",
            {more(Layout::threads)}};
  }
  const std::int64_t threads = *limit / 2 / *ranks;
  if (2 * threads < 3 * *run.threads) return {};
  return {fmt::format("Give each rank {} cores, and export OMP_NUM_THREADS={}: the run uses {} of "
                      "the node's {} hardware threads.",
                      threads, threads, *ranks * *run.threads, *limit),
          {launch(Layout::threads, threads)}};
}

Advice free_threads(const Run& run) {
  if (!(run.threads > 1)) return {};
  return {fmt::format("Check that each rank's threads are not bound to one core: launch with srun "
                      "--cpus-per-task={0}, or mpirun --map-by slot:PE={0}.",
                      *run.threads),
          {}};
}

Advice more_ranks(const Run& run) {
  // With plane waves, each pool repeats the work on the density and the potential.
  if (has_plane_waves(run) || run.ranks > run.gpus.value_or(run.ranks.value_or(0))) return {};
  return Advice(
             "If the GPU has memory to spare, run two ranks on each, with half the threads.",
             {launch(Layout::ranks_per_gpu, std::int64_t{2}),
              run.threads > 1 ? launch(Layout::threads, *run.threads / 2) : fewer(Layout::threads)})
      .append(start_mps(run));
}

Advice move_to_gpu(const Run& run) {
  Advice advice;
  for (const Routine& timer : run.routines) {
    if (!timer.details.holds(facts::routine::movable) || !is_on_host(run, timer.key())) continue;
    const bool solves = timer.kind == Kind::eigensolver;
    const char* key = solves ? solver.name : "device";
    if (std::ranges::count(advice.settings(), key, &Setting::name) > 0) continue;
    advice.append(solves ? put_line(key, "cusolver", ", to solve on the GPU")
                         : put_line(key, "gpu", ", for the grid integrals"));
  }
  return advice;
}

CodeAdvice on_host_work(const Run& run) {
  if (has_rocm(run) && !has_plane_waves(run)) {
    return {"The LCAO basis has GPU code for CUDA only, and this is a ROCm or DCU build.",
            "Run this job on CPU nodes, or on NVIDIA GPUs."};
  }
  std::string cause = has_plane_waves(run)
                          ? "With plane waves, the potential and the mixing stay on the host."
                          : "With LCAO, the GPU does only the grid integrals and the eigensolver.";
  if (any_on_host(run, "Exx_LRI")) cause += " Exact exchange has no GPU code.";
  const bool is_old = is_before(run, 3, 8) && any_on_host(run, "::cal_gint_");
  std::vector<Advice> remedies{
      move_to_gpu(run),
      is_old ? "Use ABACUS 3.8 or later, whose grid integrals run on the GPU at any k-point."
             : Advice(),
      more_threads(run), free_threads(run), more_ranks(run)};
  return best_first(cause, std::move(remedies));
}

CodeAdvice on_exchange(const Run& run) {
  const Advice fewer_ranks("Use fewer ranks, with more threads each (OMP_NUM_THREADS).",
                           {fewer(Layout::ranks), more(Layout::threads)});
  const Count kpar = better_kpar(run);
  if (!kpar) return {.advice = fewer_ranks};
  return {.cause = "These are the transposes of FFTs that span a pool's ranks.",
          .advice =
              put_line("kpar", *kpar, ", so that each FFT spans fewer ranks; it needs more memory"),
          .otherwise = {fewer_ranks}};
}

CodeAdvice on_small_calls(const Run& run) {
  const Advice use_cpus = "A system this small gains little from a GPU: run it on CPUs.";
  if (!has_plane_waves(run) || run.parameters.get(solver) != "cg") return {.advice = use_cpus};
  CodeAdvice advice{.cause = "The cg solver takes one band at a time.",
                    .advice = put_line(solver.name, block_solver(run),
                                       ", which takes many bands at once and needs more memory")};
  if (!is_before(run, 3, 4))
    advice.otherwise.push_back(put_line(solver.name, "bpcg", ", a block form of cg"));
  advice.otherwise.push_back(use_cpus);
  return advice;
}

CodeAdvice on_shared_gpu(const Run& run) {
  if (!(run.gpus > 0)) return {};
  Advice advice(fmt::format("Run {}, one for each GPU.", counted(*run.gpus, "rank")),
                {launch(Layout::ranks, *run.gpus), launch(Layout::ranks_per_gpu, std::int64_t{1})});
  if (run.cores) {
    const std::int64_t threads = *run.cores / *run.gpus;
    advice.add(fmt::format("Give them all the cores: export OMP_NUM_THREADS={}.", threads),
               {launch(Layout::threads, threads)});
  }
  return {.advice = advice};
}

void remark_on_gpu_solver(const Run& run, Names& list) {
  constexpr double most_of_it = 0.5;
  const std::string name = run.parameters.get(solver).value_or("");
  if (name == "cusolver" && run.ranks > 1 && pooled_kpoints(run) == 1 &&
      share_of(run, "DiagoCusolver::cusolver") > most_of_it) {
    list.emplace_back(
        "spends most of its time in cusolver, which uses one GPU however many there "
        "are; \"ks_solver elpa\" and cusolvermp use all, in a build that has them");
  }
  if (share_of(run, "HSolverPW::solve") < most_of_it) return;
  if (name == "cg") {
    list.push_back(
        fmt::format("solves for one band at a time, which leaves a GPU waiting; "
                    "\"ks_solver {}\" would probably be faster, memory allowing",
                    block_solver(run)));
  }
  if (contains(run.details.get(facts::gpu_model).value_or(""), "GeForce") &&
      !is_before(run, 3, 2)) {
    list.emplace_back(
        "ran on a card with weak fp64; if INPUT does not have it, \"precision "
        "single\" would be faster, and less accurate");
  }
}

Names remarks(const Run& run) {
  constexpr std::int64_t many_ranks = 16;
  Names list;
  if (run.details.holds(table_is_partial))
    list.emplace_back("has only a part of its table, so some of its time is in no row");
  if (run.device == Device::gpu) remark_on_gpu_solver(run, list);
  const Count kpar = better_kpar(run);
  if (kpar && run.parameters.get(keys::pools) == 1 && run.ranks >= many_ranks) {
    list.push_back(
        fmt::format("shares each k-point among all {} ranks; \"kpar {}\" would probably "
                    "be faster, memory allowing",
                    *run.ranks, *kpar));
  }
  return list;
}

Settings in_force(const Run& run) {
  Settings settings;
  if (const auto name = run.parameters.get(solver))
    settings.push_back(input_key(solver.name, *name));
  if (const auto device = run.details.get(device_key))
    settings.push_back(input_key("device", *device));
  if (const Count pools = run.parameters.get(keys::pools))
    settings.push_back(input_key("kpar", *pools));
  return settings;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"host_fallback", on_host_work},
                 {"too_few_host_cores", on_host_work},
                 {"exchange_bound", on_exchange},
                 {"small_calls", on_small_calls},
                 {"gpu_oversubscribed", on_shared_gpu}},
          .remarks = remarks,
          .in_force = in_force};
}

}  // namespace gpugap::abacus
