#pragma once

#include <functional>

#include "results/run.hpp"
#include "spool/folder.hpp"

namespace gpugap::trace {

struct Request {
  Names command;
  std::string output;
  bool force = false;
  bool flops = false;
  bool bytes = false;
  bool every_launch = false;
  bool no_samples = false;
  std::string kernels;
  Parameters job;  ///< For the results file.
  std::function<void(std::string_view)> say;
  Run (*merge)(const spool::SpoolFolder&) = nullptr;
};

/// Runs one rank of a program under the tracer, and ends as the program did. Throws only before the
/// program has started.
int trace_program(const Request& request);

}  // namespace gpugap::trace
