#include "codes/lammps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <istream>

#include "process/allocation.hpp"
#include "support/text.hpp"
#include "tuning/inputs.hpp"
#include "tuning/lammps_editor.hpp"

namespace gpugap::lammps {
namespace {

using namespace tune;

Move styles(const char* suffix) { return {{"-sf", std::string(suffix)}}; }

class Lmp final : public Code {
 public:
  std::vector<Knob> knobs() const override {
    return {{Setting::Of::flag, {"-k", "-kokkos"}},
            {Setting::Of::flag, {"-sf", "-suffix"}},
            {Setting::Of::flag, {"-pk", "-package"}}};
  }

  // A build that lacks a package says so at once.
  Moves moves(const Run& best) const override {
    const std::string suffix = suffix_of(best.parameters);
    if (suffix == "kk") {
      return {{{"-pk", std::string("kokkos newton on neigh half")}},
              {{"-pk", std::string("kokkos newton off neigh full")}}};
    }
    if (suffix == "gpu") {
      const std::string gpus = fmt::format("gpu {}", best.details.get(gpus_per_node).value_or(1));
      return {{{"-pk", gpus + " neigh yes"}}, {{"-pk", gpus + " neigh no"}}};
    }
    Moves all{styles("omp"), styles("opt")};
    if (const std::int64_t gpus = find_allocation().gpus_per_node; gpus > 0) {
      all.insert(all.begin(), {styles("gpu").with({{"-pk", fmt::format("gpu {}", gpus)}}),
                               styles("kk").with({{"-k", fmt::format("on g {}", gpus)},
                                                  {ranks.name, gpus * best.nodes.value_or(1)},
                                                  {threads.name, std::int64_t{1}}})});
    }
    return all;
  }

  bool settle(Move& move, const Run& best) const override {
    // Plain styles have no use for threads.
    if (move.get(threads) > 1 && suffix_of(best.parameters.with(move)) == "none")
      move["-sf"] = std::string("omp");
    const Parameters layout = best.parameters.with(move);
    if (move.contains("-sf") && !layout.is("-pk", std::string("none")) && layout.contains("-pk"))
      move.emplace("-pk", std::string("none"));
    return !(move.get(threads) > 1 && suffix_of(layout) == "opt");
  }

  void arrange(Start& start, const Parameters& changes, const Parameters& layout) const override {
    for (const Knob& knob : knobs()) {
      const std::string& name = knob.spellings[0];
      if (changes.is(name, std::string("none")) || changes.is(name, std::string("off")))
        remove_flag(start.words, knob.spellings);
    }
    if (!changes.contains(threads.name)) return;
    // These override OMP_NUM_THREADS.
    for (const Names& before : {Names{"-pk", "omp"}, Names{"-package", "omp"}, Names{"on", "t"}}) {
      const auto found = std::ranges::search(start.words, before);
      if (!found.empty() && found.end() != start.words.end())
        *found.end() = to_string(layout.at(threads.name));
    }
  }

  /// In steps.
  Count first_length() const override { return warm_up_steps; }

  std::int64_t fitting_length(std::int64_t length, const Run& run) const override {
    constexpr double enough_s = 0.6;
    if (run.wall_s >= enough_s) return length;
    return length * static_cast<std::int64_t>(std::min(std::ceil(1.0 / *run.wall_s), 1000.0));
  }

  void prepare(Start& start, const Folder& folder, Count length) const override {
    const Names flags{"-in", "-i"};
    const auto [script, paths] = edit_script(input_named(start, flags), start, folder, length);
    replace_input(start, flags, script);
    if (length && start.cut_to.empty())
      start.notes.emplace_back("Its input has no run command to shorten, so it runs in full.");
    if (!paths.empty())
      start.notes.push_back("Its input may write to unprotected paths: " + join(paths, ", ") + ".");
    remove_flag(start.words, {"-screen", "-sc"});
    set_flag(start.words, {"-log", "-l"}, {"none"});
    set_flag(start.words, {"-echo", "-e"}, {"screen"});
  }

  // Random velocities and forces differ with the ranks, so at the end only statistics hold.
  Figures answer(std::istream& log) const override {
    constexpr double rounding = 1e-4;
    constexpr double deviations = 6;
    std::vector<Names> lines;
    for (std::string line; std::getline(log, line);) {
      if (line.starts_with(marker) && words_in(line).size() == 4) lines.push_back(words_in(line));
    }
    if (lines.size() < 2) return {};
    const auto figure = [](const Names& line, int at) {
      return parse_number(line[at]).value_or(NAN);
    };
    const auto scale = [&](const Names& line) {
      return std::abs(figure(line, 1)) + figure(line, 2);
    };
    const Names& last = lines.back();
    return {
        {"the potential energy at the start", lines[0][1], rounding * scale(lines[0])},
        {"the total energy at the end", fmt::format("{:.10g}", figure(last, 1) + figure(last, 2)),
         rounding * scale(last) + deviations * figure(last, 2) / std::sqrt(figure(last, 3))}};
  }

 private:
  static std::string suffix_of(const Parameters& layout) {
    return layout.find_as<std::string>("-sf").value_or("none");
  }
};

}  // namespace

std::unique_ptr<tune::Code> tuned(const Names& words) {
  const std::string name = tune::file_name(words[0]);
  if (!(name == "lmp" || name.starts_with("lmp_")) || tune::has_flag(words, {"-partition", "-p"}))
    return nullptr;
  return std::make_unique<Lmp>();
}

}  // namespace gpugap::lammps
