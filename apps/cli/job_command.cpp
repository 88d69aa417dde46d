#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <span>

#include "cli/case_options.hpp"
#include "cli/commands.hpp"
#include "cli/site_option.hpp"
#include "slurm/job_plan.hpp"
#include "slurm/submit.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

struct JobArguments : JobRequest {
  std::string site, output, print_site;
  bool submit = false, force = false;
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

int write_job(const JobArguments& given, const Invocation& invocation) {
  if (!given.print_site.empty()) {
    const Site site = load_site(given.site);
    print_result(site_script(given.print_site == "gpu" ? site.gpu : site.cpu));
    return exit_ok;
  }
  if (given.run.case_file.empty()) throw InputError("CASE is required; see gpugap job --help");
  refuse_control_characters(invocation);
  const std::string case_file = name_for_later(find_input(given.run.case_file));
  const Site site = load_site(given.site);
  std::optional<OutputFile> file;
  if (!given.output.empty() || !given.submit) {
    file.emplace(OutputRequest{
        given.output.empty() ? "-" : given.output, given.force, {case_file, site.file}});
  }

  std::vector<BatchJob> jobs = plan_jobs(given, site);
  for (BatchJob& job : jobs) job.run.case_file = case_file;
  // Only a study's verdict reads the site file again, for the charges.
  const bool charges = jobs.size() > 1 && (site.cpu.charge || site.gpu.charge);
  const std::string script = job_script(jobs, charges ? name_for_later(site.file) : "");
  if (file) file->write(script);
  if (given.shared &&
      !std::ranges::all_of(jobs, [](auto& job) { return job.ranks_per_node.has_value(); })) {
    print_message(
        "--shared: Slurm will choose the cores, often just one, and the CPU side gets no more; "
        "--ranks-per-node asks for them");
  }
  if (given.submit) submit(jobs, script);
  return exit_ok;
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
        "Ranks on each node" + (whose.empty() ? "; by default they fill its cores" : whose)},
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
      {{"CASE", &given->run.case_file, "", "The case file (TOML)"},
       site_option(given->site),
       {"-A,--account", &given->account, "NAME", "The account to charge"},
       {"--time", [given](const std::string& text) { given->minutes = read_minutes(text); }, "TIME",
        "Each job's limit; by default the bound of run --dry-run, and 10 minutes"},
       {"--mpi", &given->mpi, "PLUGIN", "srun's --mpi plugin"},
       {"--gpus-per-node", count_into(given->gpus_per_node), "N", "By default the site's, or 1"}});
  add_shape(options, given->both, "--", "");
  add_shape(options, given->cpu, "--cpu-", ", for a CPU job of its own");
  add_shape(options, given->gpu, "--gpu-", ", for a GPU job of its own");
  options.insert(
      options.end(),
      {{"--separate", &given->separate, "", "A job for each side, and a comparison after them"},
       {"--together", &given->together, "",
        "Both sides on GPU nodes, although the site has CPU nodes"},
       {"--shared", &given->shared, "", "Ask for part of a node, and by default one GPU"},
       {"--mps", &given->mps, "", "Start NVIDIA MPS, for ranks that share a GPU"},
       {"--no-require-gpu", &given->no_require_gpu, "", "Skip the variants that find no GPU"},
       {"-o,--output", &given->output, "SCRIPT", "Where to write it; by default standard output"},
       force_option(given->force),
       {"--submit", &given->submit, "", "Submit it"},
       {"--print-site",
        &given->print_site,
        "",
        "Only print the site's shell lines, for a script of your own",
        false,
        {"cpu", "gpu"}}});
  return {.name = "job",
          .summary = "Write a Slurm job script for a case, or submit it",
          .example =
              "gpugap job inputs/planewave_vdw.toml -A myproject --partition gpu --nodes 2 "
              "--gpus-per-node 4 --submit",
          .options = options,
          .run = [given](const Invocation& invocation) { return write_job(*given, invocation); }};
}

}  // namespace gpugap
