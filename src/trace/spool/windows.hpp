#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

// Which launches of a kernel are timed on the device, and what their times say of the others.
// Both structs start as zeros.
namespace gpugap::spool {

/// Splits a kernel's launches into windows, and picks one at random from each. Sampling thus covers
/// the whole run, and avoids aliasing with a periodic pattern.
struct Windows {
  std::uint32_t length;
  std::uint32_t position;
  std::uint32_t pick;
  std::uint64_t last_launch;  ///< In ticks.

  /// How many launches this one stands for: 0 if it is not to be timed.
  std::uint32_t weight_of_next(std::uint64_t launches, double recent_s, std::uint64_t random) {
    // Timing a launch costs the host about 25 us.
    constexpr double longest_window = 512;
    constexpr double longest_window_s = 4e-3;
    constexpr double hides_the_cost_s = 100e-6;
    if (recent_s >= hides_the_cost_s) length = position = 0;
    if (position == length) {
      const double most = std::min({static_cast<double>(launches) / 32, longest_window,
                                    longest_window_s / std::max(recent_s, 1e-9)});
      length = most < 1 || recent_s >= hides_the_cost_s ? 1 : static_cast<std::uint32_t>(most);
      position = 0;
      pick = static_cast<std::uint32_t>(random % length);
    }
    return position++ == pick ? length : 0;
  }
};

struct DeviceTime {
  double exact_launches;  ///< Those that stand for themselves alone.
  double exact_s;
  double exact_squares;
  double samples;
  double weight;
  double weighted_s;
  double variance;  ///< Of weighted_s, from the differences between neighbouring windows.
  double last_s;
  double recent_s;

  void add(double seconds, double launches) {
    if (launches == 1) {
      ++exact_launches;
      exact_s += seconds;
      exact_squares += seconds * seconds;
    } else {
      ++samples;
      weight += launches;
      weighted_s += launches * seconds;
      variance += launches * (launches - 1) * (seconds - last_s) * (seconds - last_s) / 2;
    }
    last_s = seconds;
    recent_s = recent_s == 0 ? seconds : recent_s + (seconds - recent_s) / 16;
  }

  double timed() const { return exact_launches + samples; }

  /// For timed() > 0.
  double total_s(double launches) const {
    const double mean = weight > 0 ? weighted_s / weight : exact_s / exact_launches;
    return exact_s + std::max(launches - exact_launches, 0.0) * mean;
  }

  /// Of total_s().
  double total_variance(double launches) const {
    const double rest = std::max(launches - exact_launches, 0.0);
    if (weight > 0) return variance * (rest / weight) * (rest / weight);
    const double mean = exact_s / exact_launches;
    const double each = exact_launches > 1
                            ? std::max(exact_squares / exact_launches - mean * mean, 0.0)
                            : mean * mean;
    return each * rest * (1 + rest / exact_launches);
  }
};

}  // namespace gpugap::spool
