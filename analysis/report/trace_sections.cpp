#include "report/trace_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "report/cells.hpp"
#include "report/row_budget.hpp"
#include "results/facts.hpp"
#include "support/display.hpp"
#include "support/kernel_names.hpp"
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

std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? (share < 0.001 ? 2 : 1) : 0);
}

std::string what_host_did_meanwhile(const Run& run, double idle_s) {
  constexpr std::size_t most = 3;
  constexpr double least_share = 0.05;
  std::vector<std::pair<double, std::string>> parts;
  for (const Routine& routine : run.routines) {
    if (const auto part_s = routine.details.get(facts::routine::gpu_idle_s);
        part_s > least_share * idle_s)
      parts.emplace_back(*part_s, trace_label(routine));
  }
  std::ranges::sort(parts, std::greater());
  parts.resize(std::min(parts.size(), most));
  Names words;
  for (const auto& [seconds, name] : parts)
    words.push_back(fmt::format("{} ({})", name, format_seconds(seconds)));
  return words.empty() ? "" : ", while the host was in " + join(words, ", ");
}

}  // namespace

void add_gpu_use(Document& out, const Run& run) {
  if (run.details.holds(facts::only_looked_at_gpu))
    out.note("GPU", "The program started CUDA, but gave the GPU no work. So this is a CPU run.");
  const auto busy_s = run.details.get(facts::gpu_busy_s);
  if (!busy_s || !(run.wall_s > 0.0)) return;
  const double error_s = run.details.get(facts::gpu_busy_error_s).value_or(0);
  const double idle_s = run.details.get(facts::gpu_idle_s).value_or(0);
  const std::string idle =
      run.details.holds(facts::is_excerpt)
          ? "Idle"
          : fmt::format("After a start-up of {}, idle", cell(run.details.get(facts::startup_s)));
  out.note("GPU", fmt::format("Busy for {}{}, {} of the run. {} for {}{}.", format_seconds(*busy_s),
                              error_s > 0 ? " ± " + format_seconds(error_s) : "",
                              percent(*busy_s / *run.wall_s), idle, format_seconds(idle_s),
                              what_host_did_meanwhile(run, idle_s)));
}

std::string trace_remark(const Routine& routine) {
  using namespace facts::routine;
  const RoutineDetails& details = routine.details;
  Names parts;
  if (const auto error = details.get(error_s)) parts.push_back("±" + format_seconds(*error));
  if (const auto count = details.get(threads); count && routine.kind != Kind::setup)
    parts.push_back(*count < 1.05 ? "1 thread" : fmt::format("{:.1f} threads", *count));
  if (const auto names = details.get(callers); names && !names->empty() && parts.empty()) {
    const std::string& caller = names->front();
    const std::size_t scope = caller.rfind("::");
    parts.push_back("from " +
                    shortened(caller.substr(scope == std::string::npos ? 0 : scope + 2), 16));
  }
  if (const auto moved = details.get(bytes);
      moved && routine.kind == Kind::exchange && parts.empty())
    parts.push_back(format_bytes(static_cast<double>(*moved)));
  return join(parts, ", ");
}

std::string short_trace_label(const Routine& routine, std::size_t room) {
  std::string label = trace_label(routine);
  if (routine.role == Role::total || routine.details.has(facts::routine::shape)) return label;
  if (const auto file = routine.details.get(facts::routine::source_file)) {
    const std::string place =
        fmt::format(" ({}:{})", std::filesystem::path(*file).filename().string(),
                    routine.details.get(facts::routine::source_line).value_or(0));
    if (label.size() + place.size() <= room) label += place;
  }
  return shortened(label, room);
}

std::string trace_label(const Routine& routine) {
  if (const auto shape = routine.details.get(facts::routine::shape)) return *shape;
  if (routine.place != Place::device || routine.kind != Kind::other) return routine.name;
  // A library's kernel is named with its call.
  const std::size_t call =
      routine.role == Role::total ? routine.name.rfind(" in ") : std::string::npos;
  return brief_kernel_name(routine.name.substr(0, call)) +
         (call == std::string::npos ? "" : routine.name.substr(call));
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

void add_blind_spots(Document& out, const Run& run) {
  if (const auto overhead_s = run.details.get(facts::overhead_s);
      overhead_s > 0.0 && run.wall_s > 0.0) {
    out.note("overhead", fmt::format("Tracing cost about {}, {:.1f}% of the run.",
                                     format_seconds(*overhead_s), 100 * *overhead_s / *run.wall_s));
  }
  for (const std::string& gap : run.details.get(facts::unseen).value_or(Names()))
    out.note("not seen", gap);
}

void add_trace_notes(Document& out, const Run& run) {
  if (run.coverage.rows != Rows::calls) return;
  if (run.wall_s && !run.is_timed()) out.note("ran for", format_seconds(*run.wall_s));
  if (const auto rank = run.details.get(facts::shown_rank))
    out.note(
        "ranks",
        fmt::format("The figures are those of rank {}, which spent most time outside MPI.", *rank));
  for (const Routine& routine : run.routines) {
    const auto read = routine.details.get(facts::routine::bytes_read);
    const auto written = routine.details.get(facts::routine::bytes_written);
    if (!read || !written) continue;
    out.note("files", fmt::format("{} read and {} written, pipes included.",
                                  format_bytes(static_cast<double>(*read)),
                                  format_bytes(static_cast<double>(*written))));
  }
  add_blind_spots(out, run);
  Names absent;
  for (const char* group : {"fft", "blas", "mpi"}) {
    if (run.routine(group) == nullptr) absent.emplace_back(group);
  }
  if (!absent.empty() && run.routines.size() > 1 && !run.coverage.sees_functions &&
      !run.details.has(facts::unchecked)) {
    out.note("no rows", join(absent, ", ") +
                            ": not used, or linked statically, which hides a library's calls.");
  }
}

void add_kernel_launches(Document& out, const Run& run) {
  using namespace facts::routine;
  constexpr double least_share = 0.01;
  Document::Table table{.header = {"kernel", "grid", "block", "occupancy", "at most"},
                        .alignment = "lrrrr"};
  for (const Routine& kernel : run.routines) {
    const RoutineDetails& details = kernel.details;
    if (!details.has(occupancy) || details.has(shape) ||
        kernel.gpu_s < least_share * run.wall_s.value_or(0))
      continue;
    table.rows.push_back(
        {short_trace_label(kernel, 50), to_label(details.get(grid).value_or(Integers())),
         to_label(details.get(block).value_or(Integers())), percent(*details.get(occupancy)),
         percent(details.get(occupancy_limit).value_or(0))});
  }
  if (table.rows.empty()) return;
  out.heading("The costliest launches of each kernel");
  out.blocks.emplace_back(std::move(table));
}

void add_kernel_counters(Document& out, const Run& run, Detail detail) {
  WeightedTable rows{{.header = {"kernel", "samples", "FLOP/launch", "bytes/launch", "GFLOP/s",
                                 "GB/s", "of roofline", "sectors"},
                      .alignment = "lrrrrrrr",
                      .cuts_names = detail == Detail::brief}};
  for (const Routine& routine : run.routines) {
    const auto samples = routine.details.get(facts::routine::counter_samples);
    if (!samples) continue;
    const auto share = routine.details.get(facts::routine::roofline_share);
    const auto sectors = routine.details.get(facts::routine::sectors_over_needed);
    rows.add({trace_label(routine), std::to_string(*samples),
              with_spread(routine, facts::routine::flops_per_launch, facts::routine::flops_spread),
              with_spread(routine, facts::routine::bytes_per_launch, facts::routine::bytes_spread),
              figure(routine, facts::routine::flops_per_s, 1e9),
              figure(routine, facts::routine::bytes_per_s, 1e9),
              share ? fmt::format("{:.0f}% {}", 100 * *share,
                                  routine.details.get(facts::routine::roof).value_or(""))
                    : "-",
              sectors ? fmt::format("{:.1f}x", *sectors) : "-"},
             routine.gpu_s.value_or(0));
  }
  if (rows.table.rows.empty()) return;
  const std::size_t left_out = detail == Detail::brief ? rows.keep(2 * brief_overlapping_rows) : 0;
  out.heading("Hardware counters, with the spread between samples");
  out.blocks.emplace_back(std::move(rows.table));
  add_left_out(out, left_out);
}

}  // namespace gpugap
