#include "survey/joining.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "support/text.hpp"
#include "survey/duplicates.hpp"

namespace gpugap::survey {
namespace {

/// Clocks differ, and a file may be flushed after its job has ended.
constexpr std::int64_t slack_s = 60;

/// "1234_5" and then "1234" for "md-1234_5.out", and "1234" for "md.o1234".
Names numbers_in(std::string name) {
  replace_all(name, ".o", ".");
  replace_all(name, ".e", ".");
  Names numbers;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  for (const std::string_view word : split(name, ' ')) {
    const auto pieces = split(word, '_');
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      if (!parse_integer(pieces[i])) continue;
      if (i + 1 < pieces.size() && parse_integer(pieces[i + 1]))
        numbers.push_back(std::string(pieces[i]).append("_").append(pieces[i + 1]));
      numbers.emplace_back(pieces[i]);
    }
  }
  return numbers;
}

bool wrote(const AccountedJob& job, const FoundFile& file) {
  return job.start && file.modified >= *job.start &&
         (!job.end || file.modified - slack_s <= *job.end);
}

bool has_room_for(const AccountedJob& job, const Output& output) {
  return output.parts[0].longest_s.value_or(0) <= job.elapsed_s + slack_s;
}

/// A short number may as well count ranks or atoms, so something else must agree.
const AccountedJob* job_named_in(const std::string& name, const FoundFile& file,
                                 const Accounting& accounting) {
  constexpr std::size_t digits_beyond_chance = 5;
  for (const std::string& number : numbers_in(name)) {
    const AccountedJob* job = accounting.find(number);
    if (job != nullptr &&
        (std::min(number.find('_'), number.size()) >= digits_beyond_chance || wrote(*job, file) ||
         (!job->name.empty() && name.starts_with(job->name))))
      return job;
  }
  return nullptr;
}

std::string id_in_name(const FoundFile& file, const Accounting& accounting) {
  const std::string name = file.name();
  const Names numbers = numbers_in(name);
  if (!numbers.empty() && name.starts_with("slurm-" + numbers[0])) return numbers[0];
  const AccountedJob* job = job_named_in(name, file, accounting);
  if (job == nullptr)
    job = job_named_in(std::filesystem::path(file.directory).filename(), file, accounting);
  return job == nullptr ? "" : job->id;
}

using Jobs = std::set<const AccountedJob*>;

using JobsByDirectory = std::map<std::string, Jobs>;

/// For a log with a fixed name, such as OUTCAR: the one job that was running in or just above its
/// directory when it was written.
const AccountedJob* job_running_at(const Output& output, const JobsByDirectory& jobs_in) {
  for (const std::string& directory : output.file.directory_and_above()) {
    const auto jobs = jobs_in.find(directory);
    if (jobs == jobs_in.end()) continue;
    const auto fits = [&](const AccountedJob* job) {
      return wrote(*job, output.file) && has_room_for(*job, output);
    };
    const auto count = std::ranges::count_if(jobs->second, fits);
    if (count > 0) return count == 1 ? *std::ranges::find_if(jobs->second, fits) : nullptr;
  }
  return nullptr;
}

/// A copied file has lost its date, so it joins only a sole job whose duration agrees.
const AccountedJob* only_job_beside(const Output& output, const JobsByDirectory& jobs_in) {
  constexpr double least_share = 0.8;
  const auto jobs = jobs_in.find(output.file.directory);
  if (jobs == jobs_in.end() || jobs->second.size() > 1) return nullptr;
  const AccountedJob& job = **jobs->second.begin();
  const bool fits = output.file.modified >= job.start && has_room_for(job, output) &&
                    output.parts[0].seconds >= least_share * job.elapsed_s - slack_s;
  return fits ? &job : nullptr;
}

void place_by_directory(std::vector<Labelled>& all, const JobsByDirectory& jobs_in) {
  std::map<std::string_view, int> outputs_in;
  for (const Labelled& each : all) ++outputs_in[each.output->file.directory];
  for (Labelled& each : all) {
    if (!each.id.empty()) continue;
    const AccountedJob* job = job_running_at(*each.output, jobs_in);
    if (job == nullptr && outputs_in[each.output->file.directory] == 1)
      job = only_job_beside(*each.output, jobs_in);
    if (job != nullptr) each.id = job->id;
  }
}

}  // namespace

Joined join_by_job(const std::vector<Output>& outputs, const std::vector<FoundFile>& files,
                   const Accounting& accounting) {
  JobsByDirectory jobs_in;
  std::map<std::string, Evidence> by_id;
  for (const auto& [id, job] : accounting.jobs) {
    jobs_in[job.directory].insert(&job);
    if (job.gpus > 0) by_id[id] = {id, &job};
  }
  for (const FoundFile& file : files) {
    const AccountedJob* job = accounting.find(id_in_name(file, accounting));
    if (job == nullptr) continue;
    jobs_in[file.directory].insert(job);
    if (job->gpus > 0 && by_id[job->id].file.empty()) by_id[job->id].file = file.path;
  }
  std::vector<Labelled> labelled;
  for (const Output& output : outputs) {
    const std::string id =
        output.job_id.empty() ? id_in_name(output.file, accounting) : output.job_id;
    const AccountedJob* job = accounting.find(id);
    labelled.push_back({&output, job == nullptr ? id : job->id});
  }
  Joined joined{.possible_copies = drop_duplicates(labelled)};
  place_by_directory(labelled, jobs_in);
  for (const auto& [output, id] : labelled) {
    Evidence& evidence = id.empty() ? joined.jobs.emplace_back() : by_id[id];
    evidence.id = id;
    evidence.accounted = accounting.find(id);
    evidence.outputs.push_back(output);
  }
  for (auto& [id, evidence] : by_id) joined.jobs.push_back(std::move(evidence));
  return joined;
}

}  // namespace gpugap::survey
