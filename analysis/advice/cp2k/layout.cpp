#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "advice/cp2k/remedies.hpp"
#include "advice/mps.hpp"

namespace gpugap::cp2k {
namespace {

using namespace setting;

/// The same cores, divided anew.
Advice resplit(const Run& run, std::int64_t ranks, std::int64_t threads, std::string_view purpose) {
  const std::string per_node =
      run.nodes > 1 ? fmt::format(", {} on each node", ranks / *run.nodes) : "";
  Advice advice(threads > 1 && run.details.holds(lacks_openmp)
                    ? "Use the build with OpenMP, cp2k.psmp."
                    : "");
  advice.add(fmt::format("Run {} of {} on the same cores (-n {}{}, with OMP_NUM_THREADS={}), {}.",
                         counted(ranks, "rank"), counted(threads, "thread"), ranks, per_node,
                         threads, purpose),
             {launch(Layout::ranks, ranks), launch(Layout::threads, threads)});
  if (std::ranges::any_of(run.routines, is_exact_exchange)) {
    advice.add(fmt::format("MAX_MEMORY in &HF is per rank: {} it by {}.",
                           ranks > run.ranks ? "divide" : "multiply",
                           std::max(ranks / *run.ranks, *run.ranks / ranks)));
  }
  if (run.device == Device::gpu && !run.gpus && !run.nodes && ranks < run.ranks)
    advice.add("Every GPU must keep a rank.");
  return advice;
}

bool is_square(std::int64_t count) {
  const std::int64_t root = std::llround(std::sqrt(count));
  return root * root == count;
}

/// Whether every node can keep whole ranks, and every GPU as many as the others.
bool can_divide_ranks(const Run& run, std::int64_t factor) {
  constexpr std::int64_t most_gpus_in_a_node = 8;
  if (*run.ranks % (factor * run.nodes.value_or(1)) != 0) return false;
  if (run.device == Device::cpu) return true;
  const std::int64_t left = *run.ranks / factor;
  return run.gpus > 0 ? left % *run.gpus == 0 : left >= most_gpus_in_a_node * run.nodes.value_or(1);
}

/// By how much to divide the ranks, and multiply their threads.
Count merging_factor(const Run& run) {
  if (!run.ranks || !run.threads) return std::nullopt;
  const bool dominates = mpi_share(run) >= 0.5;
  const std::int64_t most_threads = dominates ? 16 : 8;
  // DBCSR does best on a square number of ranks, which a factor of 4 keeps.
  const Routine* product = run.routine("dbcsr_multiply_generic");
  const bool keeps_square = is_square(*run.ranks) && run.is_timed() && product != nullptr &&
                            product->details.get(mean_s) > *run.wall_s / 3;
  Integers factors{2, 3};
  if (dominates && run.nodes && *run.threads <= 2) factors = {4, 3, 2};
  if (keeps_square) factors = {4};
  for (const std::int64_t factor : factors) {
    if (*run.threads * factor <= most_threads && can_divide_ranks(run, factor)) return factor;
  }
  return std::nullopt;
}

}  // namespace

/// Most host code gains little from more than a few threads.
Advice more_ranks(const Run& run) {
  constexpr std::int64_t useful_threads = 5;
  constexpr std::int64_t most_on_a_gpu = 8;

  if (!run.ranks || !(run.threads > useful_threads)) return {};
  const std::int64_t most = run.gpus > 0 ? most_on_a_gpu * *run.gpus / *run.ranks : 4;
  if (most < 2) return {};
  std::int64_t factor = 2;
  for (std::int64_t next = 3; next <= most && *run.threads / factor > useful_threads; ++next) {
    if (*run.threads % next == 0 && *run.threads > next) factor = next;
  }
  const bool lacks_mpi = run.details.has(build_flags) && !has_flag(run, "parallel");
  return Advice(lacks_mpi ? "Use the MPI build, cp2k.psmp." : "")
      .append(resplit(run, *run.ranks * factor, *run.threads / factor,
                      "since that work gains more from ranks than from threads"))
      .append(start_mps(run));
}

CodeAdvice on_thin_ranks(const Run& run) {
  constexpr const char* fewer_nodes =
      "More nodes would gain little, and fewer would cost less of the allocation.";
  if (const Count factor = merging_factor(run)) {
    return {.advice = resplit(run, *run.ranks / *factor, *run.threads * *factor,
                              "so that each rank has more of the system"),
            .otherwise = {fewer_nodes}};
  }
  if (!run.ranks || !run.threads) {
    return {.advice = {"If the ranks have few threads, halve the ranks and double OMP_NUM_THREADS.",
                       {fewer(Layout::ranks), more(Layout::threads)}},
            .otherwise = {fewer_nodes}};
  }
  return {.advice = fewer_nodes};
}

CodeAdvice on_exchange(const Run& run) {
  CodeAdvice advice = on_thin_ranks(run);
  advice.cause = "The mp_ routines also include waiting for slower ranks.";
  return advice;
}

/// With many ranks, much of the MPI lies in rows that are too short to be printed.
Advice hint_at_threads(const Run& run) {
  constexpr std::int64_t many_ranks = 128;
  constexpr double share_of_a_finding = 0.3;
  const double share = mpi_share(run);
  const Count factor = merging_factor(run);
  if (run.threads != 1 || !factor || share < (run.ranks >= many_ranks ? 0.1 : 0.2) ||
      share >= share_of_a_finding)
    return {};
  return {fmt::format("has ranks of one thread, and at least {:.0f}% of its time in MPI; {} of {} "
                      "threads would probably be faster{}",
                      100 * share, counted(*run.ranks / *factor, "rank"), *factor,
                      run.details.holds(lacks_openmp) ? ", with cp2k.psmp" : ""),
          {launch(Layout::ranks, *run.ranks / *factor), launch(Layout::threads, *factor)}};
}

}  // namespace gpugap::cp2k
