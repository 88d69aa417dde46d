#pragma once

#include <map>

#include "findings/finding.hpp"
#include "findings/subject.hpp"

namespace gpugap {

/// What the trials for one finding showed. Kept trials build on one another, so their savings add.
struct Measured {
  const Run* before = nullptr;
  const Run* after = nullptr;  ///< Null if none helped.
  Parameters changes;          ///< Those of all its steps.
  double saves_s = 0;
  Names texts;
};

/// By finding id.
std::map<std::string, Measured> measured_remedies(const Run& run, const Runs& all);

/// A trial must have helped.
Finding::Fix measured_fix(const Measured& measured, const Run& variant);

inline constexpr Limit least_gain{
    0.15, Unit::share,
    "minimum measured saving for a trial of the remedy to be evidence by itself"};
inline constexpr Limit least_known_gain{
    0.05, Unit::share,
    "minimum measured saving for a trial of the remedy, if other evidence points to the cause"};

/// Whether a trial that helped is evidence enough for its finding.
struct Proof {
  bool holds = false;
  std::string also;  ///< Further evidence. May be empty.
};

Proof saves_a_real_share(const Measured& measured);
Proof saves_a_small_share(const Measured& measured);

/// Some causes, such as an awkward size, show in no routine. The measurement is their evidence.
Finding from_measurement(const std::string& id, const Subject& subject, const Measured& measured,
                         const Proof& proof);

}  // namespace gpugap
