#include <algorithm>
#include <utility>

#include "sources/logs/cp2k/header.hpp"

namespace gpugap::cp2k {
namespace {

/// Calls and stack depth; then the self and the total time, each as its mean and its maximum.
constexpr std::size_t table_columns = 6;

enum class Section { none, scf, grid_statistics, time_table, over };

struct Reading {
  Run run{.program = code_name};
  Header header;
  Section section = Section::none;
  bool has_bare_rows = false;  ///< Rows without the table's heading.
  bool is_mixed = false;
  Count visible_gpus;
  std::int64_t steps = 0, scf_iterations = 0;
  std::vector<double> steps_s, scf_iterations_s;
};

std::size_t point_and_decimals(const Row& row, std::size_t at) {
  const std::size_t point = row.figures[at].find('.');
  return point == std::string_view::npos ? 0 : row.figures[at].size() - point;
}

/// A row that no heading announces must have exactly the table's form. grep may have put a file's
/// name before it.
std::optional<Row> bare_row(std::string_view text) {
  constexpr std::ptrdiff_t points = table_columns - 1;
  if (!is_digit(text.back()) || std::ranges::count(text, '.') < points) return std::nullopt;
  Row row(text);
  if (const auto colon = row.name.rfind(": "); colon != std::string::npos)
    row.name.erase(0, colon + 2);
  const std::size_t figures = row.figures.size();
  const bool names_slowest_rank = figures == table_columns + 1 && row.integer(table_columns);
  if (!is_timer_name(row.name) || (figures != table_columns && !names_slowest_rank) ||
      !(row.integer(0) || row.figures[0].starts_with('*')) || point_and_decimals(row, 1) != 2)
    return std::nullopt;
  for (std::size_t at = 2; at < table_columns; ++at) {
    if (point_and_decimals(row, at) == 0 ||
        point_and_decimals(row, at) != point_and_decimals(row, 2))
      return std::nullopt;
  }
  const bool is_ordered = row.number(2) <= row.number(3) && row.number(3) <= row.number(5) &&
                          row.number(4) <= row.number(5);
  return is_ordered ? std::optional(row) : std::nullopt;
}

void add_row(Run& run, const Row& row) {
  // Names are truncated to 30 characters, which can make two alike.
  std::string name = row.name;
  while (run.routine(name) != nullptr && name.size() < 2 * row.name.size() + 8) name += "'";
  Routine& routine = routine_named(run, name);
  routine.role = Role::total;
  routine.calls = row.integer(0);
  routine.wall_s = row.number(5);
  routine.details.set(facts::routine::self_s, row.number(2));
  routine.details.set(self_max_s, row.number(3));
  routine.details.set(mean_s, row.number(4));
  if (name == code_name) run.wall_s = routine.wall_s;
}

void interpret_table(Run& run) {
  classify_timers(run);
  run.details.set(facts::has_self_times, true);
  run.details.set(facts::phases,
                  Names{"scf_env_do_scf", "ls_scf", "qmmm_el_coupling", "qmmm_forces",
                        "fft_wrap_pw1pw2", "dbcsr_multiply_generic", "integrate_four_center"});
  double shortest_s = *run.wall_s;
  for (const Routine& routine : run.routines) {
    shortest_s = std::min(shortest_s, routine.wall_s.value_or(shortest_s));
    const auto mean = routine.details.get(facts::routine::self_s);
    const auto most = routine.details.get(self_max_s);
    if (mean && most && routine.kind != Kind::exchange && routine.kind != Kind::setup &&
        routine.kind != Kind::io)
      note_imbalance(run, routine.name, *mean, *most);
    if (contains(routine.name, "admm")) run.details.set(uses_admm, true);
  }
  run.details.set(facts::shortest_printed_s, shortest_s);
  for (const char* span : {"velocity_verlet", "cp_eval_at", "qs_forces"}) {
    if (run.routine(span) != nullptr) run.details.set_once(facts::step_spans, Names{span});
  }
}

void judge_completeness(Reading& done) {
  Run& run = done.run;
  const bool is_whole = done.section == Section::over;
  // People paste the top of the table, which has the total.
  const bool is_excerpt = !is_whole && (run.version.empty() || done.has_bare_rows);
  if (run.wall_s && is_excerpt) run.details.set(table_is_partial, true);
  if (!run.wall_s || !(is_whole || is_excerpt) || done.is_mixed) mark_incomplete(run);
  if (!run.wall_s && !run.routines.empty())
    run.reason = "its table lacks the time of the row CP2K, which is the total";
  if (done.is_mixed) run.reason = "its table has the lines of several jobs, mixed";
}

void count_progress(Reading& done) {
  Run& run = done.run;
  if (const Routine* verlet = run.routine("velocity_verlet"))
    done.steps = verlet->calls.value_or(0);
  if (done.steps > 0) run.parameters[keys::steps.name] = done.steps;
  if (done.scf_iterations > 0) run.details.set(scf_iterations, done.scf_iterations);
  if (done.scf_iterations > 0 && done.steps == 0)
    run.details.set(facts::iterations, done.scf_iterations);
  const std::string task = run.parameters.find_as<std::string>("task").value_or("");
  run.iterations_s = task.starts_with("energy") ? done.scf_iterations_s : done.steps_s;
}

class OutputReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    if (now_.section == Section::time_table) return read_row(text);
    const Scanner line(text);
    if (is_numeric(text)) {
      if (now_.section == Section::scf) read_scf_iteration(line);
      if (now_.section == Section::grid_statistics) read_grid_kernel(line);
      if (is_within_job() || !contains(text, ":")) return;
    }
    if (read_frame(line)) return;
    if (in_energy_table_) {
      in_energy_table_ = !text.starts_with("---");
      return;
    }
    if (!is_within_job() || text.starts_with("CP2K ")) {
      if (const auto row = bare_row(text)) return add_bare_row(*row);
    }
    if (has_rows() || now_.header.read_tagged(line, now_.run) || read_statistics(line) ||
        now_.run.version.empty())
      return;
    if (!read_progress(line)) now_.header.read_system(line, now_.run);
  }

  bool is_within_job() const override { return !now_.run.version.empty() && !has_rows(); }

  Runs finish() override {
    next_run();
    return std::move(runs_);
  }

 private:
  bool has_rows() const { return now_.section == Section::over || now_.has_bare_rows; }

  bool read_frame(Scanner line) {
    if (line.take("DBCSR|")) {
      // These lines come before the banner.
      if (!now_.run.version.empty() || !now_.run.routines.empty()) next_run();
      if (line.take("ACC: Number of devices/node")) now_.visible_gpus = line.integer();
      if (line.take("ACC: GPU backend is enabled"))
        now_.run.details.set(dbcsr_on_gpu, line.take("T"));
    } else if (line.take("CP2K| version string:")) {
      if (!now_.run.version.empty() || !now_.run.routines.empty()) next_run();
      line.seek("version");
      now_.run.version = line.word();
    } else if (line.take("SUBROUTINE CALLS ASD SELF")) {
      in_energy_table_ = line.take("ENER");
      if (in_energy_table_) return true;
      if (!now_.run.routines.empty()) next_run();
      now_.section = Section::time_table;
    } else {
      return false;
    }
    return true;
  }

  bool read_progress(Scanner line) {
    if (line.take("Step Update method")) {
      now_.section = Section::scf;
    } else if (line.take("Total energy:") || line.take("ENERGY|")) {
      now_.section = Section::none;
    } else if (line.take("MD| Step number") || line.take("STEP NUMBER =") ||
               line.take("OPTIMIZATION STEP:")) {
      ++now_.steps;
    } else if (line.take("MD| CPU time per MD step [s]") || line.take("CPU TIME [s] =") ||
               line.take("Used time =") || line.take("OPT| Used time [s]")) {
      store_iteration(now_.steps_s, line.number());
    } else {
      return false;
    }
    return true;
  }

  /// Where the header does not count the GPUs, these show their share of the work.
  bool read_statistics(Scanner line) {
    if (line.take("flops total")) {
      line.word();
      if (line.seek("%") && line.seek("%") && line.number() > 0.0) now_.run.device = Device::gpu;
    } else if (line.take("LP KERNEL BACKEND")) {
      now_.section = Section::grid_statistics;
    } else {
      return false;
    }
    return true;
  }

  /// "2 collocate ortho GPU 44133984 19.79%". Some rows are the host's whatever the back end.
  void read_grid_kernel(Scanner line) {
    if (!line.integer() || !(line.take("collocate") || line.take("integrate"))) return;
    line.word();
    const bool on_gpu = line.take("GPU") || line.take("HIP");
    now_.run.details.set(grid_on_gpu, on_gpu || now_.run.details.holds(grid_on_gpu));
    if (on_gpu) now_.run.device = Device::gpu;
  }

  /// "12 OT DIIS 0.15E+00 0.7 ...": the time follows the step size.
  void read_scf_iteration(Scanner line) {
    if (!line.integer() || line.at_end() || !is_capital(line.rest()[0]) || !line.seek("0.")) return;
    if (!contains(line.word(), "E")) return;
    ++now_.scf_iterations;
    store_iteration(now_.scf_iterations_s, line.number());
  }

  void read_row(std::string_view text) {
    const std::string before = std::exchange(broken_row_, {});
    if (text.starts_with("---") || contains(text, "PROGRAM ENDED")) {
      if (!now_.run.routines.empty()) now_.section = Section::over;
      return;
    }
    // A job that was killed in its table may be followed by the next.
    if (read_frame(Scanner(text))) return;
    std::string whole = is_digit(text[0]) ? before + " " + std::string(text) : std::string(text);
    replace_all(whole, " NaN", " ***");
    const Row row(whole);
    if (row.name.empty() || row.figures.empty()) return;
    if (row.figures.size() > 1) refuse_decimal_comma(text);
    if (row.figures.size() < table_columns ||
        (row.number(4) && row.number(5) &&
         point_and_decimals(row, 4) != point_and_decimals(row, 5))) {
      broken_row_ = text;
    } else if (row.name != code_name || now_.run.routine(code_name) == nullptr) {
      add_row(now_.run, row);
    } else if (now_.run.version.empty() && now_.run.routines.size() > 1) {
      next_run();
      add_bare_row(row);
    } else {
      now_.is_mixed = true;
    }
  }

  void add_bare_row(const Row& row) {
    const Routine* known = now_.run.routine(row.name);
    if (now_.section == Section::over) {
      // A job script may show again what the job has printed.
      if (known != nullptr && known->wall_s == row.number(5)) return;
      next_run();
    } else if (known != nullptr && row.name == code_name) {
      next_run();
    }
    now_.has_bare_rows = true;
    add_row(now_.run, row);
  }

  void next_run() {
    Reading done = std::exchange(now_, {});
    Run& run = done.run;
    broken_row_.clear();
    // One bare row, if it is not the total, may be any program's.
    if (run.version.empty() && !run.wall_s && run.routines.size() <= (done.has_bare_rows ? 1 : 0))
      return;
    judge_completeness(done);
    if (done.visible_gpus > 0) run.device = Device::gpu;
    if (!done.visible_gpus) infer_device_from_timers(run);
    settle_device(run);
    count_cores(run);
    count_gpus(run, done.visible_gpus);
    count_progress(done);
    done.header.finish(run);
    if (run.wall_s) interpret_table(run);
    name_work(run);
    append_run(runs_, std::move(run));
  }

  Reading now_;
  std::string broken_row_;        ///< As a mail wraps it.
  bool in_energy_table_ = false;  ///< It has the same form, in joules.
  Runs runs_;
};

}  // namespace

std::unique_ptr<LogReader> output_reader() { return std::make_unique<OutputReader>(); }

}  // namespace gpugap::cp2k
