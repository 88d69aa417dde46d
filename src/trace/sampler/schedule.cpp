#include "sampler/schedule.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace gpugap::sampler {
namespace {

constexpr auto slot_ns = static_cast<std::uint64_t>(1e9 * shortest_period_s);

std::uint32_t draw(std::uint64_t stretch, std::uint64_t level) {
  std::array<std::uint32_t, 2> words{};
  std::seed_seq{stretch, stretch >> 32U, level}.generate(words.begin(), words.end());
  return words[0];
}

/// A stretch is 2^level slots long. Its time is that of one of its halves.
std::uint64_t time_in(std::uint64_t stretch, unsigned level) {
  for (; level > 0; --level) stretch = 2 * stretch + (draw(stretch, level) >> 31U);
  return stretch * slot_ns + (draw(stretch, 0) * slot_ns >> 32U);
}

}  // namespace

std::uint64_t next_look_ns(std::uint64_t now_ns, double period_s) {
  const auto level = static_cast<unsigned>(
      std::clamp(std::round(std::log2(period_s / shortest_period_s)), 0.0, 16.0));
  const std::uint64_t stretch = now_ns / (slot_ns << level);
  const std::uint64_t time = time_in(stretch, level);
  return time > now_ns ? time : time_in(stretch + 1, level);
}

}  // namespace gpugap::sampler
