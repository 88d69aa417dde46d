#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "process/environment.hpp"
#include "sources/spools/merge.hpp"
#include "supervisor/session.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {

Command trace_command() {
  const auto request = std::make_shared<trace::Request>();
  const auto read_metrics = [request](const std::string& text) {
    for (const std::string_view part : split(text, ',')) {
      const std::string_view name = trim(part);
      if (name != "flops" && name != "bytes")
        throw InputError("must be flops, bytes or flops,bytes");
      (name == "flops" ? request->flops : request->bytes) = true;
    }
  };
  return {
      .name = "trace",
      .summary = "Time an unmodified program's functions, library calls and GPU kernels",
      .example = "srun gpugap trace -o run.h5 -- ./app input",
      .options = {{"PROGRAM", &request->command, "", "The program and its arguments, after --",
                   true},
                  {"-o,--output", &request->output, "FILE.h5",
                   "The results file, in a directory that all ranks can reach", true},
                  {"--metrics", read_metrics, "flops,bytes",
                   "Read hardware counters for a few launches of each kernel"},
                  {"--kernels", &request->kernels, "REGEX",
                   "With --metrics: only for kernels whose names match"},
                  {"--every-launch", &request->every_launch, "",
                   "Time every launch on the GPU, at a higher cost"},
                  {"--no-samples", &request->no_samples, "", "Do not sample the program's stacks"},
                  force_option(request->force)},
      .run = [request](const Invocation& invocation) {
        request->job =
            slurm_job().with({{"command", invocation.typed()}, {"gpugap_version", GPUGAP_VERSION}});
        request->command = program_words(request->command, invocation);
        request->say = print_message;
        request->merge = spools::merge;
        return trace::trace_program(*request);
      }};
}

}  // namespace gpugap
