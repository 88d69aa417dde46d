#pragma once

#include <optional>
#include <string>

#include "cases/run_options.hpp"

namespace gpugap {

struct Arguments {
  std::string command;  ///< Empty if parsing has already printed help or an error.
  int exit_status = 0;  ///< In that case.

  RunOptions run;
  Names files;
  std::string format = "text";
  std::string baseline;
  std::optional<double> fail_over;
  std::string output;
  bool force = false;
  Names overrides;
  std::int64_t run_number = 0;
};

Arguments parse_arguments(int argc, char** argv);

}  // namespace gpugap
