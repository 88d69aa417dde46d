#include "compare/stages.hpp"

#include <algorithm>

#include "results/facts.hpp"

namespace gpugap {
namespace {

std::vector<Group> jobs_in(const Group& runs) {
  std::vector<Group> jobs;
  Count last;
  for (const Run* run : runs) {
    const Count stage = run->details.get(facts::stage);
    const bool continues = last && stage > last && run->file() == jobs.back().back()->file();
    if (!continues) jobs.emplace_back();
    jobs.back().push_back(run);
    last = stage;
  }
  return jobs;
}

}  // namespace

std::vector<Group> pair_stages(const Group& runs) {
  const std::vector<Group> jobs = jobs_in(runs);
  if (jobs.size() <= 1) return {runs};
  const std::size_t most = std::ranges::max_element(jobs, {}, &Group::size)->size();
  const bool in_step = std::ranges::all_of(jobs, [&](const Group& job) {
    return job.size() == most || job.back()->details.has(facts::job_stopped_early);
  });
  std::vector<Group> groups(in_step ? most : 1);
  for (const Group& job : jobs) {
    if (!in_step) {
      groups[0].push_back(*std::ranges::max_element(job, {}, &Run::wall_s));
      continue;
    }
    for (std::size_t stage = 0; stage < job.size(); ++stage) groups[stage].push_back(job[stage]);
  }
  return groups;
}

}  // namespace gpugap
