#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "codes/cp2k.hpp"
#include "sources/logs/reading.hpp"
#include "support/text.hpp"

namespace gpugap::cp2k {
namespace {

// These describe self times, so only routines that do their own work are here.
constexpr auto traits = std::to_array<Trait>({
    {"mp_*", Kind::exchange},
    {"x_to_yz", Kind::exchange},
    {"yz_to_x", Kind::exchange},
    {"pw_cuda_*", Kind::fft, Place::device},
    {"pw_gpu_*", Kind::fft, Place::device},
    {"fft3d_*", Kind::fft, Place::host},
    {"dbcsr_mm_accdrv_process", Kind::blas, Place::device},
    {"multiply_cannon_multrec", Kind::blas},
    {"parallel_gemm_fm*", Kind::blas},
    {"cp_fm_syev*", Kind::eigensolver},
    {"cp_fm_diag_*", Kind::eigensolver},
    {"qmmm_env_create", Kind::setup},
    {"rdparm_amber_8", Kind::setup},
    {"force_field_pack*", Kind::setup},
    {"jit_kernel_*", Kind::setup},
    {"qmmm_*", Kind::other, Place::host},
    {"force_nonbond", Kind::other, Place::host},
    {"xc_*", Kind::other, Place::host},
    {"vdW_energy", Kind::other, Place::host},
    {"build_core_*", Kind::other, Place::host},
    {"pw_integral_ab", Kind::other, Place::host},
    {"pw_restrict_s3", Kind::other, Place::host},
    {"pw_prolongate_s3", Kind::other, Place::host},
    {"integrate_four_center*", Kind::other, Place::host},
    {"derivatives_four_center*", Kind::other, Place::host},
});

struct Reading {
  Run run{.program = "CP2K"};
  bool in_table = false;
  bool table_is_closed = false;
  bool in_scf = false;
  Count visible_gpus;
  std::int64_t steps = 0, scf_iterations = 0;
  std::vector<double> steps_s, scf_iterations_s;
};

void store(std::vector<double>& times, Seconds seconds) {
  if (seconds && times.size() < max_stored_iterations) times.push_back(*seconds);
}

class OutputReader final : public LogReader {
 public:
  void read(std::string_view text) override {
    if (now_.in_table) return read_row(text);
    if (is_numeric(text)) {
      if (now_.in_scf) read_scf_iteration(Scanner(text));
      return;
    }
    const Scanner line(text);
    if (read_frame(line) || now_.run.version.empty() || now_.table_is_closed) return;
    if (!read_progress(line)) read_system(line, now_.run);
  }

  bool is_within_job() const override { return !now_.run.version.empty() && !now_.table_is_closed; }

  Runs finish() override {
    next_run();
    return std::move(runs_);
  }

 private:
  bool read_frame(Scanner line) {
    if (line.take("DBCSR|")) {
      // These lines come before the banner.
      if (!now_.run.version.empty() || now_.table_is_closed) next_run();
      if (line.take("ACC: Number of devices/node")) now_.visible_gpus = line.integer();
    } else if (line.take("CP2K| version string:")) {
      if (!now_.run.version.empty() || now_.table_is_closed) next_run();
      line.seek("version");
      now_.run.version = line.word();
    } else if (line.take("SUBROUTINE CALLS ASD SELF TIME")) {
      if (now_.table_is_closed) next_run();
      now_.in_table = true;
    } else {
      return false;
    }
    return true;
  }

  bool read_progress(Scanner line) {
    if (line.take("Step Update method")) {
      now_.in_scf = true;
    } else if (line.take("Total energy:") || line.take("ENERGY|")) {
      now_.in_scf = false;
    } else if (line.take("MD| Step number") || line.take("STEP NUMBER =") ||
               line.take("OPTIMIZATION STEP:")) {
      ++now_.steps;
    } else if (line.take("MD| CPU time per MD step [s]") || line.take("CPU TIME [s] =") ||
               line.take("Used time =") || line.take("OPT| Used time [s]")) {
      store(now_.steps_s, line.number());
    } else if (line.take("flops total")) {
      // Where the header does not count the GPUs, the last column shows their share of the flops.
      line.word();
      if (line.seek("%") && line.seek("%") && line.number() > 0.0) now_.run.device = Device::gpu;
    } else {
      return false;
    }
    return true;
  }

  /// "12 OT DIIS 0.15E+00 0.7 ...": the time follows the step size.
  void read_scf_iteration(Scanner line) {
    if (!line.integer() || line.at_end() || !is_capital(line.rest()[0]) || !line.seek("0.")) return;
    if (!contains(line.word(), "E")) return;
    ++now_.scf_iterations;
    store(now_.scf_iterations_s, line.number());
  }

  static bool read_system(Scanner line, Run& run) {
    Parameters& values = run.parameters;
    if (line.take("GLOBAL|")) {
      if (line.take("Total number of message passing processes")) run.ranks = line.integer();
      if (line.take("Number of threads for this process")) run.threads = line.integer();
      if (line.take("Number of distributed systems (nodes)")) run.nodes = line.integer();
      if (line.take("Run type")) values.emplace("task", lower_case(line.word()));
      return true;
    }
    if (line.take("CP2K|")) {
      const bool offloads = contains(line.rest(), "dbcsr_acc") || contains(line.rest(), "offload_");
      if (offloads) run.details.set(built_for_gpus, true);
      return offloads;
    }
    if (line.take("- Atoms:")) return keep_first(values, keys::atoms, line.integer());
    if (line.take("DOF| Number of atoms") || line.take("Number of atoms:"))
      return keep_first(values, "moving_atoms", line.integer());
    if (line.take("- Spherical basis functions:"))
      return keep_first(values, "basis_functions", line.integer());
    if (line.take("Number of electrons:")) return keep_first(values, "electrons", line.integer());
    if (line.take("QS| Density cutoff [a.u.]:")) return keep_first(values, "cutoff", line.number());
    if (line.take("CELL| Volume [angstrom^3]:")) return keep_first(values, "volume", line.number());
    if (line.take("Hartree-Fock Exchange energy:"))
      return keep_last(values, "exact_exchange", std::optional(true));
    if (line.take("Exchange-correlation energy:"))
      return keep_first(values, "exact_exchange", std::optional(false));
    return false;
  }

  /// Name, calls, stack depth; then the self and the total time, each as its mean and its maximum.
  void read_row(std::string_view text) {
    constexpr std::size_t columns = 6;
    const std::string whole = std::exchange(broken_row_, {}) + " " + std::string(text);
    const Row row(is_digit(text[0]) ? whole : text);
    if (text.starts_with("---") || contains(text, "PROGRAM ENDED") || read_frame(Scanner(text))) {
      // A job that was killed in its table may be followed by the next.
      if (now_.run.routines.empty()) return;
      now_.in_table = false;
      now_.table_is_closed = true;
      return;
    }
    if (row.name.empty() || row.figures.empty()) return;
    refuse_decimal_comma(text);
    const auto decimals = [&](std::size_t at) {
      return row.figures[at].size() - row.figures[at].find('.');
    };
    if (row.figures.size() < columns ||
        (row.number(4) && row.number(5) && decimals(4) != decimals(5))) {
      broken_row_ = text;
      return;
    }
    // Names are cut to 30 letters, which can make two alike.
    std::string name = row.name;
    while (now_.run.routine(name) != nullptr && name.size() < 2 * row.name.size() + 8) name += "'";
    Routine& routine = routine_named(now_.run, name);
    routine.role = Role::total;
    routine.calls = row.integer(0);
    routine.wall_s = row.number(5);
    routine.details.set(facts::routine::self_s, row.number(2));
    routine.details.set(self_max_s, row.number(3));
    routine.details.set(mean_s, row.number(4));
    if (name == "CP2K") now_.run.wall_s = routine.wall_s;
  }

  static void interpret_table(Run& run) {
    apply_traits(run, traits);
    run.details.set(facts::has_self_times, true);
    run.details.set(facts::phases,
                    Names{"scf_env_do_scf", "ls_scf", "qmmm_el_coupling", "qmmm_forces",
                          "fft_wrap_pw1pw2", "dbcsr_multiply_generic", "integrate_four_center"});
    double shortest_s = *run.wall_s;
    for (const Routine& routine : run.routines) {
      shortest_s = std::min(shortest_s, routine.wall_s.value_or(shortest_s));
      const auto mean = routine.details.get(facts::routine::self_s);
      const auto most = routine.details.get(self_max_s);
      if (mean && most && routine.kind != Kind::exchange && routine.kind != Kind::setup)
        note_imbalance(run, routine.name, *mean, *most);
    }
    run.details.set(facts::shortest_printed_s, shortest_s);
    for (const char* span : {"velocity_verlet", "cp_eval_at", "qs_forces"}) {
      if (run.routine(span) != nullptr) run.details.set_once(facts::step_spans, Names{span});
    }
  }

  void next_run() {
    Reading done = std::exchange(now_, {});
    Run& run = done.run;
    broken_row_.clear();
    if (run.version.empty() && run.routines.empty()) return;
    // People paste the top of the table, which has the total.
    if (!run.wall_s || (!done.table_is_closed && !run.version.empty())) mark_incomplete(run);
    if (done.visible_gpus > 0) run.device = Device::gpu;
    if (run.version.empty()) {
      const bool ported = std::ranges::any_of(run.routines, [](const Routine& routine) {
        return routine.name.starts_with("pw_cuda_") || routine.name.starts_with("pw_gpu_") ||
               routine.name == "dbcsr_mm_accdrv_process";
      });
      if (ported) run.device = Device::gpu;
      if (!ported) run.details.set(facts::device_not_shown, "give the whole output");
    }
    count_cores(run);
    count_gpus(run, done.visible_gpus);
    if (const Routine* verlet = run.routine("velocity_verlet"))
      done.steps = verlet->calls.value_or(0);
    if (done.steps > 0) run.parameters[keys::steps.name] = done.steps;
    if (done.scf_iterations > 0) run.details.set(scf_iterations, done.scf_iterations);
    if (done.scf_iterations > 0 && done.steps == 0)
      run.details.set(facts::iterations, done.scf_iterations);
    const std::string task = run.parameters.find_as<std::string>("task").value_or("");
    run.iterations_s = task.starts_with("energy") ? done.scf_iterations_s : done.steps_s;
    keep_first(run.parameters, keys::atoms, run.parameters.find_as<std::int64_t>("moving_atoms"));
    if (run.wall_s) interpret_table(run);
    describe_work(run,
                  {"task", "atoms", "moving_atoms", "electrons", "basis_functions", "cutoff",
                   "volume", "exact_exchange"},
                  {"task", "atoms"}, {});
    append_run(runs_, std::move(run));
  }

  Reading now_;
  std::string broken_row_;  ///< As a mail wraps it.
  Runs runs_;
};

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for = "its \"T I M I N G\" table",
          .banners = {"DBCSR|", "CP2K|"},
          .make_readers = one_reader<OutputReader>};
}

}  // namespace gpugap::cp2k
