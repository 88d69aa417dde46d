#pragma once

#include "results/run.hpp"
#include "tune/code.hpp"
#include "tune/words.hpp"

// What the codes that tune knows have in common.
namespace gpugap::tune {

inline constexpr const char* edited_input = "gpugap-try.in";

/// An input as plain text, however it was saved. Throws InputError.
std::string text_in(const std::string& file);
/// The input that one of the flags names, or else standard input. Throws InputError.
std::string input_named(const Start& start, const Names& flags);
/// Has the program read `text` in its place, by the first of the flags.
void replace_input(Start& start, const Names& flags, const std::string& text);

/// A setting that is a count, as a run or a layout has it.
std::int64_t count_of(const Parameters& layout, const char* name, std::int64_t otherwise);
/// The largest divisor of `whole` up to `most`, and at least 1.
std::int64_t divisor_up_to(std::int64_t whole, std::int64_t most);
/// The divisors of `whole` up to `most`: the largest, then those next to `now`.
Integers divisors_to_try(std::int64_t whole, std::int64_t most, std::int64_t now);

/// Leaves only that routine, with what it calls, and makes it the run's time.
void narrow_to(Run& run, const std::string& routine);

}  // namespace gpugap::tune
