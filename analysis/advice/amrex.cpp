#include "codes/amrex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "advice/best_first.hpp"

// What the manuals of AMReX, WarpX and AMR-Wind say can be done.
namespace gpugap::amrex {
namespace {

using namespace setting;

constexpr std::int64_t most_boxes_per_gpu = 8;         // WarpX recommends 1 to 8.
constexpr std::int64_t cells_to_fill_a_gpu = 1 << 21;  // 128 cubed.

Setting gpu_aware(bool on) {
  return input_key("amrex.use_gpu_aware_mpi", std::int64_t{on ? 1 : 0});
}
Setting max_grid_size(std::int64_t side) { return input_key("amr.max_grid_size", side); }
Setting synchronous_timers() {
  return input_key("tiny_profiler.device_synchronize_around_region", std::int64_t{1});
}

bool shares_gpus(const Run& run) { return run.details.holds(facts::warned_of_gpu_sharing); }
bool is_asynchronous(const Run& run) { return run.details.holds(facts::timers_are_asynchronous); }

std::int64_t count_gpus(const Run& run) { return run.gpus > 0 ? *run.gpus : run.ranks.value_or(1); }

Count count_boxes(const Run& run) {
  const auto levels = run.details.get(boxes);
  return levels ? Count(std::reduce(levels->begin(), levels->end())) : std::nullopt;
}

/// The power of two that allows the largest box on level 0.
Count box_side(const Run& run) {
  const auto sides = run.details.get(largest_box);
  if (!sides || sides->empty()) return std::nullopt;
  return static_cast<std::int64_t>(
      std::bit_ceil(static_cast<std::uint32_t>(std::ranges::max(*sides))));
}

bool has_few_cells(const Run& run) {
  const Count cells = run.details.get(all_cells);
  return cells && *cells / count_gpus(run) < cells_to_fill_a_gpu;
}

std::string describe_grid(const Run& run) {
  const Count count = count_boxes(run);
  if (!count || !run.ranks) return "";
  return fmt::format("The grid has {} cells in {} {}, for {}.",
                     run.details.get(all_cells).value_or(0), *count, count == 1 ? "box" : "boxes",
                     counted(*run.ranks, "rank"));
}

/// Each of these remedies is empty where the log shows no call for it.
Advice larger_boxes(const Run& run) {
  const Count side = box_side(run);
  const Integers levels = run.details.get(boxes).value_or(Integers());
  if (run.device != Device::gpu || !side || levels.empty()) return {};
  const std::int64_t gpus = count_gpus(run);
  const std::size_t dimensions = std::min<std::size_t>(run.details.get(largest_box)->size(), 3);
  std::int64_t larger = *side;
  for (std::int64_t count = levels[0]; count > most_boxes_per_gpu * gpus; count >>= dimensions)
    larger *= 2;
  if (larger == side) return {};
  return {"Set {}, so that each GPU has a few large boxes.", {max_grid_size(larger)}};
}

Advice coarser_blocks(const Run& run) {
  constexpr std::int64_t good_side = 32;
  const Integers levels = run.details.get(boxes).value_or(Integers());
  const Integers sides = run.details.get(smallest_box).value_or(Integers());
  if (run.device != Device::gpu || levels.size() < 2 || sides.empty() ||
      levels.back() <= most_boxes_per_gpu * run.ranks.value_or(1))
    return {};
  const auto shortest = static_cast<std::uint32_t>(std::ranges::min(sides));
  const std::int64_t factor = std::int64_t{2} * std::bit_floor(shortest);
  if (factor > good_side) return {};
  return {
      "Set {}, if that divides amr.n_cell and amr.max_grid_size, so that the refined levels "
      "have fewer small boxes.",
      {input_key("amr.blocking_factor", factor)}};
}

/// For a run with fewer than `wanted` boxes on a rank.
Advice smaller_boxes(const Run& run, std::int64_t wanted) {
  constexpr std::int64_t shortest_side = 16;
  const Count side = box_side(run);
  if (!run.ranks || !(side > shortest_side) || count_boxes(run) >= wanted * *run.ranks) return {};
  return {
      "Set {}, with an amr.blocking_factor no larger, so that there are more boxes to distribute.",
      {max_grid_size(*side / 2)}};
}

Advice rank_per_box(const Run& run) {
  const Count count = count_boxes(run);
  if (!count || run.ranks <= count) return {};
  return {fmt::format("Run {}: a rank without a box has no work.", counted(*count, "rank")),
          {launch(Layout::ranks, *count)}};
}

Advice rank_per_gpu(const Run& run) {
  if (!shares_gpus(run) || !run.gpus) return {};
  return {fmt::format("Run {}, one for each GPU.", counted(*run.gpus, "rank")),
          {launch(Layout::ranks, *run.gpus), launch(Layout::ranks_per_gpu, std::int64_t{1})}};
}

Advice even_load(const Run& run) {
  constexpr std::int64_t boxes_to_balance = 4;
  constexpr std::int64_t balance_interval = 100;
  if (run.program != warpx) return smaller_boxes(run, 2);
  Advice advice;
  if (run.routine("WarpX::LoadBalance()") == nullptr) {
    advice.add(
        fmt::format("{} {{}}, so that WarpX moves boxes between the ranks by their cost.",
                    run.details.holds(table_is_partial) ? "Unless it is on already, set" : "Set"),
        {input_key("algo.load_balance_intervals", balance_interval)});
  }
  return advice.append(smaller_boxes(run, boxes_to_balance));
}

Advice direct_exchange(const Run& run) {
  const auto is_on = run.details.get(facts::gpu_aware_mpi);
  if (run.details.has(facts::device_not_shown)) {
    return {"If it ran on GPUs with a GPU-aware MPI, check that it has {}.", {gpu_aware(true)}};
  }
  if (run.device != Device::gpu || is_on == true) return {};
  return {fmt::format("{} {{}}. It needs a GPU-aware MPI; with Cray's, also export "
                      "MPICH_GPU_SUPPORT_ENABLED=1.",
                      is_on ? "Set" : "Unless it is on already, set"),
          {gpu_aware(true)}};
}

Advice fewer_ranks(const Run& run) {
  const bool on_gpu = run.device == Device::gpu;
  const Count now = on_gpu ? run.gpus : run.ranks;
  if (now == 1) return {};
  if (!(now > 0)) {
    return {
        "Use fewer ranks, so that each has more cells. That saves allocation, though it may not "
        "save time.",
        {fewer(Layout::ranks)}};
  }
  const std::int64_t half = *now / 2;
  Advice advice(fmt::format("Use {}{}, memory allowing, so that each has more cells. That saves "
                            "allocation, though it may not save time.",
                            counted(half, "rank"), on_gpu ? " on " + counted(half, "GPU") : ""),
                {launch(Layout::ranks, half)});
  return on_gpu ? advice.add("", {launch(Layout::gpus, half)}) : advice;
}

CodeAdvice on_exchange(const Run& run) {
  const bool staged = run.details.get(facts::gpu_aware_mpi) == false;
  constexpr double uneven_share = 0.15;
  const bool is_uneven = run.details.get(facts::imbalance_s) > uneven_share * *run.wall_s;
  Names causes{describe_grid(run)};
  if (staged) causes.emplace_back("MPI's buffers are on the host: the log lists no Comms Arena.");
  if (is_asynchronous(run))
    causes.emplace_back("These rows may also include the wait for earlier kernels.");
  if (is_uneven)
    causes.emplace_back(
        "The work is uneven, and these rows include the wait for the slowest rank.");
  std::erase(causes, "");
  const bool is_open = run.device == Device::gpu && !staged;
  // What the log shows to be amiss comes before what it leaves open.
  return best_first(
      join(causes, " "),
      {rank_per_gpu(run), rank_per_box(run), is_uneven ? even_load(run) : Advice(),
       larger_boxes(run).append(staged ? direct_exchange(run) : Advice()), coarser_blocks(run),
       is_open ? direct_exchange(run) : Advice(), fewer_ranks(run),
       run.device == Device::cpu ? direct_exchange(run) : Advice()});
}

CodeAdvice on_imbalance(const Run& run) {
  return best_first(describe_grid(run), {rank_per_box(run), even_load(run), fewer_ranks(run)});
}

CodeAdvice on_small_calls(const Run& run) {
  const bool may_be_small = has_few_cells(run) || !run.details.has(all_cells);
  CodeAdvice advice = best_first(
      describe_grid(run), {rank_per_gpu(run), larger_boxes(run), coarser_blocks(run),
                           run.gpus > 1 && may_be_small ? fewer_ranks(run) : Advice(),
                           may_be_small ? "Give the GPU more cells, in a few boxes: it takes "
                                          "millions to fill one. Run a small grid on CPUs."
                                        : Advice()});
  // On a large grid, the short calls are multigrid's coarse levels, which every solve has.
  advice.is_expected = advice.advice.empty();
  return advice;
}

CodeAdvice on_host_work(const Run& run) {
  return best_first("This is the bookkeeping of boxes, which grows with their number.",
                    {larger_boxes(run), coarser_blocks(run),
                     "Regrid less often, and use fewer boxes: raise amr.blocking_factor and "
                     "amr.max_grid_size."});
}

CodeAdvice on_shared_gpu(const Run& run) {
  return {.advice = rank_per_gpu(run).append(larger_boxes(run))};
}

struct Writer {
  std::string_view timer;  ///< How its name ends.
  const char* interval;
};

constexpr auto writers = std::to_array<Writer>({
    {"Amr::writePlotFile()", "amr.plot_int"},
    {"Amr::writeSmallPlotFile()", "amr.small_plot_int"},
    {"Amr::checkPoint()", "amr.check_int"},
    {"IOManager::write_plot_file", "time.plot_interval"},
    {"IOManager::write_checkpoint_file", "time.checkpoint_interval"},
    {"FlushFormatPlotfile::WriteToFile()", "<diagnostic>.intervals"},
    {"FlushFormatOpenPMD::WriteToFile()", "<diagnostic>.intervals"},
    {"FlushFormatCheckpoint::WriteToFile()", "<checkpoint>.intervals"},
});

void remark_on_output(const Run& run, Names& list) {
  constexpr double large_share = 0.15;
  constexpr double fair_share = 0.05;
  constexpr std::int64_t first_and_last = 2;
  const Count steps = run.parameters.get(keys::steps);
  for (const Routine& routine : run.routines) {
    const auto* writer = std::ranges::find_if(
        writers, [&](const Writer& each) { return routine.name.ends_with(each.timer); });
    const double seconds = routine.details.get(inclusive_s).value_or(0);
    if (writer == writers.end() || seconds < large_share * *run.wall_s || !(routine.calls > 0))
      continue;
    std::string text =
        fmt::format("spends {:.0f}% of its time on {} of {}", 100 * seconds / *run.wall_s,
                    counted(*routine.calls, "call"), routine.name);
    if (steps > 0 && routine.calls > first_and_last && seconds < *run.wall_s) {
      const double write_s = seconds / static_cast<double>(*routine.calls);
      const double step_s = (*run.wall_s - seconds) / static_cast<double>(*steps);
      const double interval = write_s / step_s * (1 - fair_share) / fair_share;
      text += fmt::format("; {} = {:.0f} would make that about {:.0f}%", writer->interval,
                          std::ceil(interval), 100 * fair_share);
    }
    list.push_back(std::move(text));
  }
}

Names remarks(const Run& run) {
  Names list;
  if (shares_gpus(run) && run.ranks && run.gpus) {
    list.push_back(fmt::format(
        "has {} ranks on {}, which time-slice the GPUs; AMReX is designed for one rank per GPU",
        *run.ranks, counted(*run.gpus, "GPU")));
  }
  if (const Count count = count_boxes(run); count && run.ranks > count) {
    list.push_back(
        fmt::format("has boxes for only {} of its {} ranks; lower amr.max_grid_size, or "
                    "use fewer ranks",
                    *count, *run.ranks));
  }
  if (!run.is_timed()) return list;
  if (run.routines.empty()) {
    list.emplace_back(
        "has no table of times; a build with TINY_PROFILE=TRUE or "
        "-DAMReX_TINY_PROFILE=ON prints one");
  } else if (!has_exclusive_times(run)) {
    list.emplace_back("has only times that may overlap; give the table headed \"Excl. Min\" too");
  } else if (run.details.holds(table_is_partial)) {
    list.emplace_back("has only the top of its table, so some of its time is in no row");
  }
  if (is_asynchronous(run)) {
    list.push_back(fmt::format(
        "may have a kernel's time in a later row, such as FillBoundary_finish(), unless it had {}, "
        "which the log does not show. The total is right",
        synchronous_timers().typed()));
  }
  remark_on_output(run, list);
  return list;
}

Settings in_force(const Run& run) {
  Settings settings;
  if (const auto on = run.details.get(facts::gpu_aware_mpi)) settings.push_back(gpu_aware(*on));
  if (const Count side = box_side(run)) settings.push_back(max_grid_size(*side));
  return settings;
}

}  // namespace

Advisor advisor() {
  return {.code = code_name,
          .on = {{"exchange_bound", on_exchange},
                 {"load_imbalance", on_imbalance},
                 {"small_calls", on_small_calls},
                 {"host_fallback", on_host_work},
                 {"too_few_host_cores", on_host_work},
                 {"gpu_oversubscribed", on_shared_gpu}},
          .remarks = remarks,
          .in_force = in_force};
}

}  // namespace gpugap::amrex
