#pragma once

#include <string>
#include <string_view>

#include "results/hdf5_group.hpp"
#include "results/run.hpp"

namespace gpugap {

inline constexpr std::int64_t format_version = 1;
inline constexpr std::size_t max_results_bytes = std::size_t{4} << 30U;

/// What a results file holds. docs/results.md describes the layout.
struct Results {
  Parameters job;  ///< The command, the case, the Slurm job.
  Runs runs;
};

inline constexpr std::string_view hdf5_signature = "\x89HDF\r\n\x1a\n";

/// A results file in memory. Adding a run leaves the earlier ones as they were encoded.
class ResultsImage {
 public:
  explicit ResultsImage(const Parameters& job);

  /// Appends those of `runs` that come after the ones it holds.
  void catch_up(const Runs& runs);
  /// Changes a number that the job has already.
  void update_job(const std::string& key, double value) const { job_.update_attribute(key, value); }
  std::string bytes() const { return root_.image(); }

 private:
  Hdf5Group root_, job_, runs_;
  std::size_t run_count_ = 0;
};

std::string encode_results(const Results& results);

/// Throws InputError, which starts with `file_name`.
Results decode_results(std::string_view image, const std::string& file_name);

}  // namespace gpugap
