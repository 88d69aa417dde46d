

#include <algorithm>
#include <span>

#include "report/html/figures.hpp"
#include "report/html/svg.hpp"
#include "results/facts.hpp"

namespace gpugap::html {
namespace {

constexpr double lane_height = 56, lane_gap = 10, lanes_left = 50;

struct Doing {
  double TimeSlice::*seconds;
  const char* style;
  const char* label;
};

constexpr std::array on_gpu{Doing{&TimeSlice::gpu_s, "doing-gpu", "GPU busy"}};
constexpr std::array on_host{Doing{&TimeSlice::host_s, "doing-host", "own code"},
                             Doing{&TimeSlice::library_s, "doing-library", "libraries"},
                             Doing{&TimeSlice::cuda_s, "doing-cuda", "CUDA calls"},
                             Doing{&TimeSlice::mpi_s, "doing-mpi", "MPI"},
                             Doing{&TimeSlice::io_s, "doing-io", "files"},
                             Doing{&TimeSlice::setup_s, "doing-setup", "set-up"}};

/// Each slice is a column, filled from below by the shares of its time.
Html lane(const char* name, std::span<const Doing> parts, const Run& run, const Axis& time,
          double top) {
  Html shapes = box("lane", time.start, top, time.end - time.start, lane_height) +
                text("tick.end", time.start - 8, top + lane_height / 2, name);
  double start_s = 0;
  for (const TimeSlice& slice : run.overview.slices) {
    const double left = time.at(start_s);
    start_s += slice.length_s;
    double filled = 0;
    for (const Doing& part : parts) {
      const double share = std::min(slice.*part.seconds / slice.length_s, 1 - filled);
      if (!(share > 0.005)) continue;
      filled += share;
      shapes += box(part.style, left, top + lane_height * (1 - filled),
                    time.at(start_s) - left + 0.3, lane_height * share);
    }
  }
  return shapes;
}

}  // namespace

Html timeline(const Run& run) {
  Axis time{0, 0, lanes_left, plot_width - 24};
  for (const TimeSlice& slice : run.overview.slices) time.high += slice.length_s;
  if (!(time.high > 0)) return {};
  Html shapes;
  double y = 0;
  std::vector<Doing> legend(on_host.begin(), on_host.end());
  if (run.details.has(facts::gpu_busy_s)) {
    shapes += lane("GPU", on_gpu, run, time, y);
    y += lane_height + lane_gap;
    legend.insert(legend.begin(), on_gpu[0]);
  }
  shapes += lane("host", on_host, run, time, y);
  y += lane_height;
  for (const double tick : time.ticks()) {
    shapes += line("axis", time.at(tick), y, time.at(tick), y + 4) +
              text("tick.middle", time.at(tick), y + 14, round_seconds(tick));
  }
  const auto startup_s = run.details.get(facts::startup_s);
  if (startup_s) shapes += line("mark", time.at(*startup_s), 0, time.at(*startup_s), y);
  double x = lanes_left;
  for (const Doing& part : legend) {
    shapes += box(part.style, x, y + 30, 12, 12) + text("tick", x + 17, y + 36, part.label);
    x += 110;
  }
  return figure("timeline", "What the GPU and the host did over time", y + 48, shapes,
                startup_s ? "The start-up ends at the dotted line." : "");
}

}  // namespace gpugap::html
