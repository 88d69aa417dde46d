#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>

#include "cli/case_options.hpp"
#include "cli/commands.hpp"
#include "cli/site_option.hpp"
#include "process/program.hpp"
#include "slurm/command_words.hpp"
#include "slurm/program_checks.hpp"
#include "slurm/program_plan.hpp"
#include "slurm/submit.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"
#include "tune/answer.hpp"
#include "tune/request.hpp"

namespace gpugap {
namespace {

struct JobArguments : JobRequest {
  std::string site, output, print_site, print_mpi;
  bool submit = false, force = false;
  Names further_words;  ///< After the first positional, which is in `run.case_file`.
  Names cpu_command;
  std::string side;
  bool tune = false, in_place = false;
  std::string ranks, check;
  Names tries, further_tune_options;
};

/// Slurm's forms: M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
std::int64_t read_minutes(const std::string& text) {
  const auto halves = split(text, '-');
  const auto fields = split(halves.back(), ':');
  const bool days = halves.size() == 2;
  std::int64_t seconds = 0;
  try {
    if (days) seconds = 86400 * read_count(halves[0], 0);
    std::int64_t unit = days || fields.size() == 3 ? 3600 : 60;
    for (const std::string_view field : fields) {
      seconds += unit * read_count(field, 0);
      unit /= 60;
    }
  } catch (const InputError&) {
    seconds = 0;
  }
  if (seconds == 0 || halves.size() > 2 || fields.size() > 3)
    throw InputError("must be a time as sbatch takes it: 30 for minutes, or 1:30:00");
  return (seconds + 59) / 60;
}

/// A line break would end a directive, and could end a script inside a script.
void refuse_control_characters(const Invocation& invocation) {
  for (const std::string_view word : std::span(invocation.argv, invocation.argc)) {
    if (std::ranges::any_of(word, [](unsigned char letter) { return std::iscntrl(letter) != 0; }))
      throw InputError(fmt::format(
          "'{}': a job script cannot hold a line break or other control character", word));
  }
}

/// The first of these flags that was given is an error.
void refuse_flags(std::initializer_list<std::pair<const char*, bool>> flags, const char* reason) {
  for (const auto& [flag, is_given] : flags) {
    if (is_given) throw InputError(fmt::format("{} {}", flag, reason));
  }
}

/// A lone word after -- has always been able to name a case.
bool names_a_case(const std::string& word) {
  std::error_code ignored;
  const std::string file = find_input(word);
  return word.ends_with(".toml") || std::filesystem::is_other(file, ignored) ||
         (std::filesystem::is_regular_file(file, ignored) &&
          !find_program(std::filesystem::absolute(file)));
}

/// The program and its arguments as they were typed, or nothing for a case.
Names typed_program(const JobArguments& given, const Invocation& invocation) {
  const Names all(invocation.argv, invocation.argv + invocation.argc);
  const auto dashes = std::ranges::find(all, "--");
  Names words(dashes == all.end() ? dashes : dashes + 1, all.end());
  if (words.empty() && given.further_words.empty()) return {};
  if (words.empty() || words[0] != given.run.case_file) {
    throw InputError(
        "give one case, or else gpugap's options, then --, then the program and its arguments");
  }
  return words.size() == 1 && !given.tune && names_a_case(words[0]) ? Names() : words;
}

void refuse_tune_flags(const JobArguments& given) {
  refuse_flags({{"--ranks", !given.ranks.empty()},
                {"--try", !given.tries.empty()},
                {"--check", !given.check.empty()},
                {"--in-place", given.in_place},
                {"--tune-option", !given.further_tune_options.empty()}},
               "is for --tune, which is not given");
}

Names tune_options(const JobArguments& given, const Site& site) {
  // Each in one word, so that no value can pass for a flag.
  Names options;
  if (!given.ranks.empty()) options.push_back("--ranks=" + given.ranks);
  for (const std::string& values : given.tries) {
    tune::read_choice(values);
    options.push_back("--try=" + values);
  }
  if (!given.check.empty()) options.push_back("--check=" + given.check);
  if (given.in_place) options.emplace_back("--in-place");
  for (const std::string& option : given.further_tune_options) {
    if (!option.starts_with("--") || option == "--" || contains(split(option, '=')[0], " ")) {
      throw InputError("--tune-option " + option +
                       ": must be one option, as in --tune-option=--tries=20");
    }
    options.push_back(option);
  }
  // Tune reads the site file again, for the charges.
  const auto names_site = [](const std::string& option) { return option.starts_with("--site="); };
  if ((site.cpu.charge || site.gpu.charge) && std::ranges::none_of(options, names_site))
    options.push_back("--site=" + name_for_later(site.file));
  return options;
}

/// The word that the job and its files are named after.
std::string subject_of(const Names& command) {
  const std::string& first = program_in(command);
  if (!is_launcher(first)) return first;
  const auto program = std::find_if(std::ranges::find(command, first) + 1, command.end(),
                                    [](auto& word) { return find_program(word).has_value(); });
  return program == command.end() ? first : *program;
}

ProgramKind kind_of(const std::string& word) {
  const auto file = find_program(word);
  if (!file) return ProgramKind::missing;
  return calls_mpi(*file) ? ProgramKind::with_mpi : ProgramKind::without_mpi;
}

struct PlannedJobs {
  std::vector<BatchJob> jobs;
  std::set<std::string> notes;  ///< For the user.
  Names inputs;                 ///< What the script must not replace.
};

PlannedJobs plan_for_program(const JobArguments& given, const Names& command, const Site& site) {
  refuse_flags({{"--only", !given.run.only.empty()},
                {"--set", !given.run.overrides.empty()},
                {"--no-remedies", given.run.no_remedies},
                {"--no-require-gpu", given.no_require_gpu}},
               "is for a case, and not for a program");
  if (!given.tune) refuse_tune_flags(given);
  const ProgramRequest request{
      .name = subject_of(command),
      .command = command,
      .cpu_command = given.cpu_command,
      .side = given.side,
      .tune_options = given.tune ? std::optional(tune_options(given, site)) : std::nullopt};
  PlannedJobs planned{.jobs = plan_program_jobs(given, request, site)};
  planned.notes = check_programs(planned.jobs, kind_of);
  for (const Names* words : {&command, &given.cpu_command})
    planned.inputs.insert(planned.inputs.end(), words->begin(), words->end());
  std::erase(planned.inputs, "-");
  if (!given.minutes) {
    planned.notes.insert(fmt::format("a job's time limit is {} minutes; --time changes it",
                                     default_program_minutes));
  }
  if (std::error_code ignored; std::filesystem::is_regular_file("/dev/stdin", ignored)) {
    planned.notes.insert(
        "the job does not get this standard input; name the file in the program's arguments");
  }
  return planned;
}

PlannedJobs plan_for_case(const JobArguments& given, const Site& site) {
  refuse_flags({{"--tune", given.tune},
                {"--cpu-command", !given.cpu_command.empty()},
                {"--side", !given.side.empty()}},
               "is for a program, which comes after --, and not for a case");
  refuse_tune_flags(given);
  const std::string case_file = name_for_later(find_input(given.run.case_file));
  PlannedJobs planned{.jobs = plan_jobs(given, site), .inputs = {case_file}};
  for (BatchJob& job : planned.jobs) {
    job.run.case_file = case_file;
    if (job.shared && !job.ranks_per_node) {
      planned.notes.insert(
          "--shared: Slurm will choose the cores, often just one, and the CPU side gets no more; "
          "--ranks-per-node asks for them");
    }
  }
  return planned;
}

int write_job(const JobArguments& given, const Invocation& invocation) {
  if (!given.print_site.empty()) {
    const Site site = load_site(given.site);
    print_result(site_script(given.print_site == "gpu" ? site.gpu : site.cpu));
    return exit_ok;
  }
  if (!given.print_mpi.empty()) {
    const ProgramKind kind = kind_of(given.print_mpi);
    if (kind == ProgramKind::missing) throw InputError(given.print_mpi + ": no such program");
    print_result(kind == ProgramKind::with_mpi ? "yes\n" : "no\n");
    return exit_ok;
  }
  if (given.run.case_file.empty())
    throw InputError("CASE is required, or -- and a program; see gpugap job --help");
  refuse_control_characters(invocation);
  const Names command = typed_program(given, invocation);
  const Site site = load_site(given.site);
  auto [jobs, notes, inputs] =
      command.empty() ? plan_for_case(given, site) : plan_for_program(given, command, site);

  // A study's verdict reads the site file again, for the charges.
  const bool charges = jobs.size() > 1 && (site.cpu.charge || site.gpu.charge);
  const std::string script = job_script(jobs, charges ? name_for_later(site.file) : "");
  if (!given.output.empty() || !given.submit) {
    inputs.push_back(site.file);
    OutputFile({given.output.empty() ? "-" : given.output, given.force, inputs}).write(script);
  }
  for (const std::string& note : notes) print_message(note);
  if (given.submit) submit(jobs, script);
  return exit_ok;
}

std::vector<Option> program_options(JobArguments& given) {
  const auto read_ranks = [&given](const std::string& text) {
    for (const std::string_view count : split(text, ',')) read_count(count);
    given.ranks = text;
  };
  const auto read_check = [&given](const std::string& text) {
    tune::check_pattern(text);
    given.check = text;
  };
  return {
      {"ARGS", &given.further_words, "", "The program's arguments"},
      {"--cpu-command",
       [&given](const std::string& text) { given.cpu_command = split_command(text); }, "'WORDS'",
       "The CPU side's program and arguments; by default the same, with the GPUs hidden"},
      {"--side",
       &given.side,
       "",
       "Run the program only on CPUs, or only on GPUs",
       false,
       {"cpu", "gpu"}},
      {"--tune", &given.tune, "", "Tune the program, instead of tracing it on CPUs and GPUs"},
      {"--ranks", read_ranks, "N[,N...]", "For tune: the rank counts to try"},
      {"--try", &given.tries, "NAME=A,B", "For tune: values to try; may be repeated"},
      {"--check", read_check, "REGEX", "For tune: finds the result in the program's output"},
      {"--in-place", &given.in_place, "", "For tune: run every trial in the job's own directory"},
      {"--tune-option", &given.further_tune_options, "OPTION",
       "Any other option of tune, as in --tune-option=--tries=20; may be repeated"}};
}

void add_shape(std::vector<Option>& options, SideRequest& shape, const std::string& prefix,
               const std::string& whose) {
  const auto read_nodes = [&shape](const std::string& text) {
    for (const std::string_view count : split(text, ',')) shape.nodes.insert(read_count(count));
  };
  options.insert(
      options.end(),
      {{prefix + "partition", &shape.partition, "NAME", "The partition" + whose},
       {prefix + "nodes", read_nodes, "N[,N...]",
        "How many nodes" + (whose.empty() ? "; a list makes a scaling study" : whose)},
       {prefix + "ranks-per-node", count_into(shape.ranks_per_node), "N",
        "Ranks on each node" +
            (whose.empty()
                 ? "; by default they fill its cores, but a program's GPU side has one for each GPU"
                 : whose)},
       {prefix + "threads", count_into(shape.threads), "N", "Threads of each rank" + whose},
       {prefix + "sbatch", &shape.sbatch, "OPTION",
        "An option for sbatch" +
            (whose.empty() ? ", as in --sbatch=--qos=debug; may be repeated" : whose)}});
}

}  // namespace

Command job_command() {
  const auto given = std::make_shared<JobArguments>();
  std::vector<Option> options = case_options(given->run);
  options.insert(
      options.end(),
      {{"CASE", &given->run.case_file, "",
        "The case file (TOML); or after --, a program to trace or tune"},
       site_option(given->site),
       {"-A,--account", &given->account, "NAME", "The account to charge"},
       {"--time", [given](const std::string& text) { given->minutes = read_minutes(text); }, "TIME",
        "Each job's time limit; by default the bound of run --dry-run plus 10 minutes, or 30 "
        "minutes for a program"},
       {"--mpi", &given->mpi, "PLUGIN", "srun's --mpi plugin"},
       {"--gpus-per-node", count_into(given->gpus_per_node), "N",
        "GPUs on each node; by default the site file's, or 1"}});
  std::ranges::copy(program_options(*given), std::back_inserter(options));
  add_shape(options, given->both, "--", "");
  add_shape(options, given->cpu, "--cpu-", ", for a CPU job of its own");
  add_shape(options, given->gpu, "--gpu-", ", for a GPU job of its own");
  options.insert(
      options.end(),
      {{"--separate", &given->separate, "",
        "One CPU job and one GPU job, then a job that compares them"},
       {"--together", &given->together, "",
        "Time CPU and GPU in one job on GPU nodes, even if the site has CPU nodes"},
       {"--shared", &given->shared, "", "Ask for part of a node, and by default one GPU"},
       {"--mps", &given->mps, "", "Start NVIDIA MPS, for ranks that share a GPU"},
       {"--no-require-gpu", &given->no_require_gpu, "", "Skip the variants that find no GPU"},
       {"-o,--output", &given->output, "SCRIPT", "The script's file; by default standard output"},
       force_option(given->force),
       {"--submit", &given->submit, "", "Submit the script with sbatch"},
       {"--print-site",
        &given->print_site,
        "",
        "Only print the site's shell lines, for a script of your own",
        false,
        {"cpu", "gpu"}},
       {"--print-mpi", &given->print_mpi, "PROGRAM",
        "Only print whether the program calls MPI: yes or no"}});
  return {.name = "job",
          .summary = "Write a Slurm job script for a case or your program, or submit it",
          .example =
              "gpugap job inputs/planewave_vdw.toml -A myproject --partition gpu --nodes 2 "
              "--gpus-per-node 4 --submit\n"
              "     or: gpugap job -A myproject --partition gpu --time 20 --submit -- ./app input",
          .options = options,
          .run = [given](const Invocation& invocation) { return write_job(*given, invocation); }};
}

}  // namespace gpugap
