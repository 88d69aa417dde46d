#include <algorithm>
#include <array>
#include <utility>

#include "sources/logs/qe/clock_line.hpp"
#include "sources/logs/qe/header.hpp"
#include "sources/logs/qe/qe.hpp"
#include "sources/logs/qe/sirius.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::qe {
namespace {

/// One run, as far as it has been read.
struct Reading {
  Run run;
  HeaderReader header;
  bool has_banner = false;
  bool has_total = false;
  bool total_ends_table = false;  ///< No routine's clock has followed the last total.
  bool old_format = false;
  bool job_done = false;
  bool table_is_stale = false;  ///< The run went on after these clocks.
  bool has_headings = false;    ///< So its table was not filtered.
  bool repeats_a_clock = false;
  std::int64_t clocks_after_text = 0;
  std::string last_clock;
  Seconds last_stamp;
  bool in_iteration = false;
  std::int64_t iterations = 0;
  double iterations_total_s = 0;

  /// These print their total once, after everything else. ph.x and its kin print it as they go.
  bool total_is_final() const {
    return run.program == "PWSCF" || run.program == "CP" || old_format;
  }
  bool is_over() const {
    return job_done || (has_total && total_is_final() && (!old_format || !run.routines.empty()));
  }
};

/// Whether its clocks would have GPU lines, had there been a GPU.
bool clocks_show_the_device(const Reading& done) {
  const Run& run = done.run;
  const auto has = [&](const char* clock) { return run.routine(clock) != nullptr; };
  return done.old_format || has("init_us_2:cp") ||
         std::ranges::any_of(run.routines, [](const Routine& r) { return r.gpu_s.has_value(); }) ||
         (done.has_headings &&
          std::ranges::any_of(std::array{"fftw", "vloc_psi", "cdiaghg", "rdiaghg"}, has));
}

/// People paste the top of pw.x's table and leave out its last line.
void total_by_rows(Run& run) {
  for (const char* clock : {"init_run", "electrons"}) {
    if (run.routine(clock) == nullptr || !run.routine(clock)->wall_s) return;
  }
  // ph.x's table begins alike, and a hybrid functional's has large rows at its end.
  for (const char* clock : {"phq_init", "vexx", "vexxace", "fftc"}) {
    if (run.routine(clock) != nullptr) return;
  }
  run.wall_s = 0;
  for (const char* clock : {"init_run", "electrons", "update_pot", "forces", "stress"}) {
    if (const Routine* row = run.routine(clock)) *run.wall_s += row->wall_s.value_or(0);
  }
  add_caveat(run,
             "is a table that is cut short before its total. Its time is the sum of its top rows, "
             "which is less than the job's");
}

void judge_completeness(Reading& done) {
  Run& run = done.run;
  if (!done.has_banner && !done.has_total && !done.last_stamp) total_by_rows(run);
  if (!done.has_total && run.wall_s) return;
  // In 4.0 the total comes first, and the FFTs nearly last.
  const bool lacks_its_end = done.old_format && run.program == "PWSCF" &&
                             (done.has_banner || !run.routines.empty()) &&
                             run.routine("cft3") == nullptr && run.routine("cft3s") == nullptr;
  if (lacks_its_end) {
    mark_incomplete(run);
  } else if (!done.is_over() && !(done.total_ends_table && !done.has_banner) &&
             !(done.has_total && done.old_format)) {
    mark_incomplete(run);
    if (done.has_total) run.reason = "it ends before JOB DONE, so its total is an intermediate one";
  } else if (!run.wall_s) {
    run.reason = done.has_total ? "its total overflowed" : "it has no total time";
  }
  if (done.repeats_a_clock) {
    run.status = Status::incomplete;
    run.reason =
        "the lines of several tables are interleaved, so its figures may come from any of them";
  }
}

/// pw.x's and its kin's standard output, or clock tables cut from it.
class OutputReader final : public LogReader {
 public:
  void read(std::string_view line) override {
    if (!broken_line_.empty()) {
      const std::string first = std::exchange(broken_line_, {});
      const bool completes = !may_hold_clock(line) && contains(line, "calls");
      read_clocks(completes ? first + " " + std::string(line) : first);
      if (completes) return;
    }
    if (may_hold_clock(line)) {
      if (is_broken_clock(line)) broken_line_ = line;
      if (!broken_line_.empty() || read_clocks(line)) return;
    }
    if (is_numeric(line)) {
      if (!now_.last_stamp && now_.has_banner)
        HeaderReader::read_free_memory(Scanner(line), now_.run);
      return now_.header.read_atoms(Scanner(line));
    }
    if (read_banner(line) || read_progress(Scanner(line))) return;
    if (const auto entry = is_within_job() ? std::nullopt : parse_bare_total(line))
      return add_total(*entry);
    if (now_.is_over() && HeaderReader::is_launch_line(line)) next_run();
    if (now_.is_over()) return read_sirius_timer(line, now_.run);
    if (now_.has_banner && now_.iterations == 0) read_sirius_header(line, now_.run);
    now_.header.read(line, now_.run);
  }

  bool is_within_job() const override { return now_.has_banner && !now_.is_over(); }

  Runs finish() override {
    if (!broken_line_.empty()) read_clocks(std::exchange(broken_line_, {}));
    next_run();
    return std::move(runs_);
  }

 private:
  bool read_banner(std::string_view line) {
    Scanner scanner(line);
    if (!scanner.take("Program")) return false;
    const std::string program(scanner.word());
    if (!scanner.take("v.")) return false;
    const std::string version(scanner.word());
    if (!scanner.seek("starts")) return false;
    next_run();
    now_.has_banner = true;
    now_.run.program = program;
    now_.run.version = version;
    return true;
  }

  bool read_progress(Scanner line) {
    if (line.take("JOB DONE") || line.take("Total program execution")) {
      now_.job_done = now_.has_banner || now_.has_total;
    } else if (line.take("Called by") || line.take("General routines")) {
      now_.has_headings = true;
    } else if (line.take("iteration #")) {
      now_.in_iteration = now_.table_is_stale = true;
    } else if (line.take("total cpu time spent up to now is")) {
      stamp(line.number());
    } else if (line.take("iter #")) {
      // ph.x stamps an iteration's end only, so the first of a cycle would include its set-up.
      now_.in_iteration = line.integer() > 1;
      if (line.take("total cpu time :")) stamp(line.number());
    } else {
      return false;
    }
    return true;
  }

  void stamp(Seconds now) {
    if (now_.is_over()) return;
    if (now && now_.last_stamp && now_.in_iteration && *now >= *now_.last_stamp) {
      const double seconds = *now - *now_.last_stamp;
      ++now_.iterations;
      now_.iterations_total_s += seconds;
      store_iteration(now_.run.iterations_s, seconds);
    }
    now_.in_iteration = false;
    now_.last_stamp = now;
  }

  bool read_clocks(std::string_view line) {
    const std::vector<ClockEntry> entries = parse_clocks(line);
    for (const ClockEntry& entry : entries) {
      if (entry.follows_text && entries.size() == 1) ++now_.clocks_after_text;
      switch (entry.sort) {
        case ClockEntry::Sort::routine: add_routine(entry); break;
        case ClockEntry::Sort::total:
          names_a_program(entry.values.name) ? add_total(entry) : add_routine(entry);
          break;
        case ClockEntry::Sort::gpu: add_gpu_time(entry.values); break;
      }
    }
    return !entries.empty();
  }

  /// A routine's line that is cut off before its count looks like a total.
  bool names_a_program(const std::string& name) const {
    const bool capitals =
        std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
    return capitals || name.starts_with("turbo") ||
           lower_case(now_.run.program).starts_with(lower_case(name));
  }

  /// Tables that were cut from their logs have nothing between them to say that a new run begins.
  bool begins_another_table(const std::string& name) const {
    const Run& run = now_.run;
    if (run.program == "EPW") return false;  // It says that it is done ahead of its last total.
    if (now_.job_done || (now_.total_ends_table && now_.total_is_final() && !now_.old_format))
      return true;
    const bool repeats = !run.routines.empty() && run.routines.front().name == name;
    if (now_.has_banner) return repeats && name == "init_run" && now_.total_is_final();
    return repeats && (now_.total_ends_table || name == "init_run");
  }

  void add_routine(const ClockEntry& entry) {
    const std::string& name = entry.values.name;
    // From 4.1.3 on, a line with no WALL is one that was cut short.
    if (entry.old_format && !now_.old_format &&
        (now_.has_banner ||
         std::ranges::any_of(now_.run.routines, [](auto& r) { return r.wall_s.has_value(); }))) {
      return;
    }
    if (begins_another_table(name)) next_run();
    auto& routines = now_.run.routines;
    // Intermediate clocks are not part of the table, which pw.x and cp.x start with these.
    if (std::exchange(now_.table_is_stale, false) || name == "init_run" || name == "initialize")
      routines.clear();
    if (name == "c_bands" && name == now_.last_clock) now_.repeats_a_clock = true;
    routine_named(now_.run, name) = entry.values;
    now_.last_clock = name;
    now_.total_ends_table = false;
  }

  void add_gpu_time(const Routine& values) {
    const auto owner =
        std::ranges::find(now_.run.routines, std::exchange(now_.last_clock, {}), &Routine::name);
    if (owner == now_.run.routines.end()) return;
    owner->gpu_s = values.gpu_s;
    owner->gpu_calls = values.gpu_calls;
  }

  void add_total(const ClockEntry& entry) {
    if (now_.run.program != "EPW" && now_.is_over()) next_run();
    Run& run = now_.run;
    if (run.program.empty()) run.program = entry.values.name;
    run.wall_s = entry.values.wall_s;
    run.resolution_s = entry.resolution_s;
    run.details.erase(facts::cpu_s);
    run.details.set(facts::cpu_s, entry.values.cpu_s);
    now_.has_total = now_.total_ends_table = true;
    now_.old_format = entry.old_format;
    now_.last_clock.clear();
  }

  void next_run() {
    Reading done = std::exchange(now_, {});
    Run& run = done.run;
    // A pasted header may be all that there is of a run, but a stray line of one is not a run.
    if (!done.has_banner && !done.has_total && run.routines.empty() && done.iterations == 0) return;
    judge_completeness(done);
    if (constexpr std::int64_t several = 3; done.clocks_after_text >= several) {
      add_caveat(run,
                 "has a prefix on its lines that gpugap does not know, so its header and its GPU "
                 "lines may be unread. Take the prefix off");
    }
    if (done.iterations > 0) {
      run.details.set(facts::iterations, done.iterations);
      run.details.set(facts::seconds_per_iteration,
                      done.iterations_total_s / static_cast<double>(done.iterations));
    }
    if (!run.is_timed()) run.details.set(facts::elapsed_s, done.last_stamp);
    done.header.finish(run);
    find_device(run);
    // ph.x and others print no line on the GPU before their clocks.
    const bool header_would_show =
        done.has_banner && (run.program == "PWSCF" || run.status == Status::ok);
    if (!header_would_show && run.device == Device::cpu && !clocks_show_the_device(done))
      run.details.set(facts::device_not_shown, "give the whole output");
    settle_device(run);
    interpret(run);
    append_run(runs_, std::move(run));
  }

  Reading now_;
  std::string broken_line_;
  Runs runs_;
};

}  // namespace

std::unique_ptr<LogReader> make_output_reader() { return std::make_unique<OutputReader>(); }

}  // namespace gpugap::qe
