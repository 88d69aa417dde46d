#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/file_options.hpp"
#include "results/results_store.hpp"
#include "sources/load.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

struct ImportArguments {
  FilesToLoad files;
  std::string output;
  bool force = false;
};

void import_logs(const ImportArguments& arguments, const Invocation& invocation) {
  const OutputFile file({arguments.output, arguments.force, arguments.files.all()});
  if (file.is_terminal())
    throw InputError(arguments.output + ": is a terminal, and a results file is binary");
  Loaded loaded = load_given(arguments.files);
  Results results{.job = {{"command", invocation.typed()}, {"gpugap_version", GPUGAP_VERSION}},
                  .runs = std::move(loaded.runs)};
  if (!loaded.gaps.empty()) results.job["gaps"] = loaded.gaps;
  write_results(file, results);
  for (const std::string& gap : loaded.gaps) print_message(gap);
  print_message(fmt::format("stored {} in {}", counted(std::ssize(results.runs), "run"),
                            arguments.output == "-" ? "standard output" : arguments.output));
}

}  // namespace

Command import_command() {
  const auto given = std::make_shared<ImportArguments>();
  return {.name = "import",
          .summary = "Store job logs, profiles or a killed trace's data in a results file",
          .example = "gpugap import pw-cpu.out pw-gpu.out -o ticket.h5",
          .options = with_file_options(given->files,
                                       {{"-o,--output", &given->output, "FILE.h5",
                                         "The results file; - is standard output", true},
                                        force_option(given->force)},
                                       "LOG", "Job logs, profiles, or FILE.h5.spool directories"),
          .run = [given](const Invocation& invocation) {
            import_logs(*given, invocation);
            return exit_ok;
          }};
}

}  // namespace gpugap
