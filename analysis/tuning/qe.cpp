#include "codes/qe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <istream>

#include "codes/qe_layout.hpp"
#include "process/environment.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tuning/inputs.hpp"
#include "tuning/namelists.hpp"

namespace gpugap::qe {
namespace {

using namespace tune;

constexpr const char* pool_flags = "-nk -npool -npools";
constexpr const char* diagonalising_flags = "-nd -ndiag -northo -nproc_diag -nproc_ortho";

std::string outdir_of(const Namelists& input) {
  return input.value("control", "outdir").value_or(environment("ESPRESSO_TMPDIR"));
}

void keep_files_inside(Namelists& input, const Folder& folder) {
  for (const auto& [key, path] : {std::pair{"outdir", outdir_of(input)},
                                  {"wfcdir", input.value("control", "wfcdir").value_or("")}}) {
    if (!path.empty())
      input.set_text("control", key,
                     folder.is_outside(path) ? "gpugap-out" : folder.from_a_copy(path));
  }
  if (const auto path = input.value("control", "pseudo_dir"))
    input.set_text("control", "pseudo_dir", folder.from_a_copy(*path));
}

class Pw final : public Code {
 public:
  std::vector<Knob> knobs() const override {
    return {{Setting::Of::flag, words_in(pool_flags)},
            {Setting::Of::flag, words_in(diagonalising_flags)}};
  }

  Parallelism parallelism(Parallelism assumed, const Run& as_written) const override {
    return {.has_mpi = as_written.details.get(has_mpi).value_or(assumed.has_mpi),
            .has_threads = as_written.details.get(has_openmp).value_or(true)};
  }

  Moves moves(const Run& best) const override {
    Moves all;
    const std::int64_t pools = count_of(best.parameters, "-nk", 1);
    for (const std::int64_t count : divisors_to_try(*best.ranks, most_pools(best), pools))
      all.push_back({{"-nk", count}});
    const std::int64_t in_a_pool = *best.ranks / std::max<std::int64_t>(pools, 1);
    const auto side = static_cast<std::int64_t>(std::sqrt(static_cast<double>(in_a_pool)));
    all.push_back({{"-nd", std::int64_t{1}}});
    if (best.device == Device::cpu && side > 1) all.push_back({{"-nd", side * side}});
    return all;
  }

  Moves long_shots(const Run& best) const override {
    Moves all;
    for (const Gain& gain : is_modelled(best) ? better_layouts(best) : std::vector<Gain>()) {
      all.push_back({{ranks.name, gain.layout.ranks},
                     {threads.name, gain.layout.threads},
                     {"-nk", gain.layout.pools},
                     {"-nd", gain.layout.diagonalising}});
    }
    return all;
  }

  bool settle(Move& move, const Run& best) const override {
    const std::int64_t count = move.get(ranks).value_or(*best.ranks);
    // More ranks make more pools of the same size.
    const std::int64_t like = count_of(best.parameters, "-nk", 1) * count / *best.ranks;
    if (move.contains(ranks.name))
      move.emplace("-nk", divisor_up_to(count, std::min(like, most_pools(best))));
    const Parameters layout = best.parameters.with(move);
    const std::int64_t pools = count_of(layout, "-nk", 1);
    if (pools < 1 || count % pools != 0) return false;
    if (count_of(layout, "-nd", 1) > count / pools) move["-nd"] = std::int64_t{1};
    return !(move.size() == 1 && count_of(move, "-nd", 0) == count_of(best.parameters, "-nd", 1)) &&
           !(move.size() == 1 && count_of(move, "-nk", 0) == count_of(best.parameters, "-nk", 1));
  }

  // What is not given follows the ranks, in ways that differ between releases.
  void arrange(Start& start, const Parameters& changes, const Parameters& layout) const override {
    if (changes.only({ranks.name, "-nk", "-nd"}).empty()) return;
    for (const Knob& knob : knobs()) {
      set_flag(start.words, knob.spellings,
               {std::to_string(count_of(layout, knob.spellings[0].c_str(), 1))});
    }
  }

  /// In iterations.
  Count first_length() const override { return 4; }

  // Its clocks show hundredths of a second.
  std::int64_t fitting_length(std::int64_t length, const Run& run) const override {
    constexpr double enough_s = 0.7;
    return run.wall_s < enough_s && run.parameters.get(keys::steps) >= length ? 3 * length : length;
  }

  void prepare(Start& start, const Folder& folder, Count length) const override {
    const Names flags{"-in", "-i", "-inp", "-input"};
    const std::string file = input_named(start, flags);
    Namelists input(text_in(file), file);
    const std::string task = lower_case(input.value("control", "calculation").value_or("scf"));
    const bool reads_density = task == "nscf" || task == "bands";
    if (reads_density && folder.is_outside(outdir_of(input))) {
      throw InputError(
          fmt::format("{}: calculation = '{}' reads and rewrites the outdir {}, which is outside "
                      "the working directory. Link to it from here and set outdir to the link, so "
                      "that tune works on a copy",
                      file, task, outdir_of(input)));
    }
    keep_files_inside(input, folder);
    if (length && !reads_density) {
      input.set_text("control", "calculation", "scf");
      input.set_text("control", "restart_mode", "from_scratch");
      for (const char* key : {"tprnfor", "tstress"}) input.set("control", key, ".false.");
      input.set("electrons", "electron_maxstep", std::to_string(*length));
      input.set("electrons", "scf_must_converge", ".false.");
      start.cut_to = "an SCF cycle of at most " + counted(*length, "iteration");
    }
    replace_input(start, flags, input.text());
  }

  Run steady_part(Runs runs) const override {
    Run& run = runs.back();
    narrow_to(run, "electrons");
    if (const Count iterations = run.details.get(facts::iterations))
      run.parameters[keys::steps.name] = *iterations;
    run.details.set(facts::step_name, "iteration");
    return std::move(run);
  }

  // The random start differs between layouts, so energies agree only as far as they have converged.
  Figures answer(std::istream& log) const override {
    constexpr double least_ry = 1e-5;
    std::string energy;
    double accuracy = 0;
    for (std::string line; std::getline(log, line);) {
      const Names words = words_in(line);
      if (words.size() < 4 || words.back() != "Ry") continue;
      const std::string& figure = words[words.size() - 2];
      if (contains(line, " total energy  ")) energy = figure;
      if (contains(line, "estimated scf accuracy")) accuracy = parse_number(figure).value_or(0);
    }
    if (energy.empty()) return {};
    return {{"the total energy in Ry", energy, std::max(2 * accuracy, least_ry)}};
  }

 private:
  static std::int64_t most_pools(const Run& run) {
    return shareable_kpoints(run) > 0 ? shareable_kpoints(run) : std::int64_t{1} << 20;
  }
};

}  // namespace

std::unique_ptr<tune::Code> tuned(const Names& words) {
  return tune::file_name(words[0]) == "pw.x" ? std::make_unique<Pw>() : nullptr;
}

}  // namespace gpugap::qe
