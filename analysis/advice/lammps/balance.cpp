#include <fmt/format.h>

#include "advice/lammps/parts.hpp"

namespace gpugap::lammps {
namespace {

/// The line that makes or replaces the job's fix balance.
std::string fix_line(const Run& run, bool by_rcb, bool by_time) {
  const char* shift = run.details.holds(is_planar) ? "shift xy 20 1.05" : "shift xyz 20 1.05";
  return fmt::format("\"fix {} all balance 1000 1.1 {}{}\"",
                     run.details.get(balancing_fix).value_or("lb"), by_rcb ? "rcb" : shift,
                     by_time ? " weight time 0.8" : "");
}

Advice by_shifting(const Run& run) {
  if (run.details.has(balancing_fix) || run.details.holds(balanced_by_rcb)) return {};
  return {"Before the run command, add the line " + fix_line(run, false, false) + ".",
          {setting::input_key(run.details.holds(balanced_once) ? "fix balance" : "balance", true)}};
}

Advice by_bisection(const Run& run) {
  constexpr int pppm_on_tiles = 20200821;
  const auto kspace = run.parameters.find_as<std::string>("kspace_style");
  if ((kspace && (*kspace != "pppm" || !is_since(run, pppm_on_tiles))) ||
      run.details.holds(balanced_by_rcb))
    return {};
  return {"Before the run command, add the lines \"comm_style tiled\" and " +
              fix_line(run, true, false) + ", which suit clustered atoms.",
          {setting::input_key("balance", true), setting::input_key("comm_style", "tiled")}};
}

Advice by_time(const Run& run) {
  if (run.details.holds(balanced_by_weight)) return {};
  return {"Before the run command, add the line " +
              fix_line(run, run.details.holds(balanced_by_rcb), true) +
              ", which balances time instead of atom counts.",
          {setting::input_key("balance", true), setting::input_key("balance weight", true)}};
}

}  // namespace

CodeAdvice on_imbalance(const Run& run) {
  constexpr double uneven = 1.1;
  const std::string waiting = "The others wait for it in Comm, Kspace or Modify.";
  const auto atoms = run.details.get(atom_imbalance);
  const Advice check_cores =
      "Bind each rank to a core of its own (srun --cpu-bind=cores, or mpirun --bind-to core), on "
      "nodes that no other job uses.";
  CodeAdvice advice;
  if (has_even_work(run)) {
    advice = best_first(waiting +
                            " The atoms are spread evenly, so some cores may be slower or "
                            "shared, or some atoms cost more.",
                        {check_cores, by_time(run)});
  } else if (atoms && atoms < uneven) {
    advice = best_first(waiting + " The atoms are spread evenly, but not their neighbours.",
                        {by_time(run), by_bisection(run), check_cores});
  } else {
    advice = best_first(
        waiting + (atoms
                       ? fmt::format(" One rank has {:.1f} times the mean number of atoms.", *atoms)
                       : ""),
        {by_shifting(run), by_bisection(run), by_time(run), check_cores});
  }
  if (advice.otherwise.size() > 1) advice.otherwise.resize(1);
  // Ranks that share a GPU are served one after another, however even their work.
  const bool takes_turns = run.details.get(package) == "GPU" &&
                           run.details.get(facts::ranks_per_gpu) != 1 &&
                           run.details.get(facts::imbalance_in) == "Pair" && !(atoms > uneven);
  advice.is_expected = is_asynchronous(run) || takes_turns;
  advice.symptom_of = {"cpu_oversubscribed"};
  return advice;
}

}  // namespace gpugap::lammps
