#include <utility>

#include "sources/logs/gromacs/header.hpp"
#include "sources/logs/gromacs/interpret.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::gromacs {
namespace {

enum class Section { header, steps, cycles, pme_breakdown, other_breakdown, summary };

/// One start of mdrun, as far as it has been read.
struct Reading {
  Run run{.program = "GROMACS"};
  Section section = Section::header;
  bool has_banner = false;
  Header header;
  bool minimises = false;
  Seconds started_at, finished_at;
  Count checkpoint_step;
  Seconds checkpoint_at;
  Count pp_ranks, pme_ranks, pme_threads;
  std::size_t ns_per_day_column = 0;
};

/// md.log, mdrun's standard error, or a table cut from a log.
class MdLogReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    const bool in_table = now_.section >= Section::cycles && now_.section < Section::summary;
    if (is_numeric(text) && (now_.section != Section::header || !now_.has_banner)) return;
    const Scanner line(text);
    if (read_frame(line)) return;
    if (in_table) return read_row(text);
    if (!now_.has_banner || read_progress(line)) return;
    if (now_.section == Section::header) now_.header.read(line, now_.run);
    Header::read_balance(line, now_.run);
  }

  bool is_within_job() const override {
    return now_.has_banner && !now_.run.wall_s && !now_.finished_at;
  }

  Runs finish() override {
    next_run();
    return std::move(runs_);
  }

 private:
  bool read_frame(Scanner line) {
    if (line.take("GROMACS:") || line.take(":-) GROMACS -")) {
      if (line.seek("mdrun") && line.seek(",")) read_banner(line);
    } else if (line.take("GROMACS version:") || line.take("Gromacs version:")) {
      read_banner(line);
    } else if (line.take("Restarting from checkpoint, appending")) {
      next_run();
      continues_ = !runs_.empty();
      if (continues_ && !runs_.back().wall_s)
        runs_.back().reason = "its timings were cut off when mdrun continued it from a checkpoint";
    } else if (line.take("REAL CYCLE AND TIME ACCOUNTING")) {
      if (now_.section > Section::steps) next_run();
      now_.section = Section::steps;
    } else if (line.take("Computing:") || line.take("Activity:")) {
      // The tables of flops and of GPU kernels begin alike, and before 4.6 this one had other
      // columns.
      if (!line.seek("Wall t") || !line.seek("Cycles")) return true;
      if (now_.section > Section::steps) next_run();
      now_.section = Section::cycles;
    } else if (now_.has_banner || !now_.run.routines.empty()) {
      return read_summary(line);
    } else {
      return false;
    }
    return true;
  }

  void read_banner(Scanner line) {
    if (!line.take("VERSION")) line.take("version");
    if (now_.section != Section::header || now_.header.has_begun) next_run();
    // A continuation does not print its input again.
    if (std::exchange(continues_, false)) {
      now_.run.parameters = runs_.back().parameters;
      now_.run.parameters.erase("steps");
    }
    now_.has_banner = true;
    now_.run.version = line.word();
  }

  bool read_progress(Scanner line) {
    if (line.take("Started")) {
      now_.minimises = !line.take("mdrun");
      if (!line.seek("on rank 0") && !line.seek("on node 0")) return true;
      now_.section = Section::steps;
      now_.started_at = read_date(line);
    } else if (line.take("Finished mdrun on")) {
      if (line.seek("0")) now_.finished_at = read_date(line);
    } else if (line.take("Writing checkpoint, step")) {
      const Count step = line.integer();
      const Seconds at = line.take("at") ? read_date(line) : std::nullopt;
      if (!now_.checkpoint_at) {
        now_.checkpoint_step = step;
        now_.checkpoint_at = at;
      } else if (now_.checkpoint_step && step > now_.checkpoint_step && at > now_.checkpoint_at) {
        now_.run.details.set(
            facts::seconds_per_iteration,
            (*at - *now_.checkpoint_at) / static_cast<double>(*step - *now_.checkpoint_step));
      }
    } else {
      return false;
    }
    return true;
  }

  bool read_summary(Scanner line) {
    if (line.take("Core t (s) Wall t (s)") || line.take("NODE (s) Real (s)")) {
      now_.section = Section::summary;
    } else if (now_.section != Section::summary) {
      return false;
    } else if (line.take("Time:")) {
      refuse_decimal_comma(line.rest());
      const Row row(line.rest());
      if (row.figures.size() == 3 && !now_.run.wall_s) now_.run.wall_s = row.number(1);
    } else if (line.take("(Mnbf/s)")) {
      now_.ns_per_day_column = line.seek("(ns/day)") ? 2 : 9;
    } else if (line.take("(steps/hour)")) {
      now_.ns_per_day_column = 9;
    } else if (line.take("Performance:")) {
      refuse_decimal_comma(line.rest());
      const Row row(line.rest());
      if (row.figures.size() > now_.ns_per_day_column + 1)
        now_.run.details.set(facts::ns_per_day, row.number(now_.ns_per_day_column));
    }
    return true;
  }

  /// Name; ranks, threads and calls, unless the row is a remainder; seconds, cycles and percent.
  void read_row(std::string_view text) {
    if (Scanner line(text); line.take("Breakdown of")) {
      now_.section = line.take("PME mesh") ? Section::pme_breakdown : Section::other_breakdown;
      return;
    }
    if (Scanner(text).take("GPU timings")) now_.section = Section::summary;
    const Row row(text);
    if (row.name.empty() || text[0] == '(') return;
    if (!row.figures.empty() || row.name.starts_with("Total")) refuse_decimal_comma(text);
    const bool counted = row.integer(0) && row.integer(1) && row.integer(2);
    const std::size_t seconds = counted ? 3 : 0;
    // The figure after the seconds shows that they are whole.
    if (row.figures.size() < seconds + 2 || !contains(row.figures[seconds], ".")) return;
    if (row.name == "Total") {
      now_.run.wall_s = row.number(seconds);
      now_.run.details.set(facts::lists_all_routines, true);
      return;
    }
    if (now_.section == Section::cycles && now_.run.wall_s) return;
    Routine& routine = routine_named(now_.run, row.name);
    if (routine.wall_s) return;
    routine.wall_s = row.number(seconds);
    if (now_.section == Section::other_breakdown) routine.role = Role::total;
    if (now_.section == Section::pme_breakdown) routine.parent = "PME mesh";
    if (!counted) return;
    routine.calls = row.integer(2);
    if (now_.section != Section::cycles) return;
    const bool starred = row.name.ends_with('*');
    (starred ? now_.pme_ranks : now_.pp_ranks) = row.integer(0);
    (starred ? now_.pme_threads : now_.run.threads) = row.integer(1);
  }

  static void count_resources(Reading& done) {
    constexpr std::int64_t most = 1 << 30;
    Run& run = done.run;
    const bool counted = done.pp_ranks > 0 && done.pp_ranks < most && done.pme_ranks < most;
    if (counted) run.ranks = *done.pp_ranks + done.pme_ranks.value_or(0);
    if (done.header.thread_mpi) run.nodes = 1;
    count_cores(run);
    if (counted && done.pme_ranks > 0 && run.threads && done.pme_threads > 0 &&
        done.pme_threads < most) {
      run.parameters[input::pme_ranks.name] = *done.pme_ranks;
      run.cores = *done.pp_ranks * *run.threads + *done.pme_ranks * *done.pme_threads;
    }
    if (run.device == Device::cpu) run.details.erase(facts::gpu_model);
    if (done.header.shares_its_nodes) {
      run.nodes.reset();
    } else if (done.header.thread_mpi && done.header.gpus_on_node) {
      run.gpus = done.header.gpus_on_node;
    } else if (run.nodes) {
      count_gpus(run, done.header.gpus_on_node);
    }
  }

  void next_run() {
    Reading done = std::exchange(now_, {});
    Run& run = done.run;
    if (!done.has_banner && run.routines.empty()) return;
    // A minimisation prints no times but its dates.
    if (run.routines.empty() && !run.wall_s && done.minimises && done.started_at &&
        done.finished_at >= done.started_at) {
      run.wall_s = *done.finished_at - *done.started_at;
      run.resolution_s = 1;
      run.note = "Its time is from the dates of its start and its end, in whole seconds.";
    }
    if (!run.wall_s) mark_incomplete(run);
    if (run.wall_s) run.details.erase(facts::seconds_per_iteration);
    for (const Routine& routine : run.routines) {
      if (contains(routine.name, "GPU")) run.device = Device::gpu;
    }
    count_resources(done);
    interpret(run);
    append_run(runs_, std::move(run));
  }

  Reading now_;
  bool continues_ = false;
  Runs runs_;
};

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "md.log, or its table of cycle and time accounting",
          .banners = {":-)", "GROMACS"},
          .make_readers = one_reader<MdLogReader>};
}

}  // namespace gpugap::gromacs
