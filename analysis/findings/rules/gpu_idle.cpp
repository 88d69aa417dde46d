#include <algorithm>
#include <cmath>

#include "compare/attribution.hpp"
#include "findings/rule.hpp"

namespace gpugap::gpu_idle {
namespace {

constexpr Limit with_counters{2, Unit::factor,
                              "factor by which the minimum shares rise if hardware counters were "
                              "read, since that stalls the GPU"};

struct Part {
  const Routine* routine;
  double idle_s;
};

/// Largest first. Driving the GPU, files and MPI have findings of their own.
std::vector<Part> host_work_while_idle(const Subject& subject) {
  using namespace facts::routine;
  std::vector<Part> parts;
  for (const Routine& routine : subject.run.routines) {
    const double idle_s = routine.details.get(gpu_idle_s).value_or(0) - driving_seconds(routine);
    if (routine.place == Place::host && idle_s > 0 && is_computing(routine.kind))
      parts.push_back({&routine, idle_s});
  }
  std::ranges::stable_sort(parts, std::greater(), &Part::idle_s);
  return parts;
}

std::string describe(const Subject& subject, const Part& part) {
  const Routine& routine = *part.routine;
  Names remarks{format_seconds(part.idle_s)};
  if (const auto threads = routine.details.get(facts::routine::threads))
    remarks.push_back(counted(std::llround(*threads), "thread"));
  for (const Routine* callee : steps_in(subject.run, &routine)) {
    if (callee->details.holds(facts::routine::is_callee) && callee->wall_s > *routine.wall_s / 2)
      remarks.push_back("mostly " + callee->name);
  }
  return fmt::format("{} ({})", routine.name, join(remarks, ", "));
}

std::optional<Symptom> look(const Subject& subject) {
  constexpr std::size_t most_named = 4;
  const std::vector<Part> parts = host_work_while_idle(subject);
  double idle_s = 0;
  double lost_s = 0;
  Names named;
  for (const Part& part : parts) {
    idle_s += part.idle_s;
    lost_s += std::clamp(subject.loss(*part.routine).value_or(part.idle_s), 0.0, part.idle_s);
    if (named.size() < most_named && part.idle_s > parts[0].idle_s / 10)
      named.push_back(describe(subject, part));
  }
  if (parts.empty() || !subject.is_much(subject.read_counters() ? idle_s / with_counters : idle_s))
    return std::nullopt;
  return Symptom{
      .routine = parts[0].routine,
      .time_s = idle_s,
      .lost_s = lost_s,
      .evidence = fmt::format("For {}, {} of the run, the GPU has no work while the host is in {}.",
                              format_seconds(idle_s), subject.percent(idle_s), join(named, ", ")),
      .assumption = "the GPU never waited for that work",
      .symptom_of = {"too_few_host_cores", "host_fallback", "jit_compilation"}};
}

std::vector<LaunchFinding> look_at_node(const Node& node) {
  if (node.gpu_users().empty() || node.gpus_idle() == 0 || !node.gpu_sharing().empty()) return {};
  return {{.is_problem = false,
           .evidence = fmt::format("No rank uses {} of the node's {} GPUs.", node.gpus_idle(),
                                   node.gpus_present()),
           .advice = "If they belong to this job, start a rank for each."}};
}

}  // namespace

Rule rule() {
  return {.id = "gpu_idle",
          .title = "The GPU waits for the host",
          .meaning =
              "The job pays for a GPU that has no work, because the host is busy with serial or "
              "unported code, or because no rank uses that GPU.",
          .remedy =
              "Move the host's work to the GPU, give it more threads, or overlap it with GPU work.",
          .detection =
              "In a trace, stack samples find the host in the program's functions or in a host "
              "library while the GPU is idle, after start-up. gpugap doctor reports it when a node "
              "has more GPUs than its ranks use.",
          .thresholds = {real_share, share_after_start, with_counters},
          .look = look,
          .look_at_node = look_at_node};
}

}  // namespace gpugap::gpu_idle
