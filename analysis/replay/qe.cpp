#include "codes/qe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cases/case_writer.hpp"
#include "cases/run_list.hpp"
#include "replay/replay.hpp"
#include "results/facts.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workloads/specs.hpp"

namespace gpugap::qe {
namespace {

constexpr int first_gpu_release = 608;

std::optional<std::string> functional_class(const Run& run) {
  if (has_nonlocal_functional(run)) return "vdw";
  // Without the indices of gradient corrections, only the two local ones are left.
  if (const auto indices = run.parameters.get(input::functional_id)) {
    return indices->size() <= 2 ? "lda" : "gga";
  }
  const auto name = run.parameters.get(input::functional);
  if (!name) return std::nullopt;
  const std::string lower = lower_case(*name);
  return lower == "pz" || lower == "lda" || lower == "pw" || contains(lower, "nogx nogc") ? "lda"
                                                                                          : "gga";
}

/// The planewave routines that this release of pw.x has no GPU code for.
Names routines_on_host(int release, const Parameters& work) {
  Names names;
  if (release < 700) names.emplace_back("v_of_rho");
  if (release >= 700 && release < 702) names.emplace_back("v_h");
  if (release >= 700 && work.is("functional", "vdw")) names.emplace_back("vdW_nonlocal");
  if (release < 703) names.emplace_back("mix_rho");
  if (release < 705) names.emplace_back("set_vrs");
  return names;
}

Parameters work_of(const Run& run, Names& notes) {
  Parameters work =
      run.parameters.only({"grid", "smooth_grid", "bands", "kpoints", "gamma", "projectors"});
  if (const auto functional = functional_class(run)) work["functional"] = *functional;
  if (work.is("gamma", true)) work["kpoints"] = std::int64_t{1};

  const auto doubled = [&](const char* key) {
    if (const auto count = work.find_as<std::int64_t>(key)) work[key] = 2 * *count;
  };
  if (run.parameters.is("spin", "collinear")) {
    doubled(work.is("gamma", true) ? "bands" : "kpoints");
    notes.push_back(
        fmt::format("The job is spin-polarised, so the {} are doubled; its extra FFTs in "
                    "v_of_rho are left out.",
                    work.is("gamma", true) ? "bands" : "k-points"));
  } else if (run.parameters.is("spin", "noncollinear")) {
    doubled("bands");
    notes.emplace_back("The job is noncollinear, so the bands are doubled, to make as many FFTs.");
  }
  Names left_out;
  for (const char* clock :
       {"newd", "PAW_pot", "s_psi", "vexx", "vhpsi", "forces", "stress", "update_pot"}) {
    const Routine* routine = run.routine(clock);
    if (routine == nullptr || !run.is_timed() || routine->seconds() < 0.03 * *run.wall_s) continue;
    left_out.push_back(
        fmt::format("{} ({:.0f}%)", clock, 100 * routine->seconds().value_or(0) / *run.wall_s));
  }
  if (!left_out.empty())
    notes.push_back("Not replayed, with their shares of the job: " + join(left_out, ", ") + ".");
  return work;
}

void require_sizes(const Run& run, const Parameters& work) {
  Names lacking;
  Names examples;
  for (const auto& [key, example] : {std::pair{"grid", "180x180x180"},
                                     {"bands", "64"},
                                     {"kpoints", "1"},
                                     {"functional", "gga"}}) {
    if (work.contains(key)) continue;
    lacking.emplace_back(key);
    examples.push_back(fmt::format("--set {}={}", key, example));
  }
  if (lacking.empty()) return;
  throw InputError(fmt::format(
      "{}: the log lacks {}, which pw.x prints in its header. Give the job's own values, as in {}",
      run.id, join(lacking, ", "), join(examples, " ")));
}

/// The job's own layout, as far as the case's keys allow it. Empty if the log does not give it.
Parameters layout_as_run(const Run& run, const Parameters& work, const Names& on_host) {
  if (!run.ranks || !run.threads) return {};
  Parameters way{{"device", name_of(run.device)}, {"ranks", *run.ranks}, {"threads", *run.threads}};
  const std::int64_t ranks = work.find_as<std::int64_t>("ranks").value_or(*run.ranks);
  const std::int64_t pools = run.parameters.get(keys::pools).value_or(1);
  if (pools > 1 && ranks % pools == 0 && pools <= work.integer("kpoints")) way["pools"] = pools;
  if (run.device == Device::gpu) way["on_host"] = on_host;
  return way;
}

void write_variants(CaseWriter& out, const Run& run, const Parameters& work,
                    const Parameters& given) {
  const int release = std::max(release_of(run), first_gpu_release);
  const Names on_host = routines_on_host(release, work);
  const bool has_pools = work.integer("kpoints") > 1;
  const bool has_threads = run.details.get(has_openmp) != false;
  const Value one = std::int64_t{1};
  const Value two = std::int64_t{2};
  const auto variant = [&](const std::string& name, const std::string& comment, Parameters way) {
    std::erase_if(way, [&](const auto& entry) { return given.contains(entry.first); });
    out.variant(name, comment, way);
  };

  if (const Parameters own = layout_as_run(run, work, on_host); !own.empty())
    variant("as_run", "The job's own layout. A smaller launch skips it.", own);

  const Parameters cpu{{"device", "cpu"}, {"threads", one}};
  variant("cpu", "Every rank of the launch, in one pool.", cpu);
  if (has_pools)
    variant("cpu_pools", "pw.x -nk N, with as many pools as divide ranks and k-points.",
            cpu.with({{"pools", "auto"}}));
  if (has_threads)
    variant("cpu_threads",
            "Half the ranks, with OMP_NUM_THREADS=2. pw.x often gains less from threads than this "
            "does.",
            cpu.with({{"ranks", "half"}, {"threads", two}}));

  const Parameters gpu{
      {"device", "gpu"}, {"ranks", "per_gpu"}, {"threads", one}, {"on_host", on_host}};
  variant("gpu",
          fmt::format("One rank per GPU. on_host is what pw.x {}.{} has no GPU code for.",
                      release / 100, release % 100),
          gpu);
  if (has_threads && !on_host.empty())
    variant("gpu_threads",
            "The idle cores as OpenMP threads. pw.x often gains less from them than this does.",
            gpu.with({{"threads", "auto"}}));
  for (const std::int64_t ranks : {2, 4}) {
    variant(fmt::format("gpu_{}_ranks", ranks),
            fmt::format("{} ranks per GPU. Start NVIDIA MPS first, where the site has it.", ranks),
            gpu.with({{"ranks_per_gpu", ranks}}));
  }
  if (has_pools)
    variant("gpu_pools", "Two ranks per GPU, in pools.",
            gpu.with({{"ranks_per_gpu", two}, {"pools", "auto"}}));
}

/// A planewave case with the shape of the job.
Replay write_case(const Run& run, const Names& assignments) {
  const WorkloadSpec& spec = *find_workload("planewave");
  CaseFile overrides{.spec = &spec};
  apply_overrides(overrides, assignments);
  Parameters given;
  for (const auto& [key, setting] : overrides.shared) given[key] = setting.value;

  Replay result;
  Parameters work = work_of(run, result.notes);
  if (given.contains("grid") && !given.contains("smooth_grid")) work.erase("smooth_grid");
  if (given.is("gamma", true)) work["kpoints"] = std::int64_t{1};
  if (given.find_as<std::int64_t>("kpoints") > 1) work["gamma"] = false;
  work = work.with(given);
  require_sizes(run, work);
  for (const auto& [key, assumed] :
       {std::pair{"smooth_grid", "the dense grid"}, {"projectors", "none"}}) {
    if (!work.contains(key))
      result.notes.push_back(fmt::format(
          "The log lacks {0}: {1} is assumed. Give it with --set {0}=...", key, assumed));
  }
  if (run.version.empty())
    result.notes.emplace_back(
        "The log names no version: the oldest that its timers allow is assumed.");
  if (release_of(run) < first_gpu_release)
    result.notes.emplace_back(
        "This pw.x has no GPU code: the GPU variants are those of 6.8, the first that has.");

  CaseWriter out;
  out.comment(fmt::format("The shape of {} (pw.x {}), shortened to a few iterations.", run.id,
                          run.version.empty() ? "of unknown version" : run.version));
  if (run.ranks && run.threads) {
    out.comment(fmt::format("That job had {} of {} in {}.", counted(*run.ranks, "rank"),
                            counted(*run.threads, "thread"),
                            counted(run.parameters.get(keys::pools).value_or(1), "pool")));
  }
  out.comment("Launch it with one rank for each core: srun gpugap run THIS.toml");
  for (const std::string& note : result.notes) out.comment(note);
  const Parameters as_pw{{"iterations", std::int64_t{2}},
                         {"exchange", "alltoall"},
                         {"vdw_threads", false},
                         {"remedies", false}};
  out.parameters(spec, as_pw.with(work));
  write_variants(out, run, work, given);

  result.cases = {{.workload = spec.name, .text = out.text()}};
  list_runs(parse_case(out.text(), "the replay of " + run.id, workload_specs()));
  return result;
}

}  // namespace

Replayer replayer() {
  return {.takes_what = "pw.x logs",
          .takes = [](const Run& run) { return run.program == "PWSCF"; },
          .replay = write_case};
}

}  // namespace gpugap::qe
