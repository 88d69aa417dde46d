#include "profile/figures.hpp"

#include <algorithm>
#include <cmath>

#include "results/facts.hpp"
#include "support/kernel_names.hpp"
#include "support/text.hpp"

namespace gpugap::profile {
namespace {

Value value_of(std::string_view key, std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  Integers lengths;
  for (const std::string_view part : split(text, 'x')) {
    if (!parse_integer(part)) return std::string(text);
    lengths.push_back(*parse_integer(part));
  }
  for (const char* list : {"grid", "block", "image", "filter", "stride", "padding", "dilation"}) {
    if (key == list) return lengths;
  }
  return lengths[0];
}

std::int64_t whole(double count) { return std::llround(count); }

}  // namespace

void add_figures(Routine& routine, const Tally& tally) {
  RoutineDetails& details = routine.details;
  if (tally.bytes > 0) details.set(facts::routine::bytes, whole(tally.bytes));
  if (tally.repeat_calls > 0) {
    details.set(facts::routine::repeat_calls, whole(tally.repeat_calls));
    details.set(facts::routine::repeat_s,
                tally.thread_s > 0 ? tally.wall_s * tally.repeat_s / tally.thread_s : 0);
  }
  if (routine.place == Place::device || tally.thread_s > 1.001 * tally.wall_s)
    details.set(facts::routine::thread_s, tally.thread_s);
  if (tally.bias_s > 0) details.set(facts::routine::separate_bias_s, tally.bias_s);
  if (tally.launches == 0) return;
  details.set(facts::routine::launches, whole(tally.launches));
  details.set(facts::routine::timed_launches, whole(tally.timed));
  if (tally.unestimated > 0)
    details.set(facts::routine::unestimated_launches, whole(tally.unestimated));
  if (tally.readbacks > 0) details.set(facts::routine::readbacks, whole(tally.readbacks));
  if (const double first_s = std::min(tally.first_s, tally.wall_s - tally.gpu_s); first_s > 1e-3)
    details.set(facts::routine::first_calls_s, first_s);
  if (!tally.has_gpu_time()) return;
  if (tally.with_fill_s > tally.gpu_s / 2)
    details.set(facts::routine::gpu_fill, tally.filled_s / tally.with_fill_s);
  if (tally.without_tensor_cores_s > 0)
    details.set(facts::routine::without_tensor_cores_s, tally.without_tensor_cores_s);
  if (tally.without_tf32_s > 0) details.set(facts::routine::without_tf32_s, tally.without_tf32_s);
  if (tally.converting_s > 0) details.set(facts::routine::converting_s, tally.converting_s);
  routine.gpu_s = tally.gpu_s;
  if (tally.timed > 0) details.set(facts::routine::gpu_error_s, 2 * std::sqrt(tally.gpu_variance));
}

void add_counters(RoutineDetails& details, const Tally& tally, CountersAsked asked) {
  const KernelCounters& sums = tally.counters;
  if (sums.samples <= 0 || !(sums.seconds > 0)) return;
  details.set(facts::routine::counter_samples, whole(sums.samples));
  const auto add = [&](double sum, double squares, const RoutineFact<double>& per_launch,
                       const RoutineFact<double>& per_s, const RoutineFact<double>& spread) {
    const double mean = sum / sums.samples;
    details.set(per_launch, mean);
    details.set(per_s, sum / sums.seconds);
    if (sums.samples < 2 || mean <= 0) return;
    details.set(spread, std::sqrt(std::max(squares - sum * mean, 0.0) / (sums.samples - 1)) / mean);
  };
  using namespace facts::routine;
  if (asked.flops) add(sums.flops, sums.flops_squared, flops_per_launch, flops_per_s, flops_spread);
  if (asked.bytes) add(sums.bytes, sums.bytes_squared, bytes_per_launch, bytes_per_s, bytes_spread);
  const WarpCounters& warps = tally.warps;
  if (asked.bytes) details.set(bandwidth_share, sums.memory_floor_s / sums.seconds);
  if (warps.issue_floor_s > 0) details.set(issue_share, warps.issue_floor_s / sums.seconds);
  if (warps.needed_sectors > 0) {
    constexpr double sector_bytes = 32;
    details.set(sectors_over_needed, warps.sectors / warps.needed_sectors);
    details.set(needed_bytes_per_launch, sector_bytes * warps.needed_sectors / sums.samples);
  }
  if (!asked.flops || !asked.bytes) return;
  if (sums.bytes > 0) details.set(facts::routine::flops_per_byte, sums.flops / sums.bytes);
  details.set(facts::routine::roofline_share,
              std::max(sums.compute_floor_s, sums.memory_floor_s) / sums.seconds);
  details.set(facts::routine::roof,
              std::string(sums.compute_floor_s > sums.memory_floor_s ? "compute" : "memory"));
}

void find_fill(Tally& launches, std::string_view shape) {
  constexpr std::int64_t warp = 32;
  // That many warps hide most of the latency of memory and arithmetic.
  constexpr double enough_occupancy = 0.25;
  const auto block = keys_of_shape(shape, launches).find_as<Integers>(facts::routine::block.name);
  if (!block || launches.occupancy_limit <= 0) return;
  double threads = 1;
  for (const std::int64_t length : *block) threads *= static_cast<double>(length);
  const double lanes_used = std::clamp(threads / warp, 0.0, 1.0);
  const double warps_had =
      launches.occupancy / std::min(launches.occupancy_limit, enough_occupancy);
  launches.with_fill_s = launches.gpu_s;
  launches.filled_s = launches.gpu_s * lanes_used * std::min(warps_had, 1.0);
}

void read_ends(std::string_view name, CallTally& copy) {
  const auto words = split(name, ' ');
  if (words.size() != 4) return;
  copy.from = words[1];
  copy.to = words[3];
}

void count_as_part_of_call(Tally& launches, std::string_view kernel, std::string_view call_shape) {
  launches.rounds_fp32 = rounds_fp32(kernel);
  if (converts_layout(kernel)) launches.converting_s = launches.gpu_s;
  if (converts_layout(kernel) || uses_tensor_cores(kernel) != false) return;
  // Thinner work is limited by memory, whichever units multiply.
  constexpr std::int64_t thinnest_gemm = 64;
  constexpr std::int64_t fewest_channels = 16;
  const Parameters keys = keys_of_shape(call_shape, {});
  const auto size = [&](const char* key) { return keys.find_as<std::int64_t>(key).value_or(0); };
  const std::int64_t channels = std::min(size("channels_in"), size("channels_out")) /
                                std::max<std::int64_t>(size("groups"), 1);
  if (std::min({size("m"), size("n"), size("k")}) < thinnest_gemm && channels < fewest_channels)
    return;
  if (keys.is("precision", "fp32")) launches.without_tf32_s = launches.gpu_s;
  if (keys.is("precision", "fp16") || keys.is("precision", "bf16"))
    launches.without_tensor_cores_s = launches.gpu_s;
}

void add_launch_shape(RoutineDetails& details, std::string_view shape, const Tally& tally) {
  const Parameters keys = keys_of_shape(shape, tally);
  const auto block = keys.find_as<Integers>(facts::routine::block.name);
  if (!block) return;
  details.set(facts::routine::block, block);
  details.set(facts::routine::grid, keys.find_as<Integers>(facts::routine::grid.name));
  if (tally.occupancy_limit <= 0) return;
  details.set(facts::routine::occupancy, tally.occupancy);
  details.set(facts::routine::occupancy_limit, tally.occupancy_limit);
}

Parameters keys_of_shape(std::string_view text, const Tally& tally) {
  Parameters keys;
  for (const std::string_view assignment : split(text, ' ')) {
    const auto sides = split(assignment, '=');
    if (sides.size() == 2 && !sides[0].empty())
      keys[std::string(sides[0])] = value_of(sides[0], sides[1]);
  }
  if (tally.rounds_fp32 && keys.is("precision", "fp32") && !keys.contains("transform"))
    keys["precision"] = "tf32";
  if (keys.contains("fuse_bias") || tally.bias_launches > 0) keys["bias"] = true;
  return keys;
}

}  // namespace gpugap::profile
