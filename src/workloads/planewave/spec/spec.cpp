#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "results/facts.hpp"
#include "support/text.hpp"
#include "workloads/planewave/spec/cell.hpp"
#include "workloads/planewave/spec/routines.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

using planewave::Cell;

Names routine_names() {
  Names names;
  for (const bool gamma : {false, true}) {
    for (const Routine& routine : planewave::routine_tree(gamma)) {
      if (std::ranges::count(names, routine.name) == 0) names.push_back(routine.name);
    }
  }
  return names;
}

/// About how many G-vectors lie inside a cut-off.
double sphere_size(const Cell& cell, double cutoff) {
  return cell.volume * cutoff * std::sqrt(cutoff) / (6 * std::numbers::pi * std::numbers::pi);
}

std::optional<Objection> object_to_pools(const Parameters& run) {
  const std::int64_t pools = run.find_as<std::int64_t>("pools").value_or(1);
  if (pools > run.integer("kpoints")) {
    return Objection{"pools", fmt::format("{} pools need more than {}", pools,
                                          counted(run.integer("kpoints"), "k-point"))};
  }
  const auto ranks = run.find_as<std::int64_t>("ranks");
  if (ranks && *ranks % pools != 0) {
    return Objection{"pools",
                     fmt::format("{} pools do not divide {}", pools, counted(*ranks, "rank"))};
  }
  return std::nullopt;
}

std::optional<Objection> object_to_planewave(const Parameters& run) {
  if (!std::ranges::equal(run.integers("smooth_grid"), run.integers("grid"), std::less_equal())) {
    return Objection{"smooth_grid", "smooth_grid may not be larger than grid"};
  }
  if (run.flag("gamma") && run.integer("kpoints") > 1) {
    return Objection{"kpoints", "gamma = true allows only one k-point"};
  }
  const Cell cell(run);
  const double waves = sphere_size(cell, cell.wave_cutoff);
  if (waves < 4 * static_cast<double>(run.integer("bands"))) {
    return Objection{
        "bands",
        fmt::format("{} need 4 plane waves each, and the grid {} holds {:.0f}",
                    counted(run.integer("bands"), "band"), to_label(run.at("smooth_grid")), waves)};
  }
  return object_to_pools(run);
}

std::int64_t max_pools(const Parameters& run) {
  return std::gcd(run.integer("ranks"), run.integer("kpoints"));
}

void resolve_planewave(Parameters& run) {
  if (run.is("pools", "auto")) run["pools"] = max_pools(run);
}

MemoryNeed planewave_memory(const Parameters& run) {
  const Cell cell(run);
  const auto count = [&](const char* key) { return static_cast<double>(run.integer(key)); };
  const double pool_ranks = count("ranks") / count("pools");
  const auto planes = [&](const planewave::Grid& grid) {
    return std::ceil(static_cast<double>(grid[0]) / pool_ranks) *
           static_cast<double>(grid[1] * grid[2]);
  };
  const double waves =
      sphere_size(cell, cell.wave_cutoff) / pool_ranks / (run.flag("gamma") ? 2 : 1);
  const double g_vectors = sphere_size(cell, cell.dense_cutoff) / pool_ranks;

  // Bytes for each coefficient, point and G-vector, from the arrays that each part holds.
  const double stored = 16 * waves * count("bands") * std::ceil(count("kpoints") / count("pools"));
  const auto bands = [&](bool gpu) {
    return stored + 16 * waves * (4 * count("bands") + count("projectors")) +
           256 * count("bands") * count("bands") +
           (gpu ? 40 : 24) * planes(cell.smooth) *
               static_cast<double>(planewave::transforms_per_call(gpu));
  };
  const double tables = 36 * g_vectors + 8 * planes(cell.dense);
  const double density = tables + 96 * g_vectors + 176 * planes(cell.dense);
  const double nonlocal =
      run.is("functional", "vdw") ? 16 * g_vectors + (2 * 320 + 48) * planes(cell.dense) : 0;
  if (run.is("device", "cpu")) return {.host = bands(false) + density + nonlocal};

  const bool vdw_on_host = planewave::is_on_host(run, "vdW_nonlocal");
  // The check reads the wave functions on the host.
  double host =
      stored + (run.names("on_host").empty() ? tables : density) + (vdw_on_host ? nonlocal : 0);
  if (planewave::is_on_host(run, "vloc_psi")) host += bands(false) - stored;
  return {.host = host, .device = bands(true) + density + (vdw_on_host ? 0 : nonlocal)};
}

PassEffort planewave_effort(const Parameters& run) {
  // Bytes for each grid point: of one transform, and of each term's loops with its transforms.
  constexpr double fft_bytes = 40, local_bytes = 300, gradient_bytes = 600, nonlocal_bytes = 6000;
  const Cell cell(run);
  const auto count = [&](const char* key) { return static_cast<double>(run.integer(key)); };
  const double bands = count("bands");
  const double share = run.flag("gamma") ? 0.5 : 1;
  PassEffort effort;
  const auto add = [&](const char* routine, double operations, double bytes) {
    const bool on_host = run.is("device", "cpu") || planewave::is_on_host(run, routine);
    Effort& side = on_host ? effort.host : effort.device;
    side.operations += count("iterations") * operations;
    side.bytes += count("iterations") * bytes;
  };
  // Each k-point has 7 transforms a band, 22 products of its block, and 6 with the projectors.
  const double waves = sphere_size(cell, cell.wave_cutoff) * share;
  const double all_bands = bands * count("kpoints") * share;
  add("vloc_psi", 0, 7 * all_bands * fft_bytes * product_of(run.integers("smooth_grid")));
  add("cegterg:over", 8 * waves * all_bands * (22 * bands + 6 * count("projectors")), 0);
  // One rank of each pool diagonalises, twice.
  add("cdiaghg", 1000 * all_bands * bands * bands * count("ranks") / count("pools"), 0);
  const double points = product_of(run.integers("grid")) * count("pools");
  add("v_xc", 0, points * (local_bytes + (run.is("functional", "lda") ? 0 : gradient_bytes)));
  if (run.is("functional", "vdw")) {
    const double idle_threads = run.flag("vdw_threads") ? 1 : count("threads");
    add("vdW_nonlocal", 0, points * nonlocal_bytes * idle_threads);
  }
  return effort;
}

std::vector<Remedy> planewave_remedies(const Parameters& run, const Headroom& headroom) {
  std::vector<Remedy> list;
  const Names& on_host = run.names("on_host");
  if (!on_host.empty()) {
    list.push_back({.finding = "too_few_host_cores",
                    .changes = {{"threads", headroom.threads}},
                    .text = "Run the host routines with more threads, on the idle cores.",
                    .alternative = true});
    // More ranks than this on one GPU lose more to time slicing than they gain.
    const std::int64_t ranks = std::min(headroom.ranks, 4 * headroom.gpus);
    if (ranks > run.integer("ranks")) {
      list.push_back(
          {.finding = "too_few_host_cores",
           .changes = {{"ranks", ranks}},
           .text = "Run several ranks per GPU, so that more cores share the host routines.",
           .alternative = true});
    }
    list.push_back({.finding = "host_fallback",
                    .changes = {{"on_host", Names{}}},
                    .text = fmt::format(
                        "Port {} to the GPU.{}", join(on_host, ", "),
                        run.is("functional", "vdw") && planewave::is_on_host(run, "vdW_nonlocal")
                            ? " pw.x 7.5 has no GPU code for vdW-DF."
                            : "")});
  }
  const std::int64_t pools = max_pools(run);
  if (pools > run.integer("pools")) {
    list.push_back(
        {.finding = "exchange_bound",
         .changes = {{"pools", pools}},
         .text =
             "Distribute the k-points over pools (pw.x's -nk), so that fewer ranks communicate."});
  }
  add_exchange_remedies(run, headroom, list);
  return list;
}

Key work_count(std::string name, std::optional<Value> fallback, double min, std::string help) {
  return {.name = std::move(name),
          .defines = Defines::work,
          .fallback = std::move(fallback),
          .min = min,
          .max = 1e6,
          .help = std::move(help)};
}

Key grid_key(std::string name, std::string same_as, std::string help) {
  return {.name = std::move(name),
          .type = KeyType::lengths,
          .defines = Defines::work,
          .same_as = std::move(same_as),
          .min = 6,
          .max = 8192,
          .min_lengths = 3,
          .help = std::move(help)};
}

}  // namespace

WorkloadSpec planewave_spec() {
  return {
      .name = "planewave",
      .summary = "self-consistent iterations of a plane-wave calculation, laid out as in pw.x",
      .keys = with_common_keys({
          grid_key("grid", "", "the dense grid, of the density and the potential"),
          grid_key("smooth_grid", "grid", "the grid of the wave functions"),
          work_count("bands", std::nullopt, 1, "occupied bands, of two electrons each"),
          work_count("kpoints", std::int64_t{1}, 1, "k-points"),
          {.name = "gamma",
           .type = KeyType::flag,
           .defines = Defines::work,
           .fallback = false,
           .help = "real wave functions at k = 0, two in each FFT"},
          work_count("projectors", std::int64_t{0}, 0, "nonlocal projectors"),
          {.name = "functional",
           .type = KeyType::choice,
           .defines = Defines::work,
           .fallback = "lda",
           .words = {"lda", "gga", "vdw"},
           .help = "exchange and correlation"},
          work_count("iterations", std::int64_t{2}, 1, "self-consistent iterations in a sample"),
          {.name = "pools",
           .fallback = std::int64_t{1},
           .words = {"auto"},
           .help = "groups of ranks over which the k-points are distributed (pw.x's -nk); auto is "
                   "the largest count that divides both ranks and k-points",
           .follows = Follows::launch},
          {.name = "vdw_threads",
           .type = KeyType::flag,
           .fallback = true,
           .help = "whether the host's vdW loops use the threads; pw.x's do not"},
          grid_exchange_key(),
          fft_library_key(),
          backend_key(),
          {.name = "on_host",
           .type = KeyType::names,
           .fallback = Names{},
           .words = routine_names(),
           .help = "routines that stay on the host in a GPU run, with all that they call"},
      }),
      .object = object_to_planewave,
      .resolve = resolve_planewave,
      .memory = planewave_memory,
      .effort = planewave_effort,
      .remedies = planewave_remedies,
      // It makes two copies, so only a GPU is sure to gain: it stages nothing.
      .gains_by_sharing = [](const Parameters& run) { return run.is("device", "gpu"); },
      .describe =
          [](Run& run) {
            if (run.parameters.is("vdw_threads", false))
              run.details.set(facts::serial_host_work, true);
          }};
}

}  // namespace gpugap
