#include "profile/figures.hpp"

#include <cmath>

#include "results/facts.hpp"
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
  if (!tally.has_gpu_time()) return;
  routine.gpu_s = tally.gpu_s;
  if (tally.timed > 0) details.set(facts::routine::gpu_error_s, 2 * std::sqrt(tally.gpu_variance));
}

void add_counters(RoutineDetails& details, const KernelCounters& sums, CountersAsked asked) {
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
  if (!asked.flops || !asked.bytes) return;
  if (sums.bytes > 0) details.set(facts::routine::flops_per_byte, sums.flops / sums.bytes);
  details.set(facts::routine::roofline_share,
              std::max(sums.compute_floor_s, sums.memory_floor_s) / sums.seconds);
  details.set(facts::routine::roof,
              std::string(sums.compute_floor_s > sums.memory_floor_s ? "compute" : "memory"));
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
