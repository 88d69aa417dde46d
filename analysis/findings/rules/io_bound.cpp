#include <algorithm>

#include "findings/evidence/overhead.hpp"

namespace gpugap::io_bound {
namespace {

std::optional<Symptom> look(const Subject& subject) {
  using namespace facts::routine;
  if (!subject.run.details.has(facts::gpu_idle_s)) return std::nullopt;
  Routines rows;
  std::string moved;
  for (const Routine& routine : subject.run.routines) {
    if (routine.kind != Kind::io) continue;
    if (routine.details.has(gpu_idle_s)) rows.push_back(&routine);
    if (routine.details.has(bytes_read) && routine.details.has(bytes_written)) {
      moved = fmt::format(" The run reads {} and writes {}.",
                          format_bytes(static_cast<double>(*routine.details.get(bytes_read))),
                          format_bytes(static_cast<double>(*routine.details.get(bytes_written))));
    }
  }
  std::ranges::stable_sort(rows, std::greater(), &Routine::wall_s);
  const double later_s = sum_of(rows, gpu_idle_s);
  const double seconds = later_s + sum_of(rows, startup_s);
  if (rows.empty() || (seconds < real_share * subject.wall() && !subject.is_much(later_s)))
    return std::nullopt;
  return Symptom{
      .routine = rows[0],
      .time_s = seconds,
      .lost_s = std::min(subject.loss_in(subject.of_kind(Kind::io)), seconds),
      .evidence = fmt::format(
          "For {}, {} of the run, the GPU has no work while the host reads or writes: {}.{}",
          format_seconds(seconds), subject.percent(seconds), list_of(subject, rows), moved),
      .assumption = "the GPU never waited for files"};
}

}  // namespace

Rule rule() {
  return {.id = "io_bound",
          .title = "The GPU waits for files",
          .meaning =
              "The GPU is idle while the host reads, writes or formats data. File I/O is no faster "
              "on a GPU node, so it becomes a larger share of the run.",
          .remedy =
              "Read and write less often, in a binary format, or from another thread while the GPU "
              "works.",
          .detection =
              "In a trace, stack samples find the host in file I/O while the GPU is idle, or "
              "before the GPU's work begins.",
          .thresholds = {real_share, share_after_start},
          .look = look};
}

}  // namespace gpugap::io_bound
