#include "report/doctor.hpp"

#include <fmt/format.h>

#include <utility>

#include "report/document.hpp"
#include "report/json_values.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

template <class T>
Json known_if(bool known, const T& value) {
  return known ? Json(value) : Json();
}

std::string cpu_list(const RankView& rank) {
  std::vector<int> ids;
  for (const Cpu& cpu : rank.cpus) ids.push_back(cpu.id);
  return list_ranges(ids);
}

Json rank_json(const RankView& rank, std::size_t index) {
  Names visible;
  for (const GpuView& gpu : rank.gpus) visible.push_back(gpu.uuid);
  return {{"rank", index},           {"host", rank.host},
          {"cpus", cpu_list(rank)},  {"cores", count_cores(rank.cpus)},
          {"threads", rank.threads}, {"numa_nodes", rank.numa_nodes},
          {"sockets", rank.sockets}, {"gpu", known_if(!rank.gpu.empty(), rank.gpu)},
          {"visible_gpus", visible}};
}

Json gpu_json(const RankView& user, const LinkCheck& check) {
  const GpuView& gpu = *user.own_gpu();
  const bool linked = check.limit > 0;
  return {{"uuid", gpu.uuid},
          {"name", gpu.name},
          {"host", user.host},
          {"numa_node", known_if(gpu.numa_node >= 0, gpu.numa_node)},
          {"socket", known_if(gpu.socket >= 0, gpu.socket)},
          {"pcie_generation", known_if(linked, check.generation)},
          {"pcie_lanes", known_if(linked, check.lanes)},
          {"link_gb_per_s", known_if(linked, check.limit / 1e9)},
          {"to_device_gb_per_s", known_if(check.to_device > 0, check.to_device / 1e9)},
          {"to_host_gb_per_s", known_if(check.to_host > 0, check.to_host / 1e9)}};
}

std::string as_json(const LaunchAnalysis& analysis, const std::vector<BuildOption>& options) {
  const LaunchSurvey& survey = analysis.survey;
  Json out{{"format_version", 1}, {"build", Json::object()}};
  for (const BuildOption& option : options)
    out["build"][option.name] = {{"on", option.on}, {"detail", option.detail}};
  out["mpi"] = {{"library", survey.mpi.library}, {"cuda_aware", survey.mpi.takes_device_pointers}};
  out["cpu"] = known_if(!survey.cpu_model.empty(), survey.cpu_model);
  out["nvml"] = survey.has_nvml;
  out["no_gpu_reason"] = known_if(!survey.why_no_gpu.empty(), survey.why_no_gpu);
  for (const char* list : {"ranks", "gpus", "network", "findings"}) out[list] = Json::array();
  for (std::size_t i = 0; i < survey.ranks.size(); ++i)
    out["ranks"].push_back(rank_json(survey.ranks[i], i));
  for (const auto& [uuid, check] : survey.links)
    out["gpus"].push_back(gpu_json(survey.first_user_of(uuid), check));
  for (const auto& [node, check] : survey.network) {
    out["network"].push_back({{"host", survey.ranks.at(node).host},
                              {"latency_s", check.small_s},
                              {"gb_per_s", check.bytes_per_second() / 1e9}});
  }
  for (const LaunchFinding& each : analysis.findings) {
    out["findings"].push_back({{"id", each.id},
                               {"severity", each.is_problem ? "problem" : "note"},
                               {"host", known_if(!each.host.empty(), each.host)},
                               {"text", each.evidence},
                               {"advice", each.advice.text()}});
  }
  out["unchecked"] = analysis.unchecked;
  return print(out);
}

/// On a large job every node says the same, so each finding is told once.
void add_launch_findings(Document& out, const LaunchAnalysis& analysis) {
  std::map<std::string, std::int64_t> counts;
  for (const LaunchFinding& each : analysis.findings) ++counts[each.id];
  const auto problems = analysis.problems();
  out.heading(problems == 0 ? "No problems found." : counted(problems, "problem") + " found.",
              true);
  for (const LaunchFinding& each : analysis.findings) {
    const std::int64_t others = std::exchange(counts[each.id], 0) - 1;
    if (others < 0) continue;
    out.note(each.is_problem ? "problem" : "note",
             (each.host.empty() ? "" : each.host + ": ") + each.evidence +
                 (others > 0 ? fmt::format(" ({} more like it; --format json lists all.)", others)
                             : ""));
    out.note("advice", each.advice.text());
  }
  for (const std::string& part : analysis.unchecked) out.note("unchecked", part);
}

std::string short_uuid(const std::string& uuid) { return uuid.empty() ? "-" : uuid.substr(0, 12); }
std::string rate(double bytes) { return bytes > 0 ? fmt::format("{:.1f}", bytes / 1e9) : "-"; }

void add_tables(Document& out, const LaunchSurvey& survey) {
  Document::Table ranks{
      .header = {"rank", "host", "cores", "CPUs", "threads", "NUMA node", "GPU", "GPUs seen"},
      .alignment = "rlrlrllr"};
  for (const RankView& rank : survey.ranks) {
    ranks.rows.push_back({std::to_string(ranks.rows.size()), rank.host,
                          std::to_string(count_cores(rank.cpus)), cpu_list(rank),
                          std::to_string(rank.threads), list_ranges(rank.numa_nodes),
                          short_uuid(rank.gpu), std::to_string(rank.gpus.size())});
  }
  out.heading("Ranks", true);
  out.blocks.emplace_back(std::move(ranks));
  if (survey.links.empty()) return;

  Document::Table gpus{
      .header = {"GPU", "host", "model", "NUMA node", "link", "limit", "to GPU", "to host"},
      .alignment = "lllrlrrr"};
  for (const auto& [uuid, check] : survey.links) {
    const RankView& user = survey.first_user_of(uuid);
    const GpuView& gpu = *user.own_gpu();

    gpus.rows.push_back(
        {short_uuid(uuid), user.host, gpu.name,
         gpu.numa_node < 0 ? "-" : std::to_string(gpu.numa_node),
         check.lanes > 0 ? fmt::format("PCIe {} x{}", check.generation, check.lanes) : "-",
         rate(check.limit), rate(check.to_device), rate(check.to_host)});
  }
  out.heading("GPUs, with the rate of pinned copies in GB/s, all at once", true);
  out.blocks.emplace_back(std::move(gpus));
}

void add_network(Document& out, const LaunchSurvey& survey) {
  if (survey.network.empty()) return;
  Document::Table nodes{.header = {"host", "latency", "GB/s each way"}, .alignment = "lrr"};
  for (const auto& [node, check] : survey.network)
    nodes.rows.push_back({survey.ranks.at(node).host, format_seconds(check.small_s),
                          fmt::format("{:.3g}", check.bytes_per_second() / 1e9)});
  out.heading("Between nodes, by MPI from one rank's host memory, with each node's best partner",
              true);
  out.blocks.emplace_back(std::move(nodes));
}

}  // namespace

std::string format_doctor(const LaunchAnalysis& analysis, const std::vector<BuildOption>& options,
                          const std::string& format) {
  const LaunchSurvey& survey = analysis.survey;
  if (format == "json") return as_json(analysis, options);
  Document out;
  add_launch_findings(out, analysis);
  out.heading("This launch", true);
  if (!survey.cpu_model.empty()) out.note("CPU", survey.cpu_model);
  out.note("MPI", survey.mpi.library +
                      (survey.mpi.takes_device_pointers ? ", CUDA-aware" : ", not CUDA-aware"));
  if (!survey.why_no_gpu.empty()) out.note("GPU", survey.why_no_gpu);
  add_tables(out, survey);
  add_network(out, survey);
  Document::Table build{.header = {"part", "built", ""}, .alignment = "lll"};
  for (const BuildOption& option : options)
    build.rows.push_back({option.name, option.on ? "yes" : "no", option.detail});
  out.heading("This build", true);
  out.blocks.emplace_back(std::move(build));
  return format == "markdown" ? to_markdown(out) : to_text(out);
}

}  // namespace gpugap
