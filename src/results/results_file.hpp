#pragma once

#include <string>
#include <string_view>

#include "results/run.hpp"

namespace gpugap {

inline constexpr std::int64_t format_version = 1;
inline constexpr std::size_t max_results_bytes = std::size_t{4} << 30U;

/// What a results file holds. docs/results-file.md describes the layout.
struct Results {
  Parameters job;  ///< The command, the case, the Slurm job.
  Runs runs;
};

/// Whether a file that starts with these bytes is HDF5.
bool looks_like_hdf5(std::string_view start);

std::string encode_results(const Results& results);

/// Throws InputError, which starts with `file_name`.
Results decode_results(std::string_view image, const std::string& file_name);

}  // namespace gpugap
