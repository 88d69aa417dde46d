#include <algorithm>
#include <array>
#include <utility>

#include "sources/logs/gromacs/header.hpp"
#include "sources/logs/gromacs/interpret.hpp"
#include "sources/logs/gromacs/notes.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::gromacs {
namespace {

enum class Section { header, steps, flops, cycles, pme_breakdown, other_breakdown, summary };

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
  double largest_percent = 0, largest_s = 0;  ///< Of one row.
  std::optional<bool> has_bonded_terms;       ///< By its table of flops.
  bool has_constraints = false;               ///< Beyond rigid water, likewise.
};

/// A row that may begin a table that was pasted without its header.
bool is_first_row(Scanner line) {
  if (!line.take("Domain decomp.") && !line.take("DD comm. load") && !line.take("Send X to PME") &&
      !line.take("Vsite constr.") && !line.take("Neighbor search"))
    return false;
  return line.integer() && line.integer() && line.integer() && line.number() && line.number() &&
         line.number() && line.at_end();
}

void read_flops(Scanner line, Reading& reading) {
  constexpr std::array bonded{"Bonds",     "Angles",       "Urey-Bradley", "Propers",
                              "Impropers", "RB-Dihedrals", "1,4 nonbonded"};
  if (line.take("Total")) {
    reading.has_bonded_terms = reading.has_bonded_terms.value_or(false);
  } else if (line.take("Lincs") || line.take("Shake")) {
    reading.has_constraints = true;
  } else if (std::ranges::any_of(bonded, [&](const char* row) { return line.take(row); })) {
    reading.has_bonded_terms = true;
  }
}

/// md.log, mdrun's standard error, or a table cut from a log.
class MdLogReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    const bool in_table = now_.section >= Section::cycles && now_.section < Section::summary;
    if (is_numeric(text) && (now_.section != Section::header || !now_.has_banner)) return;
    const Scanner line(text);
    if (std::exchange(command_follows_, false) && Header::read_command(text, next_command_))
      return begin_with_command();
    if (read_frame(line)) return;
    if (in_table) return read_row(text);
    if (is_first_row(line)) {
      begin_table();
      return read_row(text);
    }
    if (now_.section == Section::flops) read_flops(line, now_);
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
    } else if (line.take("Command line:")) {
      command_follows_ = true;
    } else if (line.take("Restarting from checkpoint, appending")) {
      next_run();
      continues_ = !runs_.empty();
      if (continues_ && !runs_.back().wall_s)
        runs_.back().reason = "its timings were cut off when mdrun continued it from a checkpoint";
    } else if (line.take("REAL CYCLE AND TIME ACCOUNTING")) {
      if (now_.section > Section::flops) next_run();
      now_.section = Section::steps;
    } else if (line.take("Computing:") || line.take("Activity:")) {
      // The tables of flops and of GPU kernels begin alike, and before 4.6 this one had other
      // columns.
      if (line.take("M-Number") && now_.section < Section::flops) now_.section = Section::flops;
      if (line.seek("Wall t") && line.seek("Cycles")) begin_table();
    } else if (now_.has_banner || !now_.run.routines.empty()) {
      return read_summary(line);
    } else {
      return false;
    }
    return true;
  }

  void begin_table() {
    if (now_.section > Section::flops) next_run();
    now_.section = Section::cycles;
  }

  /// It follows the banner, or is the first line of what was pasted.
  void begin_with_command() {
    if (now_.section != Section::header || now_.header.has_begun) next_run();
    now_.has_banner = true;
    now_.run.details.add(next_command_.details);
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
    if (row.number(5) > now_.largest_percent) {
      now_.largest_percent = row.number(5).value_or(0);
      now_.largest_s = routine.wall_s.value_or(0);
    }
    const bool starred = row.name.ends_with('*');
    (starred ? now_.pme_ranks : now_.pp_ranks) = row.integer(0);
    (starred ? now_.pme_threads : now_.run.threads) = row.integer(1);
  }

  static void count_resources(Reading& done) {
    constexpr std::int64_t most = 1 << 30;
    constexpr std::int64_t most_gpus_in_a_node = 8;
    Run& run = done.run;
    const bool counted = done.pp_ranks > 0 && done.pp_ranks < most && done.pme_ranks < most;
    if (counted) run.ranks = *done.pp_ranks + done.pme_ranks.value_or(0);
    const bool is_one_process = run.details.holds(thread_mpi);
    if (is_one_process) run.nodes = 1;
    if (!run.nodes && done.header.ranks_on_node > 0 && run.ranks &&
        *run.ranks % *done.header.ranks_on_node == 0 && !run.details.has(is_one_of_several))
      run.nodes = *run.ranks / *done.header.ranks_on_node;
    count_cores(run);
    if (counted && done.pme_ranks > 0 && run.threads && done.pme_threads > 0 &&
        done.pme_threads < most) {
      run.parameters[input::pme_ranks.name] = *done.pme_ranks;
      run.cores = *done.pp_ranks * *run.threads + *done.pme_ranks * *done.pme_threads;
    }
    if (run.device == Device::cpu) {
      for (const auto& fact : {facts::gpu_model, facts::gpu_vendor, gpu_api})
        run.details.erase(fact);
      for (const auto& fact :
           {against_gpu_pme, against_gpu_bonded, against_gpu_update, against_direct_comm})
        run.details.erase(fact);
    }
    if (run.details.has(is_one_of_several)) {
      run.nodes.reset();
      run.details.erase(facts::cores_available);
    } else if (is_one_process && done.header.gpus_on_node) {
      run.gpus = done.header.gpus_on_node;
    } else if (done.header.gpus_on_node == 1 && done.header.ranks_on_node > most_gpus_in_a_node &&
               !run.details.has(pinned_from_outside)) {
      // A launcher that gave each rank its own GPU would have bound it to cores too.
      run.gpus = run.nodes;
    } else if (run.nodes) {
      count_gpus(run, done.header.gpus_on_node);
    }
    // Processes that are each shown their own GPU all call it 0.
    if (run.gpus > 0 && run.gpus < run.ranks)
      run.details.set(facts::ranks_per_gpu, done.header.most_ranks_on_a_gpu);
  }

  static void add_obstacles(Reading& done) {
    Run& run = done.run;
    if (run.device != Device::gpu) return;
    if (run.details.get(gpu_api) == "CUDA") run.details.set(facts::gpu_vendor, nvidia_gpu);
    if (done.has_bonded_terms == false && !run.details.holds(bonded_on_gpu))
      add_reason(run, against_gpu_bonded, "The system has no bonded terms that a GPU computes.");
    for (const std::string& word : run.details.get(arguments).value_or(Names())) {
      if (word == "-rerun" || word == "-ei")
        add_reason(run, against_gpu_update, word + " is not supported.");
    }
    if (run.routine("Vsite constr.") != nullptr || done.header.has_virtual_sites)
      add_reason(run, against_gpu_update, "Virtual sites are not supported.");
    const Routine* update = run.routine("Update");
    const Routine* force = run.routine("Force");
    if (!done.has_banner && update != nullptr && force != nullptr && force->calls > 0 &&
        update->calls.value_or(0) / *force->calls >= 2)
      add_reason(run, against_gpu_update,
                 "Two updates per step indicate an integrator other than md.");
    if (done.pp_ranks > 1 && done.has_constraints && done.header.has_begun &&
        !done.header.has_update_groups) {
      add_reason(run, against_gpu_update,
                 "Several domains need update groups, which require that only bonds to hydrogen "
                 "are constrained.");
    }
    if (!done.header.refusals.empty()) {
      run.details.set(against_gpu_update, done.header.refusals);
      run.details.set(update_was_refused, true);
    }
  }

  /// For a pasted table that ends early. With PME ranks, the percentages are of all ranks' cycles.
  static void total_by_percent(Reading& done) {
    constexpr double exact_enough = 25;
    Run& run = done.run;
    if (run.wall_s || done.has_banner || done.pp_ranks != 1 ||
        done.largest_percent < exact_enough || run.routine("Send X to PME") != nullptr ||
        !(done.largest_s > 0))
      return;
    run.wall_s = 100 * done.largest_s / done.largest_percent;
    add_caveat(run, "has no total, which is worked out from the percentage of its largest row");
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
      run.note = "Its time is from its start and end time stamps, in whole seconds.";
    }
    total_by_percent(done);
    if (!run.wall_s) mark_incomplete(run);
    if (run.wall_s) run.details.erase(facts::seconds_per_iteration);
    for (const Routine& routine : run.routines) {
      if (contains(routine.name, "GPU")) run.device = Device::gpu;
    }
    settle_device(run);
    count_resources(done);
    add_obstacles(done);
    interpret(run);
    append_run(runs_, std::move(run));
  }

  Reading now_;
  bool continues_ = false;
  bool command_follows_ = false;
  Run next_command_;
  Runs runs_;
};

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "md.log, or its table of cycle and time accounting",
          .banners = {":-)", "GROMACS"},
          .make_readers = one_reader<MdLogReader>,
          .describe = describe,
          .opens_with = "Started mdrun",
          .closes_with = "Core t (s) Wall t (s)"};
}

}  // namespace gpugap::gromacs
