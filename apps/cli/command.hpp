#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/parameters.hpp"

namespace gpugap {

inline constexpr std::string_view program_summary =
    "Find where and why a GPU job is slower than the CPU job, and what fixes it";
inline constexpr std::string_view program_help =
    "Example: gpugap compare inputs/logs/qe70-vdw-cpu.txt inputs/logs/qe70-vdw-gpu.txt\n"
    "\n"
    "gpugap COMMAND --help lists a command's options, and gpugap run --help the keys of a case.\n"
    "Start with docs/tutorial.md, which an install has under share/doc/gpugap.\n"
    "\n"
    "Exit status: 0 success, 1 a run failed, 2 bad usage or input, 3 a requested check failed,\n"
    "4 stopped by a signal. trace and fix return their program's status.";

struct Option {
  /// Throws InputError with what the value must be.
  using Reader = std::function<void(const std::string&)>;

  std::string flags;  ///< "-o,--output", or a bare name such as "FILE" for a positional.
  /// A flag into Names may be repeated, and a positional takes all that are left.
  std::variant<bool*, std::string*, Names*, Reader> target;
  std::string value;  ///< Its name in the help.
  std::string help;
  bool required = false;
  Names choices;

  bool is_positional() const { return !flags.starts_with('-'); }
  /// `value`, or the choices.
  std::string value_name() const;
};

/// The program's own arguments.
struct Invocation {
  int argc;
  char** argv;

  /// For the record.
  std::string typed() const;
};

/// A command as data, from which the parser and the help are made. `run` owns the options' targets.
struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  std::function<int(const Invocation&)> run;  ///< Returns the exit status. Errors throw.
  std::function<std::string()> more_help;

  /// What follows the options: the example, and `more_help`.
  std::string closing_help() const;
};

/// Parses, runs the command that is named, prints any error, and returns the exit status.
int dispatch(const std::vector<Command>& commands, const Invocation& invocation);

/// A program and its arguments, as they were typed. The parser would take "[1,2]" for a list.
Names program_words(const Names& parsed, const Invocation& invocation);

Option files_option(Names& files);
Option format_option(std::string& format);
Option full_option(bool& full);
Option force_option(bool& force);

/// The MPI driver takes this process's place, so that the launcher's ranks are its ranks.
[[noreturn]] void hand_to_driver(const Invocation& invocation);

/// Throws if standard output does not take it all.
void print_result(std::string_view text);
/// To standard error. It never fails.
void print_message(std::string_view message);

}  // namespace gpugap
