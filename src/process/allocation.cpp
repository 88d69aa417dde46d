#include "process/allocation.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <set>

#include "process/environment.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::int64_t usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  std::set<std::int64_t> cores;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cores.insert(first_sibling_of(cpu));
  }
  return std::ssize(cores);
}

/// Of a list like "64(x2),32".
std::optional<std::int64_t> fewest_in(const std::string& list) {
  std::optional<std::int64_t> fewest;
  for (const std::string_view nodes : split(list, ',')) {
    if (const auto count = leading_integer(nodes); !fewest || count < fewest) fewest = count;
  }
  return fewest;
}

std::int64_t visible_gpus() {
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"}) {
    if (std::getenv(name) == nullptr) continue;
    const std::string list = environment(name);
    return list.empty() || list[0] == '-' ? 0 : std::ssize(split(list, ','));
  }
  std::error_code ignored;
  return std::ranges::count_if(
      std::filesystem::directory_iterator("/dev", ignored), [](const auto& device) {
        const std::string name = device.path().filename();
        return name.starts_with("nvidia") && parse_integer(name.substr(6)).has_value();
      });
}

/// squeue prints [days-][hours:]minutes:seconds, or a word for no limit.
std::optional<double> seconds_left_in(const std::string& job) {
  const std::string left = printed_by("squeue --noheader --format=%L --jobs=" + shell_quote(job));
  const auto halves = split(trim(split(left, '\n')[0]), '-');
  double seconds = 0;
  for (const std::string_view field : split(halves.back(), ':')) {
    if (!parse_number(field)) return std::nullopt;
    seconds = 60 * seconds + *parse_number(field);
  }
  return seconds + (halves.size() == 2 ? 86400 * parse_number(halves[0]).value_or(0) : 0);
}

}  // namespace

std::int64_t first_sibling_of(std::int64_t cpu) {
  std::int64_t first = cpu;
  std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
      first;
  return first;
}

std::string printed_by(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): callers quote their words.
  FILE* stream = popen((command + " 2>/dev/null </dev/null").c_str(), "r");
  if (stream == nullptr) return "";
  std::string text(4096, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), stream));
  return pclose(stream) == 0 ? text : "";
}

bool has_only_part_of_node() {
  const auto allotted = fewest_in(environment("SLURM_JOB_CPUS_PER_NODE"));
  return allotted && *allotted < sysconf(_SC_NPROCESSORS_ONLN);
}

Allocation find_allocation() {
  Allocation found{.cores_per_node = usable_cores(), .gpus_per_node = visible_gpus()};
  const std::string job = environment("SLURM_JOB_ID");
  if (job.empty()) return found;
  found.is_slurm = true;
  found.nodes = parse_integer(environment("SLURM_JOB_NUM_NODES")).value_or(1);
  found.tasks = parse_integer(environment("SLURM_NTASKS"));
  found.gpus_per_node =
      parse_integer(environment("SLURM_GPUS_ON_NODE")).value_or(found.gpus_per_node);
  found.seconds_left = seconds_left_in(job);
  if (const auto cpus = fewest_in(environment("SLURM_JOB_CPUS_PER_NODE"))) {
    // The shell of salloc may be on a login node, whose cores say nothing.
    const bool is_on_a_node = !environment("SLURMD_NODENAME").empty();
    found.cores_per_node = is_on_a_node ? std::min(*cpus, found.cores_per_node) : *cpus;
  }
  return found;
}

}  // namespace gpugap
