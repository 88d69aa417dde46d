#pragma once

#include <span>

#include "codes/shares.hpp"
#include "results/facts.hpp"
#include "sources/logs/code.hpp"
#include "sources/logs/scanner.hpp"
#include "support/error.hpp"

// What the codes' readers have in common.
namespace gpugap {

/// For Code::make_readers.
template <class Reader>
std::vector<std::unique_ptr<LogReader>> one_reader() {
  std::vector<std::unique_ptr<LogReader>> readers;
  readers.push_back(std::make_unique<Reader>());
  return readers;
}

/// These return true, so that a chain of tests for lines can end in them.
template <class T>
bool keep_first(Parameters& values, const char* key, const std::optional<T>& value) {
  if (value) values.emplace(key, *value);
  return true;
}
template <class T>
bool keep_last(Parameters& values, const char* key, const std::optional<T>& value) {
  if (value) values[key] = *value;
  return true;
}

template <class T>
bool keep_first(Parameters& values, const Parameter<T>& key,
                const std::optional<std::type_identity_t<T>>& value) {
  return keep_first(values, key.name, value);
}
template <class T>
bool keep_last(Parameters& values, const Parameter<T>& key,
               const std::optional<std::type_identity_t<T>>& value) {
  return keep_last(values, key.name, value);
}

// These throw FormatError, for LogReader::read.
void append_run(Runs& runs, Run run);
/// Adds it if it is new.
Routine& routine_named(Run& run, std::string_view name);
/// For a line of timings, which such a comma would cut short.
void refuse_decimal_comma(std::string_view line);

/// A table's line: the words up to the first figure, and the figures after them.
struct Row {
  explicit Row(std::string_view line);
  std::optional<double> number(std::size_t at) const;
  Count integer(std::size_t at) const;

  std::string name;
  std::vector<std::string_view> figures;  ///< Overflows, as asterisks, among them.
};

/// What a code's source says of a routine. A name that ends in '*' stands for all that begin so.
struct Trait {
  std::string_view name;
  Kind kind = Kind::other;
  Place place = Place::unknown;  ///< In a GPU run.

  bool matches(std::string_view routine) const {
    return name.ends_with('*') ? routine.starts_with(name.substr(0, name.size() - 1))
                               : routine == name;
  }
};
/// The first trait that fits a routine is its own.
void apply_traits(Run& run, std::span<const Trait> traits);
/// Calls `change` on each of the named routines that the run has.
template <class Change>
void for_routines(Run& run, std::initializer_list<const char*> names, Change change) {
  for (const char* name : names) {
    if (run.routine(name) != nullptr) change(routine_named(run, name));
  }
}
/// For host work that the code's options can move to the GPU.
void mark_movable(Routine& routine);

/// `work` must be equal on both sides of a match, which needs all of `identifying`. A difference in
/// `noted` is a warning.
void describe_work(Run& run, Names work, Names identifying, Names noted);
/// Drops counts that cannot be, and adds those that follow from the others.
void count_cores(Run& run);
/// From how many GPUs a rank sees. One that sees just one may share it or not: a log cannot tell.
void count_gpus(Run& run, Count visible);
/// Keeps the routine in which the slowest rank is furthest behind the mean.
void note_imbalance(Run& run, const std::string& routine, double mean_s, double slowest_s);
/// Appends the time of an iteration or a step, if it is known, up to max_stored_iterations.
void store_iteration(std::vector<double>& times, Seconds seconds);

void mark_incomplete(Run& run);
/// A warning about how it was read. It continues "This run".
void add_caveat(Run& run, std::string caveat);

/// "I2 Zn1".
std::string formula_of(const std::map<std::string, std::int64_t>& atoms_of_species);

}  // namespace gpugap
