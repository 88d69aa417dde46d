#include "slurm/submit.hpp"

#include <csignal>
#include <cstdio>
#include <filesystem>

#include "support/error.hpp"
#include "support/files.hpp"

namespace gpugap {

std::string name_for_later(const std::string& path) {
  std::error_code absent;
  if (descriptor_named(follow_links(path)) || std::filesystem::is_other(path, absent)) {
    throw InputError(path +
                     ": is a pipe or a stream, and the job must read it again when it starts; save "
                     "it to a file that the nodes can see");
  }
  return std::filesystem::absolute(path).string();
}

void submit(const std::vector<BatchJob>& jobs, const std::string& script) {
  std::signal(SIGPIPE, [](int /*number*/) {});
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds no text of the user's.
  FILE* pipe = popen(submit_command(jobs).c_str(), "w");
  if (pipe == nullptr) throw SystemError("cannot start a shell to submit the job");
  std::fwrite(script.data(), 1, script.size(), pipe);
  if (pclose(pipe) != 0) throw SystemError("the job was not submitted, so nothing is queued");
}

}  // namespace gpugap
