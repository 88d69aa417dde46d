#include "slurm/job_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "support/text.hpp"

namespace gpugap {

std::string gpugap_word() {
  return shell_quote(std::filesystem::read_symlink("/proc/self/exe").string());
}

std::string safe_name(const BatchJob& job) {
  const std::filesystem::path subject = job.program ? job.program->name : job.run.case_file;
  std::string name = subject.stem().string().substr(0, 64);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name.starts_with('-') ? "_" + name : name;
}

std::string study_suffix(const BatchJob& job) {
  return fmt::format("{}{}-n{}", job.run.side.empty() ? "" : "-", job.run.side, job.nodes);
}

Names results_words(const BatchJob& job, bool in_study) {
  const auto file = [&job](const std::string& suffix) {
    return fmt::format("\"{}-$GPUGAP_JOB_ID{}.h5\"", safe_name(job), suffix);
  };
  if (!job.traces()) return {file(in_study ? study_suffix(job) : "")};
  const std::string size = in_study ? fmt::format("-n{}", job.nodes) : "";
  Names files;
  for (const ProgramRun& run : job.program->runs)
    files.push_back(file((run.on_gpus ? "-gpu" : "-cpu") + size));
  return files;
}

}  // namespace gpugap
