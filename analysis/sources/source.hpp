#pragma once

#include <optional>

#include "results/run.hpp"
#include "sources/input_stream.hpp"
#include "sources/profiles/recording.hpp"
#include "support/error.hpp"

namespace gpugap {

/// A FILE of the command line.
struct Input {
  std::string path;                   ///< "-" is standard input.
  std::optional<InputStream> stream;  ///< Absent for a directory.
  std::optional<Device> device;       ///< From --as-gpu or --as-cpu.
  std::size_t most_bytes = SIZE_MAX;  ///< Of a kind of file that is read whole.
  /// If so, one code's table may appear inside another's job. Reading is faster if not.
  bool may_be_pasted = true;

  const std::string& label() const { return stream ? stream->label() : path; }
};

/// What one input holds.
struct Contents {
  Runs runs;
  Parameters job;
  Names gaps;  ///< What it lacks, as sentences.
  /// In place of runs, where other files may hold further ranks.
  std::optional<profiles::Recording> recording;

  /// Whether the other holds further ranks of the same run.
  bool goes_with(const Contents& other) const {
    return recording && other.recording && recording->goes_with(*other.recording);
  }
};

/// One kind of input, detected from its content.
struct Source {
  const char* name;  ///< Run::source of the runs that it makes.
  bool (*recognises)(Input&);
  /// Throws InputError.
  Contents (*read)(Input&);
  /// Sets the coverage, the terms, and the facts that follow from what is stored. It sees every
  /// run of that name, also one from an earlier release's results file.
  void (*describe)(Run&);
  bool takes_a_device = false;  ///< It heeds Input::device.
  bool is_streamed = false;     ///< It reads in little memory, and several threads may call it.
};

/// Text in which no reader found anything of its own.
struct UnrecognisedInput : InputError {
  using InputError::InputError;
};

/// Throws InputError.
Input open_input(const std::string& path, std::optional<Device> device = std::nullopt);
const Source& source_of(Input& input);
/// Turns a recording into its run, and has each run described by its source.
void complete(Contents& contents);

}  // namespace gpugap
