#include "report/html/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/cells.hpp"
#include "report/libraries.hpp"
#include "report/sections.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

using Distinct = std::set<std::string>;

std::string listed(Distinct values) {
  constexpr std::size_t most = 8;
  values.erase("");
  Names names(values.begin(), values.end());
  names.resize(std::min(names.size(), most));
  return join(names, ", ") +
         (values.size() > most ? fmt::format(" and {} more", values.size() - most) : "");
}

Facts hardware_and_libraries(const RunList& runs) {
  const auto detail = [&](const RunFact<std::string>& fact) {
    Distinct values;
    for (const Run* run : runs) values.insert(run->details.get(fact).value_or(""));
    return values;
  };
  Distinct programs;
  Distinct hosts;
  Distinct gpus = detail(facts::gpu_model);
  Distinct libraries;
  for (const Run* run : runs) {
    for (const std::string& each : libraries_of(*run).value_or(Names())) libraries.insert(each);
    programs.emplace(trim(run->program + " " + (run->is_loop() ? "" : run->version)));
    for (const Binding& binding : run->bindings) {
      hosts.insert(binding.host);
      gpus.insert(binding.gpu_name);
    }
  }
  return {{"program", listed(programs)},
          {"hosts", listed(hosts)},
          {"processor", listed(detail(facts::cpu_model))},
          {"GPU", listed(gpus)},
          {"CUDA driver", listed(detail(facts::cuda_driver))},
          {"CUDA", listed(detail(facts::cuda_runtime))},
          {"MPI", listed(detail(facts::mpi_library))},
          {"libraries", listed(libraries)}};
}

Html bindings_of(const Run& run) {
  constexpr std::size_t most_ranks = 256;
  if (run.bindings.empty()) return {};
  Document::Table table{.header = {"rank", "host", "CPUs", "NUMA node"}, .alignment = "rllr"};
  const bool gpu = run.device == Device::gpu;
  if (gpu) {
    table.header.emplace_back("GPU");
    table.alignment += 'l';
  }
  for (std::size_t rank = 0; rank < std::min(run.bindings.size(), most_ranks); ++rank) {
    const Binding& binding = run.bindings[rank];
    table.rows.push_back(
        {std::to_string(rank), binding.host, binding.cpus, cell(binding.numa_node)});
    if (gpu) table.rows.back().push_back(binding.gpu_name + " " + binding.gpu_uuid);
  }
  Document out;
  out.blocks.emplace_back(std::move(table));
  if (run.bindings.size() > most_ranks)
    out.say(fmt::format("The first {} of {} ranks.", most_ranks, run.bindings.size()));
  return render(out);
}

/// The launcher's own command line is not recorded, but the size of the launch is.
std::string launcher_of(const LoadedFile& file, const Runs& runs) {
  const Distinct ids(file.run_ids.begin(), file.run_ids.end());
  std::int64_t ranks = file.job.find_as<std::int64_t>("launch_ranks").value_or(1);
  std::int64_t nodes = 1;
  for (const Run& run : runs) {
    if (!run.coverage.sees_bindings || !ids.contains(run.id)) continue;
    ranks = std::max(ranks, run.ranks.value_or(1));
    nodes = std::max(nodes, run.nodes.value_or(1));
  }
  if (ranks == 1) return "";
  if (file.job.contains("slurm_job_id")) return fmt::format("srun -N {} -n {} ", nodes, ranks);
  return fmt::format("mpirun -n {} ", ranks);
}

}  // namespace

Html machine(const RunList& runs) {
  Html each;
  for (const Run* run : runs) {
    const auto column = [](const char* title, const Parameters& values) {
      return values.empty() ? Html() : tag("div", tag("h4", title) + fact_list(facts_of(values)));
    };
    each += folded(tag("b", run->id) + " " + tag("span.small", resources_of(*run)),
                   tag("div.columns", column("Parameters", run->parameters) +
                                          column("Details", run->details.by_name())) +
                       bindings_of(*run));
  }
  return fact_list(hardware_and_libraries(runs)) + each;
}

Html reproduction(const Loaded& loaded, const std::string& command) {
  Html parts;
  for (const LoadedFile& file : loaded.files) {
    const auto text = [&](const char* key) {
      return file.job.contains(key) ? to_label(file.job.at(key)) : "";
    };
    if (text("command").empty()) continue;
    parts += part(file.label, tag("pre.command", launcher_of(file, loaded.runs) + text("command")) +
                                  fact_list({{"started", text("started")},
                                             {"gpugap", text("gpugap_version")},
                                             {"Slurm job", text("slurm_job_id")},
                                             {"partition", text("slurm_job_partition")},
                                             {"nodes", text("slurm_job_nodelist")}}));
    if (!text("case").empty())
      parts += folded("The case, " + text("case_file"), tag("pre.case", text("case")));
  }
  return parts + part("This page", tag("pre.command", command));
}

}  // namespace gpugap::html
