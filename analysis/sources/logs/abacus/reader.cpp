#include <algorithm>
#include <array>
#include <utility>

#include "codes/abacus.hpp"
#include "sources/logs/abacus/header.hpp"
#include "sources/logs/abacus/timers.hpp"
#include "sources/logs/reading.hpp"

namespace gpugap::abacus {
namespace {

/// The screen numbers its iterations "CG1", "CG2", by the eigensolver.
constexpr auto solver_labels = std::to_array<std::pair<std::string_view, const char*>>({
    {"CG", "cg"},
    {"DA", "dav"},
    {"DS", "dav_subspace"},
    {"BP", "bpcg"},
    {"GE", "genelpa"},
    {"GV", "scalapack_gvx"},
    {"LA", "lapack"},
    {"EL", "elpa"},
    {"CU", "cusolver"},
    {"PE", "pexsi"},
});

/// Rows that are quoted without their heading begin with one of these.
constexpr auto known_classes = std::to_array<std::string_view>(
    {"Driver", "ESolver_", "HSolver", "Gint", "Diago", "PW_Basis", "Potential", "Charge", "Ions"});

/// A quoted table may lack its closing line.
constexpr int most_stray_lines = 20;

struct Job {
  Run run{.program = code_name};
  Header header;
  std::optional<NodeInfo> node;
  std::optional<TimerRow> largest;
  Seconds by_dates_s;
  bool has_banner = false;
  bool has_device = false;
  bool in_table = false;
  bool table_is_closed = false;
  int stray_lines = 0;
  std::size_t scf_columns = 0;
  std::int64_t iterations = 0, ionic_steps = 0;
};

class OutputReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    if (now_.in_table && read_in_table(text)) return;
    // Outside a job, only banners, headings and rows matter.
    const char first = text.front();
    if (!is_within_job() && !is_capital(first) && first != '|' && first != '*' && first != 't')
      return;
    const Scanner line(text);
    if (read_frame(line) || read_loose_row(text) || !is_within_job()) return;
    if (!read_progress(line) && now_.iterations == 0) now_.header.read(text, now_.run);
  }

  bool is_within_job() const override { return now_.has_banner && now_.run.routines.empty(); }

  Runs finish() override {
    next_job();
    return std::move(runs_);
  }

 private:
  bool read_frame(Scanner line) {
    if (const auto info = read_node_info(line)) {
      // It comes just before the banner, or just after it.
      (is_within_job() && now_.iterations == 0 && !now_.node ? now_.node : next_node_) = info;
      return true;
    }
    if (Scanner rest = line; rest.take("RUNNING WITH DEVICE :")) {
      if (!is_within_job() || now_.has_device) begin_job("");
      now_.has_device = true;
      return false;
    }
    if (Scanner rest = line; (rest.take("|CLASS_NAME") || rest.take("CLASS_NAME"))) {
      if (!rest.seek("TIME")) return true;
      if (!now_.run.routines.empty()) next_job();
      now_.in_table = true;
      return true;
    }
    if (Scanner rest = line; rest.take("ITER") && rest.seek("ETOT") && rest.seek("EDIFF")) {
      // People quote the iterations alone.
      if (!is_within_job()) begin_job("");
      return false;
    }
    if (read_closing_time(line)) return true;
    if (line.take("ABACUS v")) {
      const std::string_view version = line.word();
      // Prose names versions too.
      if (line.at_end() && !version.empty() && is_digit(version[0])) begin_job(version);
      return true;
    }
    line.take("*");
    if (!line.take("WELCOME TO ABACUS")) return false;
    begin_job(line.take("v") ? line.word() : "");
    return true;
  }

  /// "TOTAL Time : 697", or "Total Time : 0 h 11 mins 37 secs".
  bool read_closing_time(Scanner line) {
    const bool has_units = line.take("Total Time :");
    if (!has_units && !line.take("TOTAL Time :")) return false;
    const auto next = [&](std::string_view unit) {
      line.take("+");
      const Seconds count = line.number();
      return !has_units || line.take(unit) ? count : std::nullopt;
    };
    const Seconds hours = has_units ? next("h") : 0;
    const Seconds minutes = has_units ? next("mins") : 0;
    const Seconds seconds = next("secs");
    if (hours && minutes && seconds && now_.table_is_closed)
      now_.by_dates_s = 3600 * *hours + 60 * *minutes + *seconds;
    return true;
  }

  void begin_job(std::string_view version) {
    next_job();
    now_.has_banner = true;
    now_.run.version = version;
    now_.node = std::exchange(next_node_, {});
  }

  bool read_progress(Scanner line) {
    Parameters& values = now_.run.parameters;
    const auto is_task = [&](const char* task) {
      return keep_first(values, "task", std::optional<std::string>(task));
    };
    if (line.take("SELF-CONSISTENT")) return is_task("scf");
    if (line.take("NONSELF-CONSISTENT")) return is_task("nscf");
    if (line.take("STEP OF") || line.take("RELAX STEP:") || line.take("RELAX IONS :")) {
      ++now_.ionic_steps;
      return is_task(line.take("MOLECULAR") ? "md" : "relax");
    }
    if (Scanner rest = line; rest.take("ITER") && rest.seek("TIME")) {
      now_.scf_columns = split(collapse_spaces(line.rest()), ' ').size();
      return true;
    }
    if (line.take("LCAO ALGORITHM")) {
      keep_first(values, basis, atomic_orbitals);
    } else if (line.take("PW ALGORITHM")) {
      keep_first(values, basis, plane_waves);
    } else if (!line.take("--> #ION MOVE#")) {
      return now_.scf_columns > 0 && read_iteration(line);
    }
    ++now_.iterations;
    return true;
  }

  /// "CU12  -2.6e+05  1.4e+00  2.8e-02  8.17": its time comes last.
  bool read_iteration(Scanner line) {
    const std::string_view first = line.word();
    const std::string_view label = first.substr(0, first.find_first_of("0123456789"));
    // Some solvers have no label.
    const bool is_labelled = label.size() == 2 && is_capital(label[0]) && is_capital(label[1]);
    if ((!is_labelled && !label.empty()) || !parse_integer(first.substr(label.size())))
      return false;
    const std::string_view energy = line.word();
    if (!contains(energy, "e+") && !contains(energy, "e-")) return false;
    std::string_view last;
    std::size_t columns = 2;
    for (; !line.at_end(); ++columns) last = line.word();
    if (!is_labelled && columns != now_.scf_columns) return false;
    ++now_.iterations;
    for (const auto& [letters, name] : solver_labels) {
      if (label == letters) keep_first(now_.run.parameters, solver, name);
    }
    const Seconds seconds = contains(last, ".") ? Scanner(last).number() : std::nullopt;
    if (columns >= now_.scf_columns) store_iteration(now_.run.iterations_s, seconds);
    return true;
  }

  bool read_in_table(std::string_view text) {
    const std::string start = std::exchange(broken_row_, {});
    auto row = parse_timer(text);
    if (!row && !start.empty()) row = parse_timer(start + " " + std::string(text));
    if (row) {
      add(*row);
    } else if (text.starts_with("---")) {
      now_.in_table = now_.run.routines.empty();
      now_.table_is_closed = !now_.in_table;
    } else {
      std::string pointed(text);
      std::ranges::replace(pointed, ',', '.');
      if (parse_timer(pointed)) refuse_decimal_comma(text);
      broken_row_ = text;
      now_.in_table = ++now_.stray_lines <= most_stray_lines;
      return false;
    }
    return true;
  }

  bool read_loose_row(std::string_view text) {
    const auto begins = [&](std::string_view start) { return text.starts_with(start); };
    if (!is_digit(text.back()) || now_.table_is_closed ||
        (!begins("total ") && std::ranges::none_of(known_classes, begins)))
      return false;
    const auto row = parse_timer(text);
    if (!row || (row->name == total_timer ? row->percent != 100.0 : !contains(row->name, "::")))
      return false;
    add(*row);
    now_.in_table = true;
    return true;
  }

  void add(const TimerRow& row) {
    if (row.name == total_timer ? !now_.run.routines.empty()
                                : now_.run.routine(row.name) != nullptr) {
      next_job();
      now_.in_table = true;
    }
    Routine& timer = routine_named(now_.run, row.name);
    timer.wall_s = row.seconds;
    timer.calls = row.calls;
    now_.stray_lines = 0;
    if (!now_.largest || row.seconds > now_.largest->seconds) now_.largest = row;
  }

  static void find_total(Job& job) {
    Run& run = job.run;
    if (const Routine* total = run.routine(total_timer)) {
      run.wall_s = total->wall_s;
    } else if (job.largest && job.largest->percent >= 1.0) {
      run.wall_s = 100 * job.largest->seconds / *job.largest->percent;
      run.resolution_s = *run.wall_s * 0.01 / *job.largest->percent + 1 / *job.largest->percent;
    } else if (job.by_dates_s) {
      run.wall_s = job.by_dates_s;
      run.resolution_s = 1;
    }
    std::erase_if(run.routines, [](const Routine& timer) { return timer.name == total_timer; });
    if (!run.wall_s) mark_incomplete(run);
    if (!run.routines.empty() && !job.table_is_closed) run.details.set(table_is_partial, true);
  }

  void next_job() {
    Job job = std::exchange(now_, {});
    Run& run = job.run;
    broken_row_.clear();
    // A lone "total" row may be any program's.
    if (!job.has_banner && run.routines.size() <= (run.routine(total_timer) == nullptr ? 0U : 1U))
      return;
    find_total(job);
    if (job.node) {
      run.threads = job.node->threads;
      run.details.set(local_ranks, job.node->ranks);
      run.details.set(hardware_threads, job.node->hardware_threads);
    }
    infer_from_timers(run);
    settle_device(run);
    job.header.finish(run);
    interpret_timers(run);
    if (job.iterations > 0) run.details.set(facts::iterations, job.iterations);
    if (job.ionic_steps > 0) {
      keep_first(run.parameters, keys::steps, job.ionic_steps);
      run.details.set(facts::step_name, "ionic step");
    }
    describe_work(run,
                  {"task", "basis", "atoms", "formula", "spin", "kpoints", "orbitals", "bands",
                   "electrons", "ecutwfc", "volume"},
                  {"basis", "atoms"}, {"ks_solver"});
    append_run(runs_, std::move(run));
  }

  Job now_;
  std::optional<NodeInfo> next_node_;
  std::string broken_row_;  ///< As a mail wraps it.
  Runs runs_;
};

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "its \"TIME STATISTICS\" table",
          .banners = {"ABACUS v", "WELCOME TO ABACUS", "* WELCOME TO ABACUS", "Info: Local MPI"},
          .make_readers = one_reader<OutputReader>,
          .opens_with = "ABACUS v",
          .closes_with = "TOTAL Time :"};
}

}  // namespace gpugap::abacus
