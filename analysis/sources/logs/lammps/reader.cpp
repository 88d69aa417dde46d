#include <algorithm>
#include <utility>

#include "codes/lammps.hpp"
#include "sources/logs/lammps/setup.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::lammps {
namespace {

/// A script's loop may run for ever. Its later runs are summed, by task.
constexpr std::int64_t max_separate_stages = 100;

void add_into(Run& sum, const Run& run) {
  *sum.wall_s += *run.wall_s;
  constexpr std::int64_t most_steps = std::int64_t{1} << 60;
  sum.parameters[keys::steps.name] =
      std::min(sum.parameters.integer("steps") + run.parameters.integer("steps"), most_steps);
  const std::int64_t count = sum.details.get(summed_runs).value_or(1) + 1;
  sum.details.set(summed_runs, count);
  sum.note = "The sum of " + std::to_string(count) + " runs.";
  for (const auto& fact : {facts::imbalance_s, facts::ns_per_day, facts::cpu_s})
    sum.details.erase(fact);
  sum.details.erase(facts::imbalance_in);
  for (const Routine& routine : run.routines) {
    Routine& total = routine_named(sum, routine.name);
    const double before = total.wall_s.value_or(0);
    total = routine;
    total.details.erase(min_s);
    total.details.erase(max_s);
    total.wall_s = before + routine.wall_s.value_or(0);
  }
}

/// log.lammps or the screen's output. Each `run` or `minimize` is a run.
class OutputReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    if (is_numeric(text) && (!last_ || table_ != Table::expected)) return;
    const Scanner line(text);
    if (read_frame(line)) return;
    if (last_ && (read_device_time(text) || read_summary(text))) return;
    if (!last_ || table_ != Table::tasks) setup_.read(line);
  }

  bool is_within_job() const override { return running_; }

  Runs finish() override {
    end_job();
    return std::move(runs_);
  }

 private:
  enum class Table { expected, tasks, over, device };

  bool read_frame(Scanner line) {
    if (line.take("LAMMPS (")) {
      const std::string_view version = line.rest().substr(0, line.rest().find(')'));
      if (version.empty() || !is_digit(version[0])) return true;
      end_job();
      setup_.version = collapse_spaces(version);
      setup_.launches_block = std::exchange(launches_will_block_, false);
    } else if (line.take("Per MPI rank memory allocation") ||
               line.take("Memory usage per processor")) {
      end_stage();
      running_ = true;
    } else if (line.take("Loop time of")) {
      read_loop_time(line);
    } else if (line.take("CUDA_LAUNCH_BLOCKING=1") || line.take("export CUDA_LAUNCH_BLOCKING=1") ||
               line.take("+ export CUDA_LAUNCH_BLOCKING=1")) {
      setup_.launches_block = launches_will_block_ = true;
    } else {
      return false;
    }
    return true;
  }

  void read_loop_time(Scanner line) {
    refuse_decimal_comma(line.rest());
    const Seconds seconds = line.number();
    const Count procs = line.take("on") ? line.integer() : std::nullopt;
    const Count steps = line.seek("for") ? line.integer() : std::nullopt;
    const Count atoms = line.take("steps with") ? line.integer() : std::nullopt;
    if (!seconds || !procs || !steps || !atoms || !line.take("atoms")) return;
    end_stage();
    running_ = false;
    table_ = Table::expected;
    Run& run = last_.emplace(Run{.program = "LAMMPS", .version = setup_.version});
    run.wall_s = seconds;
    run.cores = procs;
    if (!setup_.version.empty())
      run.threads = std::max<std::int64_t>(setup_.threads.value_or(1), 1);
    if (run.threads) run.ranks = *procs / *run.threads;
    run.parameters = {{"steps", *steps}, {"atoms", *atoms}, {"task", std::string("run")}};
    setup_at_last_ = setup_;
  }

  bool read_summary(std::string_view text) {
    Scanner line(text);
    Run& run = *last_;
    if (table_ == Table::tasks) {
      read_task(text);
      return true;
    }
    if (table_ != Table::expected) return false;
    if (line.take("Performance:")) {
      if (const auto speed = line.number(); line.take("ns/day"))
        run.details.set(facts::ns_per_day, speed);
    } else if (line.take("Minimization stats:")) {
      run.parameters["task"] = std::string("minimize");
    } else if (line.take("MPI task timing breakdown") || line.take("Section |")) {
      table_ = Table::tasks;
    } else if (line.take("Pair time (%) =")) {
      table_ = Table::tasks;
      read_task(text);
    } else if (const auto percent = line.number(); percent && line.take("% CPU use with")) {
      run.details.set(facts::cpu_s, *percent / 100 * *run.wall_s);
      run.ranks = line.integer();
      if (line.take("MPI tasks x")) run.threads = line.take("no") ? 1 : line.integer();
    } else {
      return false;
    }
    return true;
  }

  /// "Pair | min | avg | max | ...", or before 2015 "Pair time (%) = avg (percent)".
  void read_task(std::string_view text) {
    const std::vector<std::string_view> cells = split(text, '|');
    Scanner old(text);
    std::string_view name = old.word();
    Seconds mean, least, most;
    if (cells.size() >= 5) {
      name = trim(cells[0]);
      least = Scanner(cells[1]).number();
      mean = Scanner(cells[2]).number();
      most = Scanner(cells[3]).number();
      // Rounding can leave the remainder below 0.
      if (trim(cells[2]).starts_with('-')) mean = 0.0;
    } else if (old.take("time (%) =")) {
      mean = old.take("-") ? 0.0 : old.number();
      if (!old.seek("(")) return;
      if (name == "Kspce") name = "Kspace";
      if (name == "Outpt") name = "Output";
    }
    if (!mean || name.empty()) return;
    refuse_decimal_comma(text);
    Routine& task = routine_named(*last_, name);
    task.wall_s = mean;
    task.details.set(min_s, least);
    task.details.set(max_s, most);
    if (name == "Comm") task.kind = Kind::exchange;
    // The other tasks wait for slower ranks, so their spread is an effect.
    if (most && (name == "Pair" || name == "Bond" || name == "Neigh"))
      note_imbalance(*last_, task.name, *mean, *most);
    if (name == "Other") table_ = Table::over;
  }

  /// The GPU package prints "Force calc: 0.0171 s." and the like for a run once the next begins.
  bool read_device_time(std::string_view text) {
    Scanner line(text);
    if (line.take("Device Time Info")) {
      table_ = Table::device;
      setup_at_last_.uses_gpu_package = true;
      device_task_ = line.seek("kspace") ? "Kspace" : "Pair";
      return true;
    }
    const auto colon =
        table_ == Table::device && text.ends_with("s.") ? text.find(':') : std::string_view::npos;
    if (colon == std::string_view::npos) return false;
    line = Scanner(text.substr(colon + 1));
    const Seconds seconds = line.number();
    if (!seconds || !line.take("s.")) return false;
    const std::string name = collapse_spaces(text.substr(0, colon));
    if (name.starts_with("Total")) return true;
    Routine& part = routine_named(*last_, device_task_ == "Pair" ? name : "kspace " + name);
    part.wall_s = part.wall_s.value_or(0) + *seconds;
    part.role = Role::total;
    if (last_->routine(device_task_) != nullptr) part.parent = device_task_;
    if (name == "Data Transfer" || name.ends_with("Cast/Pack")) part.kind = Kind::copy;
    return true;
  }

  static void complete(Run& run, const Setup& setup) {
    setup.describe(run);
    run.details.set(facts::atoms_to_fill_a_gpu, 50'000);
    describe_work(run, {"task", "atoms", "pair_style", "long_range"}, {"atoms", "pair_style"},
                  {"neighbor_cutoff", "kspace_style"});
  }

  void end_stage() {
    if (!last_) return;
    Run run = std::move(*last_);
    last_.reset();
    if (table_ == Table::tasks) mark_incomplete(run);
    if (run.routine("Other") != nullptr) {
      run.details.set(facts::lists_all_routines, true);
      run.parameters["long_range"] = run.routine("Kspace") != nullptr;
    }
    complete(run, setup_at_last_);
    if (stages_ >= max_separate_stages && run.status == Status::ok) {
      const auto sums = runs_.end() - (stages_ - max_separate_stages);
      const auto sum = std::find_if(sums, runs_.end(), [&](const Run& other) {
        return other.status == Status::ok &&
               other.parameters.at("task") == run.parameters.at("task");
      });
      if (sum != runs_.end()) return add_into(*sum, run);
    }
    run.details.set(facts::stage, ++stages_);
    append_run(runs_, std::move(run));
  }

  void end_job() {
    end_stage();
    if (running_ || (stages_ == 0 && !setup_.version.empty())) {
      if (stages_ > 0) runs_.back().details.set(facts::job_stopped_early, true);
      Run run{.program = "LAMMPS", .version = setup_.version};
      mark_incomplete(run);
      complete(run, setup_);
      append_run(runs_, std::move(run));
    }
    setup_ = {};
    stages_ = 0;
    running_ = false;
  }

  Setup setup_, setup_at_last_;
  std::optional<Run> last_;  ///< Its figures follow its loop time.
  Table table_ = Table::expected;
  std::string device_task_;
  bool running_ = false;
  bool launches_will_block_ = false;
  std::int64_t stages_ = 0;
  Runs runs_;
};

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "a line \"Loop time of 1.2 on 4 procs for 100 steps with 32000 atoms\"",
          .banners = {"LAMMPS ("},
          .make_readers = one_reader<OutputReader>};
}

}  // namespace gpugap::lammps
