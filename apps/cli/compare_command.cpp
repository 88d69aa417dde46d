#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/file_options.hpp"
#include "cli/site_option.hpp"
#include "report/formats.hpp"
#include "sources/load.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "verdict/gates.hpp"

namespace gpugap {
namespace {

struct CompareArguments {
  FilesToLoad files;
  std::string format;
  std::string baseline;
  std::string site;
  std::optional<double> fail_over;
  bool full = false;
  bool require_complete = false;
};

int compare_files(const CompareArguments& arguments) {
  const Loaded loaded = load_given(arguments.files);
  const Analysis analysis = analyse_files(loaded, arguments.baseline, load_site(arguments.site));
  print_result(
      format_analysis(analysis, arguments.format, arguments.full ? Detail::full : Detail::brief));

  int status = exit_ok;
  const auto fail_for = [&](const std::string& flag, const Names& reasons) {
    for (const std::string& reason : reasons) print_message(flag + ": " + reason);
    if (!reasons.empty()) status = exit_gate;
  };
  if (const auto limit = arguments.fail_over) {
    const std::string flag = fmt::format("--fail-over {}", *limit);
    fail_for(flag, shortcomings(loaded));
    fail_for(flag, regressions(analysis, arguments.baseline, *limit));
  }
  if (arguments.require_complete) {
    fail_for("--require-complete", shortcomings(loaded));
    fail_for("--require-complete", unfinished_runs(loaded));
    fail_for("--require-complete", missing_array_tasks(loaded));
  }
  return status;
}

}  // namespace

Command compare_command() {
  const auto given = std::make_shared<CompareArguments>();
  const auto read_ratio = [given](const std::string& text) {
    given->fail_over = parse_number(text);
    if (!(given->fail_over > 0.0)) throw InputError("must be a ratio above 0, such as 1.1");
  };
  return {.name = "compare",
          .summary = "Show where one run is slower than another, why, and what to do",
          .example = "gpugap compare pw-cpu.out pw-gpu.out",
          .options = with_file_options(
              given->files,
              {format_option(given->format),
               full_option(given->full),
               {"--baseline", &given->baseline, "NAME",
                "The run, or the results file, to compare against; by default the fastest CPU run"},
               site_option(given->site),
               {"--fail-over", read_ratio, "RATIO",
                "Exit with 3 if a time ratio is above RATIO, or nothing was compared"},
               {"--require-complete", &given->require_complete, "",
                "Exit with 3 if a run is missing, unfinished or failed"}}),
          .run = [given](const Invocation&) { return compare_files(*given); }};
}

}  // namespace gpugap
