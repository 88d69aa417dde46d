#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpugap {

/// The number in /dev/fd/N, a name that means something else to every process.
std::optional<int> descriptor_named(const std::filesystem::path& path);

/// Where a symbolic link leads, even if nothing is there yet. It stops at a descriptor's name.
std::filesystem::path follow_links(std::filesystem::path path);

/// False if either is absent.
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

/// 0 for what is no plain file, such as a pipe.
std::size_t stored_bytes(const std::filesystem::path& path);

/// Throws InputError if the file cannot be read or is longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

/// Writes under another name, flushes and renames, so that nobody meets half a file. The
/// permissions stay. Commands write through OutputFile.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Removes what killed processes left of their replace_file(). No other may be writing `path`.
void remove_leftovers_of(const std::filesystem::path& path);

/// Whoever may read the file `like` may read this one.
void append_to_file(const std::filesystem::path& path, std::string_view content,
                    const std::filesystem::path& like);

/// Throws InputError if replace_file() could not write there.
void check_can_replace(const std::filesystem::path& path);

/// The directory of the driver and the back-end modules, found from the running program.
std::filesystem::path private_folder();

/// The directory that holds the shipped `inputs` and `jobscripts`, found the same way.
std::filesystem::path shared_folder();

/// `path`, unless it is absent and gpugap ships it, as it does "inputs/fft_small.toml".
std::string find_input(const std::string& path);

}  // namespace gpugap
