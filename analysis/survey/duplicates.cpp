#include "survey/duplicates.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace gpugap::survey {
namespace {

using Reports = std::vector<Labelled*>;

void keep_the_fullest(const Reports& same) {
  Labelled* fullest = *std::ranges::max_element(same, {}, [](const Labelled* each) {
    const Output& output = *each->output;
    return std::tuple(output.parts[0].device.has_value(), output.is_a_log, output.rows);
  });
  fullest->id = (*std::ranges::max_element(same, {}, &Labelled::id))->id;
  for (Labelled* each : same) {
    if (each != fullest) each->output = nullptr;
  }
}

/// A log, the screen and the job's output.
bool are_of_one_launch(const Reports& same) {
  constexpr std::size_t most = 3;
  std::set<std::int64_t> sizes;
  std::set<std::string> ids{""};
  std::set<double> fingerprints{0};
  for (const Labelled* each : same) {
    sizes.insert(each->output->file.bytes);
    ids.insert(each->id);
    fingerprints.insert(each->output->fingerprint);
  }
  return same.size() <= most && ids.size() <= 2 && fingerprints.size() <= 2 &&
         (sizes.size() > 1 || ids.size() > 1);
}

/// Of reports with one program and one total.
std::int64_t thin_out(Reports same) {
  const auto is_dropped = [](const Labelled* each) { return each->output == nullptr; };
  std::map<std::string, Reports> by_directory;
  for (const Labelled* each : same) by_directory.try_emplace(each->output->file.directory);
  for (Labelled* each : same) {
    const Names directories = each->output->file.directory_and_above();
    const auto top =
        std::find_if(directories.rbegin(), directories.rend(),
                     [&](const std::string& path) { return by_directory.contains(path); });
    by_directory[*top].push_back(each);
  }
  for (const auto& [directory, reports] : by_directory) {
    if (reports.size() > 1 && are_of_one_launch(reports)) keep_the_fullest(reports);
  }
  std::erase_if(same, is_dropped);

  std::map<std::pair<std::string, double>, Reports> by_job;
  for (Labelled* each : same) by_job[{each->id, each->output->fingerprint}].push_back(each);
  for (const auto& [job, reports] : by_job) {
    if (!job.first.empty()) keep_the_fullest(reports);
  }
  std::erase_if(same, is_dropped);

  std::set<double> fingerprints;
  return std::ranges::count_if(same, [&](const Labelled* each) {
    return each->output->fingerprint > 0 && !fingerprints.insert(each->output->fingerprint).second;
  });
}

}  // namespace

std::int64_t drop_duplicates(std::vector<Labelled>& all) {
  std::map<std::pair<std::string, double>, Reports> by_time;
  for (Labelled& each : all) {
    const Part& part = each.output->parts[0];
    if (part.time_per_step_s && part.longest_s)
      by_time[{part.program, *part.longest_s}].push_back(&each);
  }
  std::int64_t left = 0;
  for (const auto& [time, same] : by_time) left += thin_out(same);
  std::erase_if(all, [](const Labelled& each) { return each.output == nullptr; });
  return left;
}

}  // namespace gpugap::survey
