#include <fmt/format.h>

#include <cmath>
#include <map>
#include <memory>

#include "cli/case_options.hpp"
#include "cli/commands.hpp"
#include "cli/site_option.hpp"
#include "process/environment.hpp"
#include "report/formats.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tune/answer.hpp"
#include "tune/session.hpp"
#include "tuning/analyst.hpp"

namespace gpugap {
namespace {

struct TuneArguments : tune::Request {
  Names tries;
  std::string format, site;
  bool dry_run = false;
};

/// A figure, and the letter of its unit.
double read_amount(const std::string& text, const std::map<char, double>& units, const char* like) {
  const auto unit = units.find(text.empty() ? ' ' : text.back());
  const auto figure = parse_number(text.substr(0, text.size() - 1));
  if (unit == units.end() || !(figure > 0.0) || *figure > 1e6)
    throw InputError(std::string("must be like ") + like);
  return *figure * unit->second;
}

Option::Reader counts_into(Integers& counts) {
  return [&counts](const std::string& text) {
    for (const std::string_view each : split(text, ',')) counts.push_back(read_count(each));
  };
}

int tune_and_tell(TuneArguments& given, const Invocation& invocation) {
  given.command = program_words(given.command, invocation);
  for (const std::string& each : given.tries) given.choices.push_back(tune::read_choice(each));
  given.analyst = tuning_analyst();
  given.record =
      slurm_job().with({{"command", invocation.typed()}, {"gpugap_version", GPUGAP_VERSION}});
  given.say = print_message;
  const Site site = load_site(given.site);
  if (given.dry_run) {
    print_result(tune::describe_plan(given));
    return exit_ok;
  }
  const int status = tune::tune_job(given);
  if (status != exit_ok) return status;
  const Loaded loaded = load_files({given.output});
  print_result(format_runs(analyse_files(loaded, "", site), given.format, Detail::brief));
  return exit_ok;
}

}  // namespace

Command tune_command() {
  const auto given = std::make_shared<TuneArguments>();
  const auto read_budget = [given](const std::string& text) {
    given->budget_s = read_amount(text, {{'s', 1}, {'m', 60}, {'h', 3600}}, "90s, 20m or 2h");
  };
  const auto read_size = [given](const std::string& text) {
    given->most_copied_bytes = static_cast<std::uintmax_t>(
        read_amount(text, {{'K', 1 << 10}, {'M', 1 << 20}, {'G', 1 << 30}}, "500M or 20G"));
  };
  const auto read_check = [given](const std::string& text) {
    tune::check_pattern(text);
    given->check = text;
  };
  const auto read_tolerance = [given](const std::string& text) {
    given->tolerance = parse_number(text).value_or(-1);
    if (!(given->tolerance >= 0 && given->tolerance < 1)) throw InputError("must be like 1e-4");
  };
  return {
      .name = "tune",
      .summary = "Find a job's fastest launch line by short trials, checking each result",
      .example = "gpugap tune -- srun -n 16 pw.x -in scf.in",
      .options =
          {{"PROGRAM", &given->command, "", "The job as written, with its launcher, after --",
            true},
           {"-o,--output", &given->output, "FILE.h5", "The results file; by default tune.h5"},
           {"--budget", read_budget, "TIME", "Time limit, like 90s or 20m; by default 10m"},
           {"--tries", count_into(given->most_tries), "N",
            "Maximum number of trials; by default 12, plus the values that you list"},
           {"--ranks", counts_into(given->ranks), "N,...", "Try only these rank counts"},
           {"--threads", counts_into(given->threads), "N,...",
            "Try only these thread counts per rank"},
           {"--try", &given->tries, "NAME=A,B",
            "Try each value for {NAME} in the command, or else for that variable; A is the "
            "original"},
           {"--check", read_check, "REGEX",
            "Its first group is the result in the output, which every trial must reproduce"},
           {"--tolerance", read_tolerance, "FRACTION",
            "Relative tolerance for a number from --check; by default 1e-6"},
           {"--mps", &given->mps, "", "Try NVIDIA MPS too, where ranks share a GPU"},
           {"--whole", &given->whole, "", "Do not shorten a known code's job to a few steps"},
           {"--in-place", &given->in_place, "", "Run in this directory, not in a copy"},
           {"--scratch", &given->scratch, "DIR",
            "Where to put the copy, which all nodes must reach; by default here"},
           {"--max-copy", read_size, "SIZE", "The largest directory to copy; by default 2G"},
           {"--dry-run", &given->dry_run, "", "List the planned trials, and run nothing"},
           {"--resume", &given->resume, "", "Keep the trials in the results file, and do the rest"},
           force_option(given->force),
           format_option(given->format),
           site_option(given->site)},
      .run = [given](const Invocation& invocation) { return tune_and_tell(*given, invocation); }};
}

}  // namespace gpugap
