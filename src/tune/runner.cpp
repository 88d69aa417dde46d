#include "tune/runner.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "process/environment.hpp"
#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "results/rescaling.hpp"
#include "results/tuning_facts.hpp"
#include "sensors/energy_meter.hpp"
#include "support/display.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tune/answer.hpp"

namespace gpugap::tune {
namespace {

namespace fs = std::filesystem;

std::string own_path() { return fs::read_symlink("/proc/self/exe"); }

Names last_lines_of(const fs::path& path) {
  constexpr std::uintmax_t most_bytes = 8192;
  constexpr std::size_t widest = 200;
  std::ifstream file(path);
  if (const auto bytes = stored_bytes(path); bytes > most_bytes)
    file.seekg(static_cast<std::streamoff>(bytes - most_bytes));
  Names lines;
  for (std::string line; std::getline(file, line);) {
    if (std::ranges::any_of(line, [](unsigned char letter) { return std::isalnum(letter) != 0; }))
      lines.push_back(printable(trim(line).substr(0, widest)));
  }
  return lines;
}

bool opens_an_error(const std::string& line) {
  return line.starts_with("Error") || line.starts_with("ERROR") || line.ends_with("error:") ||
         line.starts_with("Inconsistency in user input") ||
         line.starts_with("Feature not implemented");
}

/// The program's own error stands ahead of its launcher's complaints.
Names failure_lines_of(const Attempt& attempt) {
  constexpr std::ptrdiff_t most = 4;
  Names ends;
  for (const fs::path& path : {attempt.output, attempt.errors}) {
    const Names lines = last_lines_of(path);
    if (const auto error = std::ranges::find_if(lines, opens_an_error); error != lines.end())
      return {error, error + std::min(most, lines.end() - error)};
    ends.insert(ends.end(), lines.end() - std::min(most, std::ssize(lines)), lines.end());
  }
  return ends;
}

void record_failure(Run& run, const std::string& reason, const Attempt& attempt) {
  run.status = Status::failed;
  run.reason = reason;
  if (const Names lines = failure_lines_of(attempt); !lines.empty())
    run.details.set(facts::last_lines, lines);
}

/// The files that tune adds to a folder, for one trial.
class OwnFiles {
 public:
  OwnFiles(const Start& start, const fs::path& folder) {
    for (const auto& [name, text] : start.files) paths_.push_back(folder / name);
    if (!start.log.empty()) paths_.push_back(folder / start.log);
    remove();
    for (const auto& [name, text] : start.files) replace_file(folder / name, text);
  }
  OwnFiles(const OwnFiles&) = delete;
  OwnFiles& operator=(const OwnFiles&) = delete;
  ~OwnFiles() { remove(); }

 private:
  void remove() const {
    std::error_code ignored;
    for (const fs::path& path : paths_) fs::remove(path, ignored);
  }

  std::vector<fs::path> paths_;
};

}  // namespace

Runner::Runner(const Job& job, const Contents& contents, double budget_s)
    : job_(job),
      contents_(contents),
      start_(std::chrono::steady_clock::now()),
      budget_s_(budget_s),
      scratch_(job.request().scratch) {}

double Runner::seconds_left() const {
  return budget_s_ -
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

Run Runner::run(const Parameters& changes, Count length, double limit_s) {
  Run run = attempt(job_.prepared(changes, length), changes, limit_s, {});
  run.details.set(facts::cut_length, length);
  return run;
}

Run Runner::trace(double limit_s) {
  Variant variant = job_.prepared({}, std::nullopt);
  const fs::path file = scratch_.file("trace.h5");
  variant.launcher.insert(variant.launcher.end(), {own_path(), "trace", "-o", file, "--"});
  return attempt(variant, {}, limit_s, file);
}

Attempt Runner::attempt_for(const Variant& variant, const fs::path& folder) const {
  const Start& start = variant.start;
  Attempt attempt{.words = variant.words(own_path()),
                  .variables = {{"SLURM_KILL_BAD_EXIT", "1"}},
                  .folder = folder,
                  .input = start.input.empty() ? "/dev/null" : job_.folder().path() / start.input,
                  .output = scratch_.file("output"),
                  .errors = scratch_.file("errors")};
  // Within a step, as in the shell of srun --pty, another would wait for its cores and keep its
  // mask.
  if (!environment("SLURM_STEP_ID").empty()) {
    attempt.variables["SLURM_OVERLAP"] = "1";
    attempt.unset = {"SLURM_CPU_BIND", "SLURM_CPU_BIND_LIST", "SLURM_CPU_BIND_TYPE"};
  }
  for (const auto& [name, value] : start.variables) {
    value == setting::unset ? attempt.unset.push_back(name)
                            : static_cast<void>(attempt.variables[name] = value);
  }
  return attempt;
}

Runs Runner::read(const fs::path& file) const {
  try {
    Runs runs = job_.request().analyst.read(file);
    std::erase_if(runs, [](const Run& run) { return !run.is_timed() || run.made_no_steps(); });
    return runs;
  } catch (const InputError&) {
    return {};  // Most programs print no timings that gpugap knows.
  }
}

Figures Runner::answer_in(const Attempt& attempt, const fs::path& log) const {
  const Request& request = job_.request();
  if (!request.check.empty())
    return matched_answer(request.check, request.tolerance, {attempt.output, attempt.errors, log});
  std::ifstream text(log);
  const Figures own = job_.code().answer(text);
  return own.empty() && !job_.code().first_length() ? output_as_answer(attempt.output) : own;
}

Run Runner::attempt(const Variant& variant, const Parameters& changes, double limit_s,
                    const fs::path& trace) {
  const Start& start = variant.start;
  const fs::path folder =
      job_.request().in_place
          ? job_.folder().path()
          : scratch_.fresh_copy(job_.folder(), contents_, [&] { attempts_.heed_signals(); });
  const OwnFiles own(start, folder);
  Attempt attempt = attempt_for(variant, folder);
  attempt.limit_s = std::min(limit_s, seconds_left());
  const Names gpus = nvml::list_visible_devices();
  EnergyMeter meter(gpus);
  meter.start();
  const AttemptEnding ending = attempts_.run(attempt);
  const RunDetails energy =
      energy_of(meter.stop(), {.gpus = {gpus.begin(), gpus.end()}, .seconds = ending.seconds});

  const fs::path log = start.log.empty() ? attempt.output : folder / start.log;
  const Run& written = job_.as_written();
  const Runs told = ending.fault.empty() ? read(trace.empty() ? log : trace) : Runs();
  Run run{.source = tune_source, .program = written.program, .device = written.device};
  if (ending.was_too_slow) {
    record_failure(
        run,
        ending.fault + (attempt.limit_s < limit_s ? ", as the time was up"
                                                  : ": it was far slower than expected, or hung"),
        attempt);
    run.status = Status::incomplete;
  } else if (!ending.fault.empty()) {
    record_failure(run, ending.fault, attempt);
  } else if (start.cut_to.empty()) {
    if (!told.empty()) run = *std::ranges::max_element(told, {}, &Run::wall_s);
    run.breakdown_s = run.wall_s;
    run.wall_s = ending.seconds;
    run.resolution_s.reset();
    run.parameters.erase(keys::steps.name);
  } else if (Run steady = told.empty() ? Run() : job_.code().steady_part(told);
             steady.is_timed() && steady.parameters.get(keys::steps) > 0) {
    run = std::move(steady);
    run.setup_s = std::max(ending.seconds - *run.wall_s, 0.0);
    run.details.set(facts::cut_to, start.cut_to);
  } else {
    record_failure(run, "printed no timings of its steps", attempt);
  }
  if (run.is_timed()) record_answer(run, answer_in(attempt, log));
  take_energy(run.details, run.is_timed() && job_.stays_on_this_node() ? energy : RunDetails());
  run.details.erase(facts::file);
  run.details.set(facts::process_s, ending.seconds);
  job_.record_settings(run, changes);
  // Ranks print in any order.
  if (run.ranks == 1) record_printed_numbers(run, attempt.output);
  return run;
}

void stretch_to(Run& run, const Run& original) {
  const Count own = run.parameters.get(keys::steps);
  const Count wanted = original.parameters.get(keys::steps);
  if (!run.is_timed() || !own || !wanted || own == wanted) return;
  const double factor = static_cast<double>(*wanted) / static_cast<double>(*own);
  const auto scale_fact = [&](auto& details, const auto& fact) {
    if (const Seconds seconds = details.get(fact)) details.set(fact, *seconds * factor);
  };
  for (Routine& routine : run.routines) {
    scale(routine, factor);
    scale_fact(routine.details, facts::routine::repeat_s);
  }
  for (const auto& fact : {facts::imbalance_s, facts::cpu_s, facts::layout_loss_s})
    scale_fact(run.details, fact);
  take_energy(run.details, {});  // How much of it went into the steps is not known.
  *run.wall_s *= factor;
  if (run.resolution_s) *run.resolution_s *= factor;
  run.parameters[keys::steps.name] = *wanted;
}

}  // namespace gpugap::tune
