#pragma once

#include <memory>

#include "results/advice.hpp"
#include "results/run.hpp"
#include "tune/scratch.hpp"

namespace gpugap::tune {

// The settings that every program has, by the names that advice uses.
inline constexpr Parameter<std::int64_t> ranks{"ranks", "of the whole launch"};
inline constexpr Parameter<std::int64_t> threads{"threads", "of each rank"};
inline constexpr Parameter<bool> bound{"bound", "ranks and threads keep to their cores"};
inline constexpr Parameter<bool> mps{"mps", "it runs under NVIDIA MPS"};

/// A setting of a code's own.
struct Knob {
  Setting::Of of;
  Names spellings;  ///< The first is its name.
};

/// Settings to change together.
using Move = Parameters;
using Moves = std::vector<Move>;

/// One start of the program, without its launcher.
struct Start {
  Names words;
  std::map<std::string, std::string> variables;  ///< A value may be setting::unset.
  Settings input_keys;
  std::string input;                         ///< The file on its standard input. May be empty.
  std::map<std::string, std::string> files;  ///< To be written into its folder first.
  std::string log;                           ///< Empty for its standard output.
  std::string cut_to;                        ///< Empty if it runs whole.
  Names notes;
  bool starts_own_ranks = false;
};

/// A figure of a run's result.
struct Figure {
  std::string name;
  std::string value;
  double tolerance = 0;
};
using Figures = std::vector<Figure>;

struct Parallelism {
  bool has_mpi = false;
  bool starts_own_ranks = false;  ///< In one process, which it binds itself.
  bool has_threads = true;
};

/// What tune knows of a program. This class itself is any program.
class Code {
 public:
  virtual ~Code() = default;

  virtual std::vector<Knob> knobs() const { return {}; }
  /// `assumed` goes by the launch line and the executable. `as_written` may lack its log.
  virtual Parallelism parallelism(Parallelism assumed, const Run& /*as_written*/) const {
    return assumed;
  }

  /// What is likely to be faster than the best run so far, and what just might be.
  virtual Moves moves(const Run& /*best*/) const { return {}; }
  virtual Moves long_shots(const Run& /*best*/) const { return {}; }
  /// Adds what a move implies. False if the program would refuse it.
  virtual bool settle(Move& /*move*/, const Run& /*best*/) const { return true; }
  /// Does what `changes` need beyond their own flags and variables. `layout` has all settings.
  virtual void arrange(Start& /*start*/, const Parameters& /*changes*/,
                       const Parameters& /*layout*/) const {}

  /// The length to shorten it to at first. Absent if it cannot be shortened.
  virtual Count first_length() const { return std::nullopt; }
  /// A length that times it well, after a run of `length`.
  virtual std::int64_t fitting_length(std::int64_t length, const Run& /*run*/) const {
    return length;
  }
  /// Keeps its output inside its folder, and shortens it, if there is a length. Throws InputError.
  virtual void prepare(Start& /*start*/, const Folder& /*folder*/, Count /*length*/) const {}
  /// Of the runs in a shortened job's log, the steps without the start-up. It has keys::steps.
  virtual Run steady_part(Runs runs) const { return std::move(runs.back()); }
  /// Empty if the log does not show it.
  virtual Figures answer(std::istream& /*log*/) const { return {}; }
};

/// Null if the words are not this code's.
using Recogniser = std::unique_ptr<Code> (*)(const Names& words);

}  // namespace gpugap::tune
