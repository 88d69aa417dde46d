#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "report/caliper.hpp"
#include "sources/load.hpp"
#include "support/error.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

struct ExportArguments {
  Names files;
  std::string format = "caliper";
  std::string output = "-";
  Names ids;
  bool force = false;
};

std::vector<const Run*> choose_runs(const Runs& runs, const Names& ids) {
  Names valid;
  std::vector<const Run*> chosen;
  for (const Run& run : runs) {
    if (!run.is_timed() && run.routines.empty()) continue;
    valid.push_back(run.id);
    if (ids.empty() ? !run.is_remedy() : std::ranges::count(ids, run.id) > 0)
      chosen.push_back(&run);
  }
  if (valid.empty()) throw InputError("no run has any times to export");
  for (const std::string& id : ids) {
    if (std::ranges::count(valid, id) == 0) {
      throw InputError(
          fmt::format("--run {}: no run with times has that id; {}", id, suggest(id, valid)));
    }
  }
  return chosen;
}

int export_files(const ExportArguments& arguments) {
  const OutputFile file({arguments.output, arguments.force, arguments.files});
  if (arguments.output.ends_with(".cali")) {
    throw InputError(arguments.output +
                     ": Hatchet reads that suffix as Caliper's native format; end it with .json");
  }
  const Loaded loaded = load_files(arguments.files);
  file.write(to_caliper(choose_runs(loaded.runs, arguments.ids), loaded.gaps));
  for (const std::string& gap : loaded.gaps) print_message(gap);
  return exit_ok;
}

}  // namespace

Command export_command() {
  const auto given = std::make_shared<ExportArguments>();
  return {
      .name = "export",
      .summary = "Write each rank's routine times for Hatchet, as Caliper's json-split",
      .example = "gpugap export vdw.h5 --format caliper --run gpu -o gpu.json",
      .options = {files_option(given->files),
                  {"--format", &given->format, "", "Output format", false, {"caliper"}},
                  {"-o,--output", &given->output, "FILE.json",
                   "The file; by default standard output"},
                  {"--run", &given->ids, "ID",
                   "Export only this run; may be repeated. By default, all runs except remedies"},
                  force_option(given->force)},
      .run = [given](const Invocation&) { return export_files(*given); }};
}

}  // namespace gpugap
