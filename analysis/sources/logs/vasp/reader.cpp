#include <algorithm>
#include <array>
#include <utility>

#include "codes/vasp.hpp"
#include "sources/logs/reading.hpp"
#include "sources/logs/vasp/flat_profile.hpp"
#include "sources/logs/vasp/gpus.hpp"
#include "support/text.hpp"

namespace gpugap::vasp {
namespace {

constexpr std::size_t max_species = 128;
constexpr std::size_t longest_timer = 14;

constexpr auto traits = std::to_array<Trait>({{"EDDAV", Kind::eigensolver, Place::device},
                                              {"RMM-DIIS", Kind::eigensolver, Place::device},
                                              {"EDDIAG", Kind::eigensolver, Place::device},
                                              {"TRIAL", Kind::eigensolver, Place::device},
                                              {"ORTHCH", Kind::blas, Place::device},
                                              {"INWAV", Kind::setup},
                                              {"m_*", Kind::exchange}});

bool holds_other_timers(const std::string& name) {
  return name.starts_with("LOOP") || name.ends_with("TOTAL") || name.starts_with('*');
}

void classify_timers(Run& run) { apply_traits(run, traits); }

/// One OUTCAR, as far as it has been read.
struct Reading {
  Run run{.program = "VASP"};
  bool has_header = false;
  bool is_over = false;
  std::string platform;  ///< As the makefile names it.
  std::optional<Gpus> gpus;
  FlatProfile profile;
  Names species;
};

/// OUTCAR. The job's standard output may stand before or after it, and is read only for its GPUs.
class OutcarReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    if (!banner_.empty()) read_after_banner(text);
    if (read_timer(text) || is_numeric(text)) return;
    const Scanner line(text);
    if (now_.profile.is_open() && read_profile(line)) return;
    if (read_frame(line) || !now_.has_header || now_.is_over || now_.run.routines.size() > 1)
      return;
    if (!read_launch(line, now_.run) && !read_system(line, now_.run.parameters)) read_atoms(line);
  }

  bool is_within_job() const override { return now_.has_header && !now_.is_over; }

  Runs finish() override {
    next_run();
    return std::move(runs_);
  }

 private:
  /// Standard output has the banner too, but does not go on like this.
  void read_after_banner(std::string_view text) {
    const std::string banner = std::exchange(banner_, {});
    if (!Scanner(text).take("executed on")) return;
    next_run();
    now_.has_header = true;
    Scanner version(banner);
    now_.run.version = version.word();
    // "5.4.4.18Apr17-6-g9f103f2a35" has its date and revision attached.
    const auto letter = now_.run.version.find_first_not_of("0123456789.");
    if (letter != std::string::npos)
      now_.run.version.resize(std::min(now_.run.version.rfind('.', letter), letter));
    now_.run.parameters[input::gamma.name] = version.seek("gamma-only");
    now_.platform = text;
    now_.gpus = std::exchange(next_gpus_, {});
  }

  bool read_frame(Scanner line) {
    if (line.take("vasp.")) {
      banner_ = line.rest();
    } else if (line.take("OpenACC runtime initialized")) {
      read_gpu_count(line, Port::openacc);
    } else if (line.take("Offloading initialized")) {
      read_gpu_count(line, Port::offload);
    } else if (line.take("Using device")) {
      read_cuda_device(line);
    } else if (line.take("Flat profile")) {
      if (!now_.profile.empty() && !now_.has_header) next_run();
      now_.profile.open();
    } else if (line.take("Total CPU time used (sec):")) {
      if (now_.is_over) next_run();
      now_.run.details.set(facts::cpu_s, line.number());
    } else if (line.take("Elapsed time (sec):")) {
      read_total(line.rest());
    } else {
      return false;
    }
    return true;
  }

  void read_gpu_count(Scanner line, Port port) {
    line.take("...");
    if (const Count count = line.integer(); count > 0) gpus_of_this_job() = {*count, port};
  }

  /// "Using device 1 (rank 5, local rank 1, local size 8) : Tesla K40m", from each rank.
  void read_cuda_device(Scanner line) {
    const Count device = line.integer();
    if (!device || !line.take("(rank")) return;
    Gpus& gpus = gpus_of_this_job();
    gpus = {std::max(gpus.seen, *device + 1), Port::cuda,
            line.seek(") :") ? collapse_spaces(line.rest()) : ""};
  }

  Gpus& gpus_of_this_job() {
    if (runs_.empty() && !now_.has_header) output_comes_first_ = true;
    const bool for_next = output_comes_first_ && (!now_.has_header || !now_.run.routines.empty());
    std::optional<Gpus>& gpus = for_next ? next_gpus_ : now_.gpus;
    return gpus ? *gpus : gpus.emplace();
  }

  /// A profile that was pasted alone has its own total.
  bool read_profile(Scanner line) {
    if (!now_.profile.read(line)) return false;
    if (now_.profile.total_s() && !now_.has_header && !now_.is_over) {
      now_.run.wall_s = now_.profile.total_s();
      now_.is_over = true;
    }
    return true;
  }

  void read_total(std::string_view figure) {
    if (!now_.has_header && now_.run.routines.empty() && !now_.run.details.has(facts::cpu_s))
      return;
    refuse_decimal_comma(figure);
    // With fewer than its three decimals, the figure may have lost digits.
    now_.is_over =
        figure.starts_with('*') || (figure.size() > 4 && figure.find('.') < figure.size() - 3);
    if (now_.is_over) now_.run.wall_s = Scanner(figure).number();
    if (now_.is_over && !now_.run.wall_s) now_.run.reason = "its total overflowed";
  }

  /// "EDDAV:  cpu time 25.23: real time 25.36", or in VASP 4 "VPU time" and "CPU time".
  bool read_timer(std::string_view text) {
    if (text.size() < 2 * longest_timer ||
        !(is_capital(text[0]) || is_capital(text[1]) || text[0] == '*'))
      return false;
    const auto colon = text.substr(0, longest_timer).find(':');
    if (colon == std::string_view::npos) return false;
    Scanner line(text.substr(colon + 1));
    if (!line.take("cpu time") && !line.take("VPU time")) return false;
    refuse_decimal_comma(text);
    const Seconds cpu = line.number();
    if (!line.seek(": real time") && !line.seek(": CPU time")) return true;
    if (!contains(line.rest(), ".") && !contains(line.rest(), "*")) return true;  // Cut short.
    const Seconds wall = line.number();

    if (now_.is_over) next_run();
    Routine& timer = routine_named(now_.run, trim(text.substr(0, colon)));
    if (!timer.calls) timer.wall_s = timer.cpu_s = 0.0;
    timer.calls = timer.calls.value_or(0) + 1;
    timer.wall_s = timer.wall_s && wall ? Seconds(*timer.wall_s + *wall) : std::nullopt;
    timer.cpu_s = timer.cpu_s && cpu ? Seconds(*timer.cpu_s + *cpu) : std::nullopt;
    if (timer.name == "LOOP") store_iteration(now_.run.iterations_s, wall);
    return true;
  }

  static bool read_launch(Scanner line, Run& run) {
    if (line.take("running")) {
      line.take("on");
      const Count ranks = line.integer();
      if (!ranks) return false;
      run.ranks = ranks;
      // A build without OpenMP prints no threads.
      if (line.take("total cores")) run.cores = ranks;
      if (leading_integer(run.version) >= 6) run.threads = 1;
      if (line.seek("with")) run.threads = line.integer();
      if (line.seek(", on")) run.nodes = line.integer();
    } else if (line.take("serial version")) {
      run.ranks = 1;
    } else if (line.take("distrk:")) {
      if (line.take("each k-point on")) run.details.set(ranks_per_kpoint, line.integer());
      if (line.seek(",")) keep_last(run.parameters, keys::pools, line.integer());
    } else if (line.take("distr: one band on")) {
      if (line.take("NCORE")) line.seek("=");
      keep_last(run.parameters, input::ncore, line.integer());
    } else {
      return false;
    }
    return true;
  }

  /// The INCAR is echoed first, as it was typed. What VASP made of it comes last.
  static bool read_system(Scanner line, Parameters& values) {
    const auto flag = [&] { return std::optional(line.take("T")); };
    const auto word = [&] { return std::optional<std::string>(line.word()); };
    if (line.take("k-points NKPTS =") || line.take("k-Points NKPTS =")) {
      keep_last(values, input::kpoints, line.integer());
      return line.seek("NBANDS =") && keep_last(values, input::bands, line.integer());
    }
    if (line.take("number of dos"))
      return line.seek("NIONS =") && keep_last(values, keys::atoms, line.integer());
    if (line.take("dimension x,y,z NGX =")) {
      Integers grid;
      for (Count length = line.integer(); length;
           length = line.seek("=") ? line.integer() : Count())
        grid.push_back(*length);
      return grid.size() == 3 && keep_first(values, "grid", std::optional(grid));
    }
    if (line.take("NELECT =")) return keep_last(values, "electrons", line.number());
    if (line.take("ENCUT =")) return keep_last(values, "encut", line.number());
    if (line.take("volume of cell :")) return keep_last(values, "volume", line.number());
    if (line.take("ISPIN =")) return keep_last(values, "ispin", line.integer());
    if (line.take("LNONCOLLINEAR =")) return keep_last(values, "noncollinear", flag());
    if (line.take("LHFCALC =")) return keep_last(values, input::exact_exchange, flag());
    if (line.take("IALGO =")) return keep_last(values, input::ialgo, line.integer());
    if (line.take("NSIM =")) return keep_last(values, input::nsim, line.integer());
    if (line.take("LREAL =")) return keep_last(values, input::lreal, flag());
    if (line.take("LEPSILON =")) return keep_last(values, input::linear_response, flag());
    if (line.take("GGA =")) return keep_last(values, "gga", word());
    if (line.take("IBRION =")) return keep_last(values, input::ibrion, parse_integer(line.word()));
    return false;
  }

  void read_atoms(Scanner line) {
    if (line.take("VRHFIN =") && now_.species.size() < max_species) {
      now_.species.emplace_back(trim(line.rest().substr(0, line.rest().find(':'))));
    } else if (line.take("ions per type =") && !now_.species.empty()) {
      std::map<std::string, std::int64_t> atoms;
      for (const std::string& species : now_.species) atoms[species] += line.integer().value_or(0);
      now_.run.parameters["formula"] = formula_of(atoms);
    }
  }

  static void count_steps(Run& run) {
    const Routine* loop = run.routine("LOOP");
    if (loop == nullptr) return;
    run.parameters[keys::steps.name] = *loop->calls;
    run.details.set(facts::step_name, "electronic step");
    if (const Routine* ionic = run.routine("LOOP+")) run.parameters["ionic_steps"] = *ionic->calls;
    if (!run.wall_s && loop->wall_s)
      run.details.set(facts::seconds_per_iteration,
                      *loop->wall_s / static_cast<double>(*loop->calls));
    Names spans;
    for (const Routine& timer : run.routines) {
      if (timer.role == Role::step) spans.push_back(timer.name);
    }
    run.details.set(facts::step_spans, spans.empty() ? Names{"LOOP"} : spans);
  }

  void next_run() {
    Reading done = std::exchange(now_, {});
    Run& run = done.run;
    if (!done.has_header && !done.is_over && run.routines.empty() && done.profile.empty()) return;
    if (!done.is_over) mark_incomplete(run);
    if (done.gpus) run.device = Device::gpu;
    if (!done.gpus && (!done.has_header || may_hide_gpus(run, done.platform)))
      run.details.set(facts::device_not_shown, "append the job's standard output, which says so");
    settle_device(run);
    count_cores(run);
    if (done.gpus) describe_gpus(run, *done.gpus, done.platform);
    for (Routine& timer : run.routines) {
      if (holds_other_timers(timer.name)) timer.role = Role::total;
    }
    done.profile.add_to(run);
    count_steps(run);
    describe_work(run,
                  {"atoms", "formula", "volume", "electrons", "bands", "kpoints", "encut", "ispin",
                   "noncollinear", "exact_exchange"},
                  {"atoms", "electrons", "kpoints", "encut"},
                  {"gamma", "gga", "ialgo", "ibrion", "lreal", "ionic_steps"});
    // Recent releases leave out some timers that did run.
    run.details.set(facts::lists_all_routines, false);
    run.details.set(facts::rounded_to_layout, "bands");
    run.details.set(facts::atoms_to_fill_a_gpu, 50);
    append_run(runs_, std::move(run));
  }

  Reading now_;
  std::string banner_;
  bool output_comes_first_ = false;
  std::optional<Gpus> next_gpus_;
  Runs runs_;
};

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "an OUTCAR, with lines such as \"LOOP: cpu time 1.20: real time 1.21\"",
          .banners = {"vasp.", "OpenACC runtime", "Offloading initialized"},
          .make_readers = one_reader<OutcarReader>,
          .describe = classify_timers,
          .opens_with = "executed on",
          .closes_with = "Elapsed time (sec):"};
}

}  // namespace gpugap::vasp
