#pragma once

#include "survey/output.hpp"

namespace gpugap::survey {

struct Labelled {
  const Output* output;
  std::string id;  ///< Its job's. May be empty.
};

/// A job's standard output often repeats its log. Keeps the fuller one, with the job's id.
/// Returns how many others repeat a run, with nothing to show that they are of the same job.
std::int64_t drop_duplicates(std::vector<Labelled>& all);

}  // namespace gpugap::survey
