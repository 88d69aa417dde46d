#pragma once

#include "findings/finding.hpp"
#include "findings/subject.hpp"

namespace gpugap {

inline constexpr Limit lasting_work_s{
    0.5, Unit::seconds,
    "minimum time of a recurring cause that is reported instead of the start-up"};
inline constexpr Limit lasting_share{0.1, Unit::share,
                                     "minimum time of a recurring cause that is reported instead "
                                     "of the start-up, as a share of the one-off costs"};

/// A finding, with those that could explain it, as a Symptom names them.
struct Candidate {
  Finding finding;
  Names symptom_of;
  Names goes_with;
  Names follows;  ///< As goes_with, whatever their times.
  bool is_paid_once = false;
  bool was_tried = false;
};

/// By loss, and without a real one by time. One that another explains follows that one.
std::vector<Finding> ranked(const Subject& subject, std::vector<Candidate> candidates);

}  // namespace gpugap
