#include "codes/qe_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codes/qe.hpp"
#include "support/partition.hpp"
#include "support/text.hpp"

namespace gpugap::qe {
namespace {

double seconds_in(const Run& run, std::initializer_list<const char*> clocks) {
  double sum = 0;
  for (const char* clock : clocks) {
    if (const Routine* routine = run.routine(clock)) sum += routine->seconds().value_or(0);
  }
  return sum;
}

double real(std::int64_t count) { return static_cast<double>(count); }

std::int64_t task_groups_of(const Run& run) { return run.details.get(task_groups).value_or(1); }

constexpr int bands_for_a_side = 100;  // Of the square of ranks that -nd asks for.
constexpr double worthy_alternative = 0.7;
constexpr long worth_naming_percent = 15;

/// The first rank's time, by how it scales.
struct Timers {
  double transforms_s;     ///< Of wave functions: divided by pools, and less well by their ranks.
  double gemm_s;           ///< Scales well with pools, ranks and threads.
  double diagonalising_s;  ///< Divided by pools, and hardly by their ranks.
  double density_s;        ///< Repeated in every pool.
  double exchange_s;       ///< Part of the transforms. Recent releases do not print it.
};

Timers timers_of(const Run& run) {
  const double augmenting_s = seconds_in(run, {"addusdens"});
  const double forces_s = seconds_in(run, {"forces", "stress"});
  const double solving_s = seconds_in(run, {"c_bands", "wfcinit"});
  const double diagonalising_s = seconds_in(run, {"cdiaghg", "rdiaghg"});
  const double potential_s = std::min(
      seconds_in(run, {run.routine("vloc_psi") != nullptr ? "vloc_psi" : "fftw"}), solving_s);
  return {.transforms_s = potential_s + std::max(seconds_in(run, {"sum_band"}) - augmenting_s, 0.0),
          .gemm_s = std::max(solving_s - potential_s - diagonalising_s, 0.0) + forces_s / 2,
          .diagonalising_s = diagonalising_s,
          .density_s = std::max(seconds_in(run, {"v_of_rho", "newd", "mix_rho"}) -
                                    seconds_in(run, {"vdW_kernel"}),
                                0.0) +
                       augmenting_s + forces_s / 2,
          .exchange_s = seconds_in(run, {"fft_scatter", "fft_scatt_yz"})};
}

/// The fullest part, over the mean.
double unevenness(std::int64_t items, std::int64_t parts) {
  return real(divide_up(items, parts)) * real(parts) / real(items);
}

/// Amdahl's law.
double time_on_threads(std::int64_t threads, double serial_share) {
  return serial_share + (1 - serial_share) / real(threads);
}

/// Scales each kind of a run's time from its own layout to another.
class Model {
 public:
  Model(const Run& run, const Division& now)
      : now_(now),
        timers_(timers_of(run)),
        kpoints_(shareable_kpoints(run)),
        bands_(*run.parameters.get(input::bands)),
        task_groups_(task_groups_of(run)),
        on_gpu_(run.device == Device::gpu),
        gpus_exchange_directly_(run.details.holds(facts::gpu_aware_mpi)) {
    const Integers grid = *run.parameters.get(input::smooth_grid);
    planes_ = grid[2];
    points_ = real(grid[0]) * real(grid[1]) * real(grid[2]);
    // Distributing small matrices also costs time outside the solver's clock.
    if (now.diagonalising > 1 &&
        real(bands_) < bands_for_a_side * std::sqrt(real(now.diagonalising))) {
      const double outside_s = std::min(timers_.gemm_s, timers_.diagonalising_s) / 2;
      timers_.gemm_s -= outside_s;
      timers_.diagonalising_s += outside_s;
    }
    // An exchange that is timed and slow shows a slow network. Half of that time comes back in
    // any layout, as copying and as waiting for other ranks.
    const double exchange_s = std::min(timers_.exchange_s, 0.9 * timers_.transforms_s);
    if (now.ranks_in_pool() > 1 && exchange_s > 0) {
      const double measured = exchange_s / (timers_.transforms_s - exchange_s);
      network_ = std::max(measured / 2 / exchange(now.ranks_in_pool()), 1.0);
    }
  }

  double seconds(const Division& way) const {
    return timers_.transforms_s * transforms(way) / transforms(now_) +
           timers_.gemm_s * gemm(way) / gemm(now_) +
           timers_.diagonalising_s * diagonalising(way) / diagonalising(now_) +
           timers_.density_s * density(way) / density(now_);
  }

 private:
  /// The fullest pool speeds up a little once the others leave it the memory's bandwidth.
  double kpoints_in_pool(const Division& way) const {
    // A pool without a k-point has nothing to leave.
    const double lasting = on_gpu_ || way.pools > kpoints_ ? 1 : 0.75;
    return real(kpoints_) / real(way.pools) * (1 + lasting * (unevenness(kpoints_, way.pools) - 1));
  }

  /// Over the FFT's own time. Latency counts once a rank has few points.
  double exchange(std::int64_t ranks) const {
    constexpr double per_doubling = 0.065;
    constexpr double points_as_costly_as_latency = 5000;
    return network_ * per_doubling * std::log2(real(ranks)) *
           (1 + points_as_costly_as_latency * real(ranks) / points_);
  }

  /// Ranks get whole planes. Each task group transforms bands of its own, on its part of the ranks.
  /// GPUs that exchange through the host gain next to nothing from sharing a transform.
  double one_transform(const Division& way) const {
    const std::int64_t ranks = way.ranks_in_pool();
    if (on_gpu_) return std::pow(real(ranks), gpus_exchange_directly_ ? -0.5 : -0.15);
    const std::int64_t sharing = std::max<std::int64_t>(ranks / task_groups_, 1);
    return (1 + unevenness(planes_, sharing)) / 2 / real(ranks) * (1 + exchange(sharing));
  }

  double transforms(const Division& way) const {
    constexpr double serial_share = 0.3;
    return kpoints_in_pool(way) * one_transform(way) * time_on_threads(way.threads, serial_share);
  }

  double gemm(const Division& way) const {
    constexpr double serial_share = 0.02;
    return kpoints_in_pool(way) * (1 + exchange(way.ranks_in_pool()) / 4) /
           real(way.ranks_in_pool()) * time_on_threads(way.threads, serial_share);
  }

  /// Ranks gain little from sharing it, and lose if each has far fewer than 100 bands.
  double diagonalising(const Division& way) const {
    constexpr double serial_share = 0.5;
    constexpr double bands_worth_a_rank = 50;
    const double side = std::sqrt(real(way.diagonalising));
    const double sharing = 1 / std::sqrt(side) + (side - 1) * bands_worth_a_rank / real(bands_);
    return kpoints_in_pool(way) * sharing * time_on_threads(way.threads, serial_share);
  }

  double density(const Division& way) const {
    constexpr double serial_share = 0.3;
    return one_transform(way) * time_on_threads(way.threads, serial_share);
  }

  Division now_;
  Timers timers_;
  std::int64_t kpoints_, bands_, task_groups_, planes_ = 1;
  double points_ = 1;
  double network_ = 1;
  bool on_gpu_, gpus_exchange_directly_;
};

/// Pools on one GPU only time-slice it, which the model ignores.
bool oversubscribes_gpus(const Run& run) {
  constexpr std::int64_t harmless = 2;
  constexpr std::int64_t most_in_a_node = 8;
  if (run.device != Device::gpu) return false;
  return run.ranks > (run.gpus ? harmless * *run.gpus : most_in_a_node * run.nodes.value_or(1));
}

std::vector<std::int64_t> divisors_of(std::int64_t number) {
  std::vector<std::int64_t> divisors;
  for (std::int64_t each = 1; each <= number; ++each) {
    if (number % each == 0) divisors.push_back(each);
  }
  return divisors;
}

/// The ranks that a pool can give to a diagonalisation: never more than now, since the build may
/// lack ScaLAPACK.
std::int64_t diagonalising_in(std::int64_t ranks_in_pool, const Division& now, const Run& run) {
  const auto room = std::llround(std::floor(std::sqrt(std::min(ranks_in_pool, now.diagonalising))));
  const std::int64_t side = std::clamp<std::int64_t>(
      *run.parameters.get(input::bands) / bands_for_a_side, 1, std::max(room, 1LL));
  return run.device == Device::gpu ? 1 : side * side;
}

/// On the same cores. GPUs keep their ranks.
std::vector<Division> other_divisions(const Division& now, const Run& run) {
  const std::int64_t planes = run.parameters.get(input::smooth_grid)->back();
  const std::int64_t groups = task_groups_of(run);
  std::vector<std::int64_t> thread_counts = divisors_of(now.threads);
  if (run.details.holds(has_openmp) && now.ranks % 2 == 0) thread_counts.push_back(2 * now.threads);
  std::vector<Division> all;
  for (const std::int64_t threads : thread_counts) {
    if (run.device == Device::gpu && threads != now.threads) continue;
    const std::int64_t ranks = now.ranks * now.threads / threads;
    for (const std::int64_t pools : divisors_of(ranks)) {
      if (pools > shareable_kpoints(run) || ranks / pools % groups != 0 ||
          ranks / pools / groups > planes)
        continue;
      all.push_back({ranks, threads, pools, diagonalising_in(ranks / pools, now, run)});
    }
  }
  return all;
}

}  // namespace

std::optional<Division> division_of(const Run& run) {
  const std::int64_t pools = run.parameters.get(keys::pools).value_or(0);
  if (!run.ranks || !run.threads || pools < 1 || *run.ranks % pools != 0 ||
      run.details.get(images) > 1 || run.details.get(band_groups) > 1)
    return std::nullopt;
  return Division{*run.ranks, *run.threads, pools,
                  run.details.get(diagonalising_ranks).value_or(1)};
}

bool fits_in_memory(const Division& wanted, const Run& run) {
  constexpr double usual_bytes_per_core = 1.5 * (1 << 30);
  constexpr double usable = 0.7;  // The estimate is a lower bound.
  const auto now = division_of(run);
  const auto rank_bytes = run.details.get(rank_memory_bytes);
  if (!now || !rank_bytes || wanted.pools <= now->pools) return true;
  const double needed = *rank_bytes * real(now->ranks_in_pool() * wanted.pools);
  constexpr double smallest_gpu_bytes = 16.0 * (1 << 30);
  if (run.device == Device::gpu)
    return needed <= usable * smallest_gpu_bytes *
                         real(run.gpus.value_or(std::max(wanted.pools, run.nodes.value_or(1))));
  const auto node_bytes = run.details.get(node_memory_bytes);
  return needed <= (node_bytes && run.nodes
                        ? usable * *node_bytes * real(*run.nodes)
                        : usual_bytes_per_core * real(now->ranks * now->threads));
}

/// Exact exchange scales in ways of its own, and SIRIUS has its own timers.
bool is_modelled(const Run& run) {
  static constexpr std::int64_t most = 1 << 20;
  const auto in_range = [](Count count) { return count > 0 && count < most; };
  const auto grid = run.parameters.get(input::smooth_grid);
  return run.program == "PWSCF" && run.is_timed() && run.routine("c_bands") != nullptr &&
         run.routine("vexx") == nullptr && !run.details.holds(uses_sirius) &&
         run.details.get(has_mpi) != false && in_range(task_groups_of(run)) &&
         in_range(run.cores) && in_range(shareable_kpoints(run)) &&
         in_range(run.parameters.get(input::bands)) && grid && grid->size() == 3 &&
         std::ranges::all_of(*grid, in_range) &&
         seconds_in(run, {"c_bands", "sum_band"}) <= *run.wall_s;
}

std::vector<Gain> better_layouts(const Run& run) {
  const auto now = division_of(run);
  if (!now || !is_modelled(run) || oversubscribes_gpus(run)) return {};
  const Model model(run, *now);
  std::vector<Gain> gains;
  for (const Division& other : other_divisions(*now, run)) {
    const double saves_s = model.seconds(*now) - model.seconds(other);
    if (saves_s > 0 && fits_in_memory(other, run)) gains.push_back({other, saves_s});
  }
  // The model knows least about threads and ScaLAPACK, so it changes those only for a clear gain.
  std::ranges::stable_sort(gains, std::greater(), [&](const Gain& gain) {
    return gain.saves_s * (gain.layout.threads == now->threads ? 1 : 0.8) *
           (gain.layout.diagonalising == now->diagonalising ? 1 : 0.9);
  });
  std::erase_if(gains, [best_s = gains.empty() ? 0 : gains[0].saves_s](const Gain& gain) {
    return gain.saves_s < worthy_alternative * best_s;
  });
  return gains;
}

std::string layout_faults(const Division& better, const Run& run) {
  const Division now = division_of(run).value();
  const Timers timers = timers_of(run);
  const auto percent = [&](double seconds) { return std::lround(100 * seconds / *run.wall_s); };
  const std::int64_t kpoints = shareable_kpoints(run);
  Names faults;
  if (better.threads < now.threads) {
    faults.push_back(fmt::format(
        "Each rank has {} threads, and FFTs scale far worse over threads than over ranks.",
        now.threads));
  }
  if (better.ranks_in_pool() < now.ranks_in_pool()) {
    faults.push_back(fmt::format(
        "It uses {} for {}, so {} ranks share each FFT, and the wave functions' FFTs take {}% of "
        "the run.",
        now.pools == 1 ? "no pools" : counted(now.pools, "pool"), counted(kpoints, "k-point"),
        now.ranks_in_pool(), percent(timers.transforms_s)));
  }
  if (now.pools > kpoints) {
    faults.push_back(fmt::format("It has {} pools for {}, so some have no work.", now.pools,
                                 counted(kpoints, "k-point")));
  } else if (better.pools < now.pools) {
    faults.push_back(
        kpoints % now.pools != 0 &&
                unevenness(kpoints, now.pools) > unevenness(kpoints, better.pools)
            ? fmt::format("{} do not divide evenly among {} pools: the fullest has {}.",
                          counted(kpoints, "k-point"), now.pools, divide_up(kpoints, now.pools))
            : fmt::format("Each of its {} pools repeats the work on the density, {}% of the run.",
                          now.pools, percent(timers.density_s)));
  }
  const std::string bands = counted(*run.parameters.get(input::bands), "band");
  const long diagonalising = percent(timers.diagonalising_s);
  if (better.diagonalising < now.diagonalising) {
    faults.push_back(fmt::format("{} ranks share the diagonalisation of {}, {}% of the run.",
                                 now.diagonalising, bands, diagonalising));
  } else if (better.pools > now.pools && diagonalising >= worth_naming_percent) {
    faults.push_back(
        fmt::format("Diagonalising {} takes {}% of the run, and scales only with pools.", bands,
                    diagonalising));
  }
  return join(faults, " ");
}

}  // namespace gpugap::qe
