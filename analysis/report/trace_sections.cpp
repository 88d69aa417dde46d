#include "report/trace_sections.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/sections.hpp"
#include "results/facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::string figure(const Routine& routine, const RoutineFact<double>& fact, double unit = 1) {
  const auto value = routine.details.get(fact);
  return value ? fmt::format("{:.3g}", *value / unit) : "-";
}

std::string with_spread(const Routine& routine, const RoutineFact<double>& mean,
                        const RoutineFact<double>& scatter) {
  const auto spread = routine.details.get(scatter);
  return figure(routine, mean) + (spread ? fmt::format(" ±{:.0f}%", 100 * *spread) : "");
}

}  // namespace

std::string trace_label(const Routine& routine) {
  if (const auto shape = routine.details.get(facts::routine::shape)) return *shape;
  if (!contains(routine.name, "<")) return routine.name;
  // A template's namespaces would fill the column before a kernel's name says anything.
  std::string label = routine.name;
  for (std::size_t end = 0; (end = label.find("::")) != std::string::npos;) {
    const std::size_t before =
        end == 0 ? std::string::npos
                 : label.find_last_of(label[end - 1] == ')' ? "(" : " <>(),{}", end - 1);
    const std::size_t start =
        before == std::string::npos ? 0 : before + (label[end - 1] == ')' ? 0 : 1);
    label.erase(start, end + 2 - start);
  }
  return label;
}

std::string gpu_error_cell(const Routine& routine) {
  const auto error_s = routine.details.get(facts::routine::gpu_error_s);
  if (routine.details.has(facts::routine::unestimated_launches) && routine.gpu_s) return "or more";
  if (!error_s || !(routine.gpu_s > 0.0)) return "-";
  return routine.details.get(facts::routine::launches) ==
                 routine.details.get(facts::routine::timed_launches)
             ? "exact"
             : fmt::format("±{:.1f}%", std::max(100 * *error_s / *routine.gpu_s, 0.1));
}

void add_trace_notes(Document& out, const Run& run) {
  if (run.coverage.rows != Rows::calls) return;
  if (run.wall_s && !run.is_timed()) out.note("ran for", format_seconds(*run.wall_s));
  if (const auto rank = run.details.get(facts::shown_rank))
    out.note(
        "ranks",
        fmt::format("The figures are those of rank {}, which spent most time outside MPI.", *rank));
  if (const auto overhead_s = run.details.get(facts::overhead_s);
      overhead_s > 0.0 && run.wall_s > 0.0) {
    out.note("overhead",
             fmt::format("Tracing cost about {}, {:.1f}% of the run.{}",
                         format_seconds(*overhead_s), 100 * *overhead_s / *run.wall_s,
                         run.device == Device::gpu
                             ? " That assumes 0.7 us for each CUDA call, which long kernels hide."
                             : ""));
  }
  for (const std::string& gap : run.details.get(facts::unseen).value_or(Names()))
    out.note("not seen", gap);
  Names absent;
  for (const char* group : {"fft", "blas", "mpi"}) {
    if (run.routine(group) == nullptr) absent.emplace_back(group);
  }
  if (!absent.empty() && run.routines.size() > 1) {
    out.note("no rows", join(absent, ", ") +
                            ": not used, or linked statically, which hides a library's calls.");
  }
}

void add_kernel_counters(Document& out, const Run& run) {
  Document::Table table{.header = {"kernel", "samples", "FLOP a launch", "bytes a launch",
                                   "GFLOP/s", "GB/s", "of the roof"},
                        .alignment = "lrrrrrr"};
  for (const Routine& routine : run.routines) {
    const auto samples = routine.details.get(facts::routine::counter_samples);
    if (!samples) continue;
    const auto share = routine.details.get(facts::routine::roofline_share);
    table.rows.push_back(
        {trace_label(routine), std::to_string(*samples),
         with_spread(routine, facts::routine::flops_per_launch, facts::routine::flops_spread),
         with_spread(routine, facts::routine::bytes_per_launch, facts::routine::bytes_spread),
         figure(routine, facts::routine::flops_per_s, 1e9),
         figure(routine, facts::routine::bytes_per_s, 1e9),
         share ? fmt::format("{:.0f}% {}", 100 * *share,
                             routine.details.get(facts::routine::roof).value_or(""))
               : "-"});
  }
  if (table.rows.empty()) return;
  out.heading("Hardware counters, with the spread between samples");
  out.blocks.emplace_back(std::move(table));
}

}  // namespace gpugap
