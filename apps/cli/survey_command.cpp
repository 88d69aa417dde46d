#include <map>
#include <memory>

#include "cli/commands.hpp"
#include "cli/site_option.hpp"
#include "report/survey_formats.hpp"
#include "support/error.hpp"
#include "support/output_file.hpp"
#include "survey/accounting.hpp"

namespace gpugap {
namespace {

struct SurveyArguments {
  survey::Request request;
  std::string site;
  std::string format;
  std::string output = "-";
  bool full = false;
  bool force = false;
};

std::string format_for(const std::filesystem::path& output) {
  const std::map<std::string, std::string> formats{
      {".html", "html"}, {".json", "json"}, {".csv", "csv"}, {".md", "markdown"}};
  const auto found = formats.find(output.extension());
  return found == formats.end() ? "text" : found->second;
}

void survey_paths(SurveyArguments arguments) {
  const Site site = load_site(arguments.site);
  survey::Request& request = arguments.request;
  request.gpus_per_node = site.gpu.gpus_per_node;
  request.node_hour_charge = site.gpu.charge;
  request.charge_unit = site.charge_unit;
  OutputRequest output{arguments.output, arguments.force, request.paths};
  output.inputs.insert(output.inputs.end(), {request.sacct, site.file});
  OutputFile::check(output);
  const survey::Survey survey = take_survey(request);
  output.inputs.insert(output.inputs.end(), survey.files_read.begin(), survey.files_read.end());
  const OutputFile file(output);
  file.write(format_survey(survey,
                           arguments.format.empty() ? format_for(output.name) : arguments.format,
                           arguments.full ? Detail::full : Detail::brief));
  if (!file.is_stream()) print_message("the survey is in " + output.name);
}

}  // namespace

Command survey_command() {
  const auto given = std::make_shared<SurveyArguments>();
  return {
      .name = "survey",
      .summary = "Rank the jobs in a directory tree by wasted GPU-hours",
      .example = "gpugap survey /scratch/project --sacct month.txt -o month.html",
      .options = {{"PATH", &given->request.paths, "",
                   "Job logs, profiles, results files, or directories to search for them", true},
                  {"--sacct", &given->request.sacct, "FILE",
                   "Slurm's accounting, from the command below; - is standard input"},
                  site_option(given->site),
                  {"--format",
                   &given->format,
                   "",
                   "Output format; by default from the suffix of -o, or text",
                   false,
                   {"text", "json", "csv", "markdown", "html"}},
                  full_option(given->full),
                  {"-o,--output", &given->output, "FILE",
                   "The output file; by default standard output"},
                  force_option(given->force)},
      .run =
          [given](const Invocation&) {
            survey_paths(*given);
            return exit_ok;
          },
      .more_help =
          [] {
            return std::string("\nFor --sacct:\n  ") + survey::sacct_command + " > month.txt";
          }};
}

}  // namespace gpugap
