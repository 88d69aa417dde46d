#include "sources/logs/abacus/timers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "codes/abacus.hpp"
#include "sources/logs/reading.hpp"

namespace gpugap::abacus {
namespace {

std::optional<double> figure_in(std::string_view word) {
  Scanner scanner(word.substr(word.starts_with('+') ? 1 : 0));
  const auto value = scanner.number();
  return scanner.at_end() ? value : std::nullopt;
}

/// None of these calls another.
constexpr auto step_traits = std::to_array<Trait>({
    {"HSolverPW::solve", Kind::eigensolver, Place::device},
    {"HSolverLCAO::hamiltSolvePsiK", Kind::eigensolver},
    {"Gint_interface::cal_gint_*"},
    {"Gint::cal_gint_*"},
    {"Potential::update_from_charge", Kind::other, Place::host},
    {"Charge::mix_rho", Kind::other, Place::host},
    {"Symmetry::rhog_symmetry", Kind::other, Place::host},
    {"elecstate::cal_dm*", Kind::blas, Place::host},
    {"DensityMatrix::cal_DMR", Kind::other, Place::host},
    {"LCAO_Charge::cal_dk_k", Kind::other, Place::host},
    {"Gint::transfer_DMR", Kind::other, Place::host},
    {"Gint_k::transfer_pvpR", Kind::other, Place::host},
    {"Gint_k::folding_vl_k", Kind::other, Place::host},
    {"OperatorLCAO::folding_fixed", Kind::other, Place::host},
    {"OperatorLCAO::contributeHk", Kind::other, Place::host},
    {"OverlapNew::contributeHk", Kind::other, Place::host},
    {"OverlapNew::calculate_SR", Kind::other, Place::host},
    {"EkineticNew::calculate_HR", Kind::other, Place::host},
    {"NonlocalNew::calculate_HR", Kind::other, Place::host},
    {"NonlocalNew::cal_force_stress", Kind::other, Place::host},
    {"Force_LCAO::allocate", Kind::other, Place::host},
    {"Force_LCAO::cal_fvnl_dbeta", Kind::other, Place::host},
    {"Exx_LRI::cal_exx_elec", Kind::other, Place::host},
    {"Exx_LRI::cal_exx_ions", Kind::other, Place::host},
    {"RI_2D_Comm::add_Hexx", Kind::other, Place::host},
    {"Forces::cal_force_*"},
    {"Stress_Func::stress_*"},
    {"ESolver_KS_LCAO::before_all_runners", Kind::setup},
    {"ESolver_KS_PW::before_all_runners", Kind::setup},
});

constexpr auto overlapping_traits = std::to_array<Trait>({
    {"PW_Basis_K::gather*", Kind::exchange},
    {"PW_Basis_K::recip*", Kind::fft, Place::device},
    {"PW_Basis_K::real*", Kind::fft, Place::device},
    {"PW_Basis_Sup::recip2real", Kind::fft},
    {"PW_Basis_Sup::real2recip", Kind::fft},
});

struct Solver {
  std::string_view timers;  ///< How their names begin.
  const char* name;
  const char* basis_type;
};

constexpr auto solvers = std::to_array<Solver>({
    {"DiagoCusolverMP::", "cusolvermp", atomic_orbitals},
    {"DiagoCusolver::", "cusolver", atomic_orbitals},
    {"DiagoElpaNative::", "elpa", atomic_orbitals},
    {"DiagoElpa::", "genelpa", atomic_orbitals},
    {"Diago_DavSubspace::", "dav_subspace", plane_waves},
    {"DiagoDavid::", "dav", plane_waves},
    {"DiagoCG::", "cg", plane_waves},
});

bool has_timer(const Run& run, std::string_view start) {
  return std::ranges::any_of(run.routines,
                             [&](const Routine& timer) { return timer.name.starts_with(start); });
}

bool is_step(const Routine& timer) {
  return std::ranges::any_of(step_traits,
                             [&](const Trait& trait) { return trait.matches(timer.name); });
}

/// Under LCAO, `device` decides where the grid integrals run, and `ks_solver` the eigensolver.
void place_lcao_step(const Run& run, Routine& step) {
  const bool has_cuda = run.details.get(facts::gpu_vendor) != amd_gpu;
  const std::string name = run.parameters.get(solver).value_or("");
  const auto leave_on_host = [&](bool can_move) {
    step.place = Place::host;
    if (can_move && has_cuda) mark_movable(step);
  };
  if (contains(step.name, "::cal_gint_")) {
    const bool turned_off = run.details.get(device_key) == "cpu";
    step.place = Place::device;
    if (!has_cuda || turned_off || has_timer(run, "Gint_Tools::cal_psir_ylm"))
      leave_on_host(turned_off);
  } else if (step.kind == Kind::eigensolver) {
    // Whether "elpa" uses the GPU depends on how ELPA was built.
    if (name.starts_with("cusolver")) step.place = Place::device;
    if (name == "genelpa" || name == "scalapack_gvx" || name == "lapack") leave_on_host(true);
  }
}

}  // namespace

std::optional<TimerRow> parse_timer(std::string_view line) {
  constexpr std::size_t columns = 4;
  const bool is_coarse = line.ends_with('%');
  const std::string text = collapse_spaces(line.substr(0, line.size() - (is_coarse ? 1 : 0)));
  auto words = split(text, ' ');
  if (words.size() <= columns) return std::nullopt;
  const std::size_t at = words.size() - columns;
  const std::string_view count = words[at + 1].substr(words[at + 1].starts_with('+') ? 1 : 0);
  // A long name runs into its time.
  const std::size_t glued =
      figure_in(words[at]) ? 0 : words[at].find_last_not_of("+.0123456789") + 1;
  const auto seconds = figure_in(words[at].substr(glued));
  const Count calls = parse_integer(count);
  const auto each_s = figure_in(words[at + 2]);
  const auto percent = figure_in(words[at + 3]);
  if (!seconds || !(calls > 0) || !each_s || !percent) return std::nullopt;
  if (std::abs(*seconds / static_cast<double>(*calls) - *each_s) > 0.011 + 0.06 * *each_s)
    return std::nullopt;

  words[at] = words[at].substr(0, glued);
  words.resize(glued > 0 ? at + 1 : at);
  // The oldest tables begin each row with a letter for its depth.
  if (words.size() > 1 && words[0].size() == 1) words.erase(words.begin());
  std::string name(words[0]);
  for (std::size_t i = 1; i < words.size(); ++i) name.append(i == 1 ? "::" : " ").append(words[i]);
  return TimerRow{name, *seconds, *calls, is_coarse ? std::nullopt : percent};
}

void infer_from_timers(Run& run) {
  for (const auto& [start, type] : {std::pair("HSolverLCAO::", atomic_orbitals),
                                    {"Gint", atomic_orbitals},
                                    {"HSolverPW::", plane_waves}}) {
    if (has_timer(run, start)) keep_first(run.parameters, basis, type);
  }
  for (const Solver& each : solvers) {
    if (!has_timer(run, each.timers)) continue;
    keep_first(run.parameters, solver, each.name);
    keep_first(run.parameters, basis, each.basis_type);
  }
  const std::string name = run.parameters.get(solver).value_or("");
  if (name.starts_with("cusolver")) run.details.set(facts::gpu_vendor, nvidia_gpu);
  if (name.starts_with("cusolver") || has_timer(run, "PW_Basis_K::recip_to_real gpu"))
    run.device = Device::gpu;
  const bool shows_cpu = is_before(run, 3, 1) || has_timer(run, "Gint_Tools::cal_psir_ylm") ||
                         has_timer(run, "PW_Basis_K::gather") ||
                         (is_before(run, 3, 6) && run.parameters.get(basis) == atomic_orbitals);
  if (run.device == Device::cpu && !run.details.has(device_key) && !shows_cpu) {
    run.details.set(facts::device_not_shown,
                    "give the whole output: from 3.4.2 on, it names the device");
  }
}

void interpret_timers(Run& run) {
  const bool is_lcao = run.parameters.get(basis) == atomic_orbitals;
  apply_traits(run, overlapping_traits);
  apply_traits(run, step_traits);
  // Where k-points are solved side by side, only the solver's own timer is left.
  bool lacks_solver = is_lcao && !has_timer(run, "HSolverLCAO::hamiltSolvePsiK");
  const bool has_pw_solver = run.routine("HSolverPW::solve") != nullptr;
  for (Routine& timer : run.routines) {
    timer.role = is_step(timer) ? Role::step : Role::total;
    if (lacks_solver && timer.name.starts_with("Diago")) {
      timer.role = Role::step;
      timer.kind = Kind::eigensolver;
      lacks_solver = false;
    }
    if (has_pw_solver && (timer.name == "Operator::hPsi" || timer.name == "ElecStatePW::psiToRho" ||
                          timer.name.ends_with("::diag_zhegvx") || timer.name.ends_with("tOrth"))) {
      timer.role = Role::step;
      timer.parent = "HSolverPW::solve";
    }
    if (is_lcao && run.device == Device::gpu && timer.role == Role::step)
      place_lcao_step(run, timer);
  }
  // Some releases leave out what is under 0.1 s, and some what is under 1%.
  if (run.wall_s && !run.routines.empty()) {
    run.details.set(facts::shortest_printed_s,
                    std::ranges::min(run.routines, {}, &Routine::wall_s).wall_s);
  }
  run.details.set(facts::phases, Names{"HSolverLCAO::solve", "HamiltLCAO::updateHk",
                                       "XC_Functional::v_xc", "Force_Stress_LCAO::getForceStress"});
}

}  // namespace gpugap::abacus
