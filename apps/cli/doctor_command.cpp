#include <memory>

#include "cli/commands.hpp"

namespace gpugap {

Command doctor_command(std::function<int(const DoctorOptions&)> in_driver) {
  const auto given = std::make_shared<DoctorOptions>();
  return {
      .name = "doctor",
      .summary = "Check each rank's cores, GPU and network; start it as you start your job",
      .example = "srun --gpus-per-node=4 gpugap doctor",
      .options =
          {{"--format", &given->format, "", "Output format", false, {"text", "json", "markdown"}},
           {"--fail-on-problem", &given->fail_on_problem, "",
            "Exit with 3 if it finds a problem, for a node health check"}},
      .run = [given, in_driver = std::move(in_driver)](const Invocation& invocation) {
        if (!in_driver) hand_to_driver(invocation);
        return in_driver(*given);
      }};
}

}  // namespace gpugap
