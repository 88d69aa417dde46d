#include <fmt/format.h>

#include <algorithm>

#include "results/facts.hpp"
#include "support/text.hpp"
#include "workloads/fft/spec/layout.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

std::optional<Objection> object_to_fft(const Parameters& run) {
  const auto ranks = run.find_as<std::int64_t>("ranks");
  if (ranks && run.integer("pools") > *ranks) {
    return Objection{"pools", fmt::format("{} pools need more than {}", run.integer("pools"),
                                          counted(*ranks, "rank"))};
  }
  return object_to_size("grid", run.integers("grid"), static_cast<double>(run.integer("batch")));
}

MemoryNeed fft_memory(const Parameters& run) {
  // Parts shrink as ranks rise, but the last pool has the fewest ranks.
  const Index pools = run.integer("pools");
  const fft::Layout first = fft::lay_out(run, 0);
  const fft::Layout last =
      fft::lay_out(run, share_of(run.integer("ranks"), pools, pools - 1).first);
  const double array = static_cast<double>(std::max(first.work_elements, last.work_elements)) *
                       (run.is("precision", "fp64") ? 16 : 8);
  // The signal and two work arrays; on a GPU also cuFFT's work space, and copies on the host.
  if (run.is("device", "cpu")) return {.host = 3 * array};
  return {.host = (first.stages.size() > 1 ? 4 : 2) * array, .device = 4 * array};
}

/// The next length with no prime factor above 7, which cuFFT has its fastest kernels for.
std::int64_t next_smooth(std::int64_t length) {
  std::int64_t best = 2 * length;
  for (std::int64_t sevens = 1; sevens < best; sevens *= 7) {
    for (std::int64_t fives = sevens; fives < best; fives *= 5) {
      for (std::int64_t threes = fives; threes < best; threes *= 3) {
        std::int64_t candidate = threes;
        while (candidate < length) candidate *= 2;
        best = std::min(best, candidate);
      }
    }
  }
  return best;
}

std::vector<Remedy> fft_remedies(const Parameters& run, const Headroom& headroom) {
  std::vector<Remedy> list{{.finding = "planning_in_loop",
                            .changes = {{"plan", "once"}},
                            .text = "Create each plan once and reuse it."},
                           {.finding = "allocation_in_loop",
                            .changes = {{"allocate", "once"}},
                            .text = "Allocate the work arrays once and reuse them."},
                           {.finding = "host_device_traffic",
                            .changes = {{"data", "resident"}},
                            .text = "Keep the data on the device between transforms."}};
  const Integers& grid = run.integers("grid");
  if (grid.size() == 3) {
    const std::int64_t pools = std::min(run.integer("ranks"), run.integer("batch"));
    if (pools > run.integer("pools")) {
      list.push_back({.finding = "exchange_bound",
                      .changes = {{"pools", pools}},
                      .text = "Distribute the batch over the ranks, not each grid, so that fewer "
                              "ranks communicate."});
    }
    add_exchange_remedies(run, headroom, list);
  }
  Integers smooth(grid.size());
  std::ranges::transform(grid, smooth.begin(), next_smooth);
  list.push_back(
      {.finding = "awkward_size",
       .changes = {{"grid", smooth}},
       .text = fmt::format("Use the grid {}, which has no prime factor above 7.", to_label(smooth)),
       .alters_answer = true});
  return list;
}

}  // namespace

WorkloadSpec fft_spec() {
  return {
      .name = "fft",
      .summary = "one forward and one inverse transform of a batch of grids",
      .keys = with_common_keys({
          {.name = "grid",
           .type = KeyType::lengths,
           .defines = Defines::work,
           .help = "the lengths of the transform; the last is contiguous in memory"},
          {.name = "batch",
           .defines = Defines::work,
           .fallback = std::int64_t{1},
           .help = "how many grids"},
          choice_key("transform", {"c2c", "r2c"}, "complex or real input", Defines::work),
          choice_key("precision", {"fp64", "fp32"}, "the floating-point precision"),
          following(
              Follows::ranks,
              choice_key("decomposition", {"auto", "slab", "pencil"},
                         "how ranks share a 3D grid; auto is slabs until ranks outnumber planes")),
          grid_exchange_key(),
          fft_library_key(),
          {.name = "pools",
           .fallback = std::int64_t{1},
           .help = "groups of ranks over which a batch of 3D grids is distributed",
           .follows = Follows::launch},
          choice_key("plan", {"once", "every_call"}, "when plans are made"),
          choice_key("data", {"resident", "host"},
                     "host copies to and from a GPU around every call"),
          choice_key("allocate", {"once", "every_call"}, "when the work arrays are allocated"),
      }),
      .object = object_to_fft,
      .memory = fft_memory,
      .remedies = fft_remedies,
      // Arrays made for every call are not worth sharing.
      .gains_by_sharing = [](const Parameters& run) { return run.is("allocate", "once"); },
      .describe = [](Run& run) { run.details.set(facts::exchange_is_inherent, true); }};
}

}  // namespace gpugap
