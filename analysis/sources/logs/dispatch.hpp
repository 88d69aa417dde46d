#pragma once

#include "sources/logs/code.hpp"

namespace gpugap {

/// Hands one task's lines to every code's readers.
class Dispatcher {
 public:
  Dispatcher();

  void read(std::string_view line);
  /// The runs, each with the name of its code.
  Runs finish();

 private:
  struct CodeReader {
    const Code* code;
    std::unique_ptr<LogReader> reader;
  };

  std::vector<CodeReader> readers_;
  /// In a long job, the one reader that is shown the lines, until that job ends or another begins.
  LogReader* sole_ = nullptr;
  std::size_t lines_to_all_ = 0;
};

}  // namespace gpugap
