#include <algorithm>
#include <cmath>
#include <utility>

#include "codes/amrex.hpp"
#include "sources/logs/amrex/interpret.hpp"
#include "sources/logs/amrex/setup.hpp"
#include "sources/logs/amrex/table.hpp"
#include "sources/logs/reading.hpp"

namespace gpugap::amrex {
namespace {

using Times = Table::Times;

/// A quoted table may lack its closing line.
constexpr int most_stray_lines = 20;

/// What TinyProfiler prints, at the end or when an application asks for it.
struct Report {
  Seconds total_s;
  Table table;
  std::optional<Times> heading;  ///< Of the table that is open.
  int stray_lines = 0;
  bool is_closed = false;
  bool in_region = false;  ///< A region's tables repeat parts of the main ones.
};

struct Job {
  Run run;
  Setup setup;
  Report report;
  Count first_step, last_step;
  Seconds start_s, own_total_s;  ///< By the application's own clock.
  bool started = false;
  bool finalized = false;

  bool has_banner() const { return run.details.has(library_version); }
  bool has_report() const { return report.total_s || !report.table.empty(); }
};

/// Needs a decimal point: a number that is truncated before it would be far too small.
Seconds whole_seconds(Scanner line) {
  return contains(line.rest(), ".") ? line.number() : std::nullopt;
}

class OutputReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    // No line that matters begins otherwise, apart from the rows, the arenas and the boxes' sizes.
    const char first = text.front();
    if (!is_capital(first) && first != '[' && first != 's' && text.back() != '%' &&
        !now_.report.heading)
      return;
    if (read_report(text)) return;
    const Scanner line(text);
    if (read_frame(line) || !(now_.has_banner() || now_.has_report()) || now_.finalized) return;
    if (!read_progress(line) && now_.setup.read(line, now_.run)) now_.started = true;
  }

  bool is_within_job() const override {
    return now_.has_banner() && !now_.finalized && !now_.has_report();
  }

  Runs finish() override {
    next_job();
    return std::move(runs_);
  }

 private:
  bool read_frame(Scanner line) {
    if (Scanner rest = line; rest.take("AMReX (")) {
      const std::string_view version = rest.word();
      if (rest.take("finalized")) {
        now_.finalized = true;
      } else if (rest.take("initialized")) {
        if (is_under_way()) next_job();
        now_.run.details.set(library_version, std::string(version.substr(0, version.find(')'))));
        now_.started = true;
      }
      return true;
    }
    if (read_wind_title(line, unused_)) {
      if (!now_.run.program.empty() || now_.finalized || now_.has_report()) next_job();
      return read_wind_title(line, now_.run);
    }
    if (read_wind_banner(line, now_.run)) return true;
    if (!is_under_way()) return read_banner(line, now_.run);
    if (!read_banner(line, unused_)) return false;
    next_job();
    return read_banner(line, now_.run);
  }

  bool is_under_way() const { return now_.started || now_.finalized || now_.has_report(); }

  bool read_progress(Scanner line) {
    if (line.take("STEP") || line.take("Step:") || line.take("Coarse STEP")) {
      const bool follows_equals = line.take("=");
      const Count step = line.integer();
      if (step > 0 && (follows_equals || line.take("ends") || line.take("dt:"))) count_step(*step);
    } else if (line.take("Evolve time =") || line.take("Walltime =")) {
      if (line.seek("This step =")) store_step(line.number());
    } else if (line.take("WallClockTime")) {
      if (line.seek("Total:")) store_step(line.number());
    } else if (line.take("[STEP")) {
      if (line.seek("Coarse TimeStep time:")) store_step(line.number());
    } else if (line.take("Total Time :") || line.take("Run time =")) {
      now_.own_total_s = whole_seconds(line);
    } else if (line.take("Time spent in InitData():")) {
      now_.start_s = line.number();
    } else if (line.take("Time spent in Evolve():")) {
      if (const Seconds steps_s = whole_seconds(line); steps_s && now_.start_s)
        now_.own_total_s = *now_.start_s + *steps_s;
    } else {
      return false;
    }
    return true;
  }

  void count_step(std::int64_t step) {
    if (now_.has_report() && (!now_.has_banner() || step <= now_.last_step)) next_job();
    now_.report = {};  // One that further steps follow is out of date.
    now_.started = true;
    if (!now_.first_step) now_.first_step = step;
    now_.last_step = step;
  }

  void store_step(Seconds seconds) { store_iteration(now_.run.iterations_s, seconds); }

  bool read_report(std::string_view text) {
    Scanner line(text);
    if (line.take("TinyProfiler total time across processes")) {
      read_total(text);
    } else if (line.take("BEGIN REGION")) {
      now_.report.in_region = !now_.report.table.empty();
    } else if (line.take("END REGION")) {
      now_.report.in_region = false;
    } else if (line.take("Name NCalls")) {
      if (line.take("Excl.")) open_table(Times::exclusive);
      if (line.take("Incl.")) open_table(Times::inclusive);
    } else if (now_.report.heading) {
      return read_in_table(text);
    } else {
      return text.ends_with('%') && read_loose_row(text);
    }
    return true;
  }

  /// "[min...avg...max]: 306.7 ... 307 ... 307.1", once without the spaces.
  void read_total(std::string_view text) {
    refuse_decimal_comma(text);
    std::string figures(text.substr(std::min(text.find("]:"), text.size() - 2) + 2));
    replace_all(figures, "...", " ");
    const Row row(figures);
    const Seconds total_s = row.number(2) >= row.number(1) ? row.number(2) : std::nullopt;
    const bool supersedes = now_.has_banner() && total_s >= now_.report.total_s;
    if (now_.finalized || (now_.has_report() && !supersedes)) next_job();
    now_.report = {.total_s = total_s};
  }

  void open_table(Times times) {
    if (now_.report.in_region) return;
    const Table& table = now_.report.table;
    if (now_.finalized || table.has(times) || table.has(Times::unknown)) next_job();
    now_.report.heading = times;
    broken_row_.clear();
  }

  bool read_in_table(std::string_view text) {
    Report& report = now_.report;
    const Times times = *report.heading;
    if (text.starts_with("---")) {
      if (!report.table.has(times)) return true;
      report.heading.reset();
      report.is_closed = true;
      return true;
    }
    const std::string start = std::exchange(broken_row_, {});
    auto row = parse_row(text);
    if (!row && !start.empty()) row = parse_row(start + " " + std::string(text));
    if (row) {
      report.table.add(*row, times);
      report.stray_lines = 0;
      return true;
    }
    if (text.ends_with('%')) {
      refuse_decimal_comma(text);
      if (contains(text, " nan") || contains(text, " -nan"))
        throw FormatError("a time is not a number: " + collapse_spaces(text.substr(0, 160)));
    }
    broken_row_ = text;
    if (++report.stray_lines > most_stray_lines) report.heading.reset();
    return false;
  }

  /// As people quote them, without a heading.
  bool read_loose_row(std::string_view text) {
    if (now_.report.in_region || now_.report.is_closed) return false;
    if (now_.report.table.empty() && !contains(text, "::") && !contains(text, "()")) return false;
    const auto row = parse_row(text);
    if (!row) return false;
    if (now_.finalized || !now_.report.table.fits(*row)) next_job();
    now_.report.table.add(*row, Times::unknown);
    return true;
  }

  static void find_total(Job& job) {
    Run& run = job.run;
    run.wall_s = job.report.total_s;
    // It is printed to four figures.
    if (run.wall_s > 0.0) run.resolution_s = std::pow(10, std::floor(std::log10(*run.wall_s)) - 3);
    if (!run.wall_s) run.wall_s = job.own_total_s;
    job.report.table.fill(run);
    if (!job.report.table.empty() && !job.report.is_closed) run.details.set(table_is_partial, true);
    if (run.wall_s) return;
    mark_incomplete(run);
    if (job.finalized && !job.has_report())
      run.reason =
          "it ended without printing a time: build with TINY_PROFILE=TRUE or "
          "-DAMReX_TINY_PROFILE=ON";
  }

  void count_hardware(Run& run, bool has_banner) const {
    if (run.routine("ParticleContainer::RedistributeGPU()") != nullptr) run.device = Device::gpu;
    if (!has_banner && run.device == Device::cpu)
      run.details.set(facts::device_not_shown, "give the whole output");
    settle_device(run);
    if (run.device == Device::gpu && run.ranks == 1) run.gpus = 1;
    if (run.gpus == 1) run.nodes = 1;
    // A build with OpenMP says so.
    if (run.ranks && !run.threads) run.threads = 1;
    count_cores(run);
    if (!run.gpus || run.device != Device::gpu || run.ranks <= run.gpus) return;
    run.details.set(facts::warned_of_gpu_sharing, true);
    run.details.set(facts::ranks_per_gpu, (*run.ranks + *run.gpus - 1) / *run.gpus);
  }

  void next_job() {
    Job job = std::exchange(now_, {});
    if (!job.has_banner() && !job.has_report()) return;
    Run& run = job.run;
    find_total(job);
    count_hardware(run, job.has_banner());
    job.setup.finish(run, job.finalized);
    interpret_routines(run);
    // Later steps alone may be a restart's, or just the end of a longer job.
    if (job.first_step == 1) keep_first(run.parameters, keys::steps, job.last_step);
    append_run(runs_, std::move(run));
  }

  Job now_;
  Run unused_;              ///< Takes a banner's line until it is known to begin the next job.
  std::string broken_row_;  ///< As a mail wraps it.
  Runs runs_;
};

void describe_precision(Run& run) {
  if (run.resolution_s) run.coverage.rounding_s = *run.resolution_s;
}

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "TinyProfiler's tables",
          .banners = {"Initializing AMReX", "AMReX", "MPI initialized", "CUDA initialized",
                      "HIP initialized", "AMR-Wind version", "Kynema-SGF version", "TinyProfiler"},
          .make_readers = one_reader<OutputReader>,
          .describe = describe_precision,
          .opens_with = "Initializing AMReX",
          .closes_with = "TinyProfiler total time"};
}

}  // namespace gpugap::amrex
