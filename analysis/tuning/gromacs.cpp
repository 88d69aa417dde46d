#include "codes/gromacs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <istream>

#include "advice/gromacs/launch.hpp"
#include "support/text.hpp"
#include "tuning/inputs.hpp"

namespace gpugap::gromacs {
namespace {

using namespace tune;

constexpr const char* graphs = "GMX_CUDA_GRAPH";
constexpr const char* output_flags =
    "-o -x -cpo -c -e -dhdl -field -tpi -tpid -eo -px -pf -ro -ra -rs -rt -mtx -if -swap";
constexpr const char* length_flags =
    "-nsteps -maxh -resetstep -resethway -noresethway -tunepme -notunepme -confout -noconfout";

bool is_on_gpu(const Parameters& layout, const char* task) {
  return layout.is(task, std::string("gpu"));
}

Move offload(const char* task, const char* place) { return {{task, std::string(place)}}; }

void keep_output_inside(Names& words, const Folder& folder) {
  if (const auto stem = flag_value(words, {"-deffnm"}); stem && folder.is_outside(*stem)) {
    if (!has_flag(words, {"-s"})) set_flag(words, {"-s"}, {*stem + ".tpr"});
    set_flag(words, {"-deffnm"}, {file_name(*stem)});
  }
  for (const std::string& flag : words_in(output_flags)) {
    if (const auto path = flag_value(words, {flag}); path && folder.is_outside(*path))
      set_flag(words, {flag}, {file_name(*path)});
  }
}

class Mdrun final : public Code {
 public:
  explicit Mdrun(bool is_named_mpi) : is_named_mpi_(is_named_mpi) {}

  std::vector<Knob> knobs() const override {
    std::vector<Knob> all;
    for (const char* flag :
         {"-nb", "-pme", "-pmefft", "-bonded", "-update", "-npme", "-nstlist", "-dlb"})
      all.push_back({Setting::Of::flag, {flag}});
    for (const char* name : {graphs, "GMX_ENABLE_DIRECT_GPU_COMM", "GMX_DISABLE_DIRECT_GPU_COMM",
                             "GMX_GPU_DD_COMMS", "GMX_GPU_PME_PP_COMMS"})
      all.push_back({Setting::Of::variable, {name}});
    return all;
  }

  Parallelism parallelism(Parallelism assumed, const Run& as_written) const override {
    const bool threaded =
        as_written.details.get(thread_mpi).value_or(!is_named_mpi_ && !assumed.has_mpi);
    return {.has_mpi = !threaded, .starts_own_ranks = threaded};
  }

  Moves moves(const Run& best) const override {
    Moves all;
    if (best.device == Device::cpu) {
      if (best.parameters.is("-nb", std::string("cpu"))) all.push_back(offload("-nb", "gpu"));
    } else {
      const auto add = [&](const char* task, const RunFact<Names>& obstacles) {
        if (best.details.get(obstacles).value_or(Names()).empty())
          all.push_back(offload(task, "gpu"));
      };
      if (has_pme(best) || best.routines.empty()) add("-pme", against_gpu_pme);
      add("-update", against_gpu_update);
      add("-bonded", against_gpu_bonded);
    }
    if (best.device == Device::gpu) search_every(best, 2, all);
    if (is_on_gpu(best.parameters, "-update") && uses_cuda(best) && release_of(best) >= 2023)
      all.push_back({{graphs, std::string("1")}});
    if (constexpr std::int64_t many = 6;
        best.ranks >= many && !is_on_gpu(best.parameters, "-pme")) {
      for (const std::int64_t count : {*best.ranks / 4, std::int64_t{0}, *best.ranks / 2})
        all.push_back({{"-npme", count}});
    }
    return all;
  }

  Moves long_shots(const Run& best) const override {
    Moves all;
    for (const char* task : {"-bonded", "-update", "-pme"}) {
      if (is_on_gpu(best.parameters, task)) all.push_back(offload(task, "cpu"));
    }
    search_every(best, best.device == Device::gpu ? 0.5 : 2, all);
    return all;
  }

  bool settle(Move& move, const Run& best) const override {
    const Parameters layout = best.parameters.with(move);
    const std::int64_t count = *layout.get(ranks);
    const bool gpu_has_pme = is_on_gpu(layout, "-pme");
    if (move.contains(ranks.name) || move.contains("-pme")) {
      const std::int64_t pme_ranks = count == 1 ? 0 : (gpu_has_pme ? 1 : -1);
      if (pme_ranks == 1 || layout.contains("-npme")) move.emplace("-npme", pme_ranks);
      if (!can_start(best, count, gpu_has_pme)) return false;
    }
    if (move.contains(ranks.name) || move.contains(threads.name)) move.emplace(bound.name, true);

    return true;
  }

  void arrange(Start& start, const Parameters& changes, const Parameters& layout) const override {
    Names& words = start.words;
    if (!changes.only({ranks.name, "-pme", "-npme"}).empty())
      remove_flag(words, {"-gputasks", "-dd"});
    if (changes.is("-pme", std::string("cpu"))) remove_flag(words, {"-pmefft"});
    if (layout.get(ranks) == 1 && changes.contains("-npme")) remove_flag(words, {"-npme"});
    // mdrun takes none of these unless it is told its ranks, and pins only a whole node by itself.
    if (!changes.only({ranks.name, threads.name, bound.name, "-npme"}).empty()) {
      remove_flag(words, {"-nt", "-ntomp_pme", "-pinstride"});
      if (start.starts_own_ranks) set_flag(words, {"-ntmpi"}, {to_string(layout.at(ranks.name))});
      set_flag(words, {"-ntomp"}, {to_string(layout.at(threads.name))});
      if (start.starts_own_ranks)
        set_flag(words, {"-pin"}, {layout.flag(bound.name) ? "on" : "off"});
    }
  }

  /// In milliseconds. Layouts differ so much that no count of steps would suit them all.
  Count first_length() const override { return 2000; }

  std::int64_t fitting_length(std::int64_t length, const Run& run) const override {
    constexpr std::int64_t enough_steps = 50;
    return run.parameters.get(keys::steps) >= enough_steps ? length : 4 * length;
  }

  void prepare(Start& start, const Folder& folder, Count length) const override {
    Names& words = start.words;
    start.log = "gpugap-try.log";
    set_flag(words, {"-g"}, {start.log});
    keep_output_inside(words, folder);
    if (has_flag(words, {"-cpi"}))
      start.notes.emplace_back("Trials start from the .tpr, not -cpi.");
    remove_flag(words, {"-cpi", "-append", "-noappend"});
    if (!length) return;
    // mdrun cannot reset its timers while it tunes PME, which takes thousands of steps.
    if (!has_flag(words, {"-notunepme"}))
      start.notes.emplace_back("Trials use -notunepme, which can understate PME on the CPU.");
    remove_flag(words, words_in(length_flags));
    const double seconds = static_cast<double>(*length) / 1000;
    words.insert(words.end(), {"-nsteps", "-1", "-maxh", fmt::format("{:.6f}", seconds / 3600),
                               "-resethway", "-notunepme", "-noconfout"});
    start.cut_to = fmt::format("the second half of a {:g} s run", seconds);
  }

  // Only the first step is compared, since trajectories diverge. The terms are in named columns.
  Figures answer(std::istream& log) const override {
    constexpr std::size_t width = 15;
    constexpr double rounding = 1e-4;
    std::string names;
    while (std::getline(log, names) && trim(names) != "Energies (kJ/mol)") continue;
    double largest = 0;
    for (std::string values; std::getline(log, names) && std::getline(log, values);) {
      for (std::size_t at = 0; at < std::min(names.size(), values.size()); at += width) {
        const std::string value(trim(values.substr(at, width)));
        largest = std::max(largest, std::abs(parse_number(value).value_or(0)));
        if (trim(names.substr(at, width)) == "Potential")
          return {{"the potential energy at the first step", value, rounding * largest}};
      }
    }
    return {};
  }

 private:
  static void search_every(const Run& best, double factor, Moves& all) {
    constexpr std::int64_t fewest = 20;
    constexpr std::int64_t most = 400;
    const std::int64_t now = count_of(best.parameters, "-nstlist", 100);
    const std::int64_t wanted = std::llround(factor * static_cast<double>(now));
    if (!best.details.has(nstlist_is_fixed))
      all.push_back({{"-nstlist", std::clamp(wanted, fewest, most)}});
  }

  bool is_named_mpi_;
};

}  // namespace

std::unique_ptr<tune::Code> tuned(const Names& words) {
  const std::string name = tune::file_name(words[0]);
  // These have several logs, or no steps of their own.
  if (tune::has_flag(words, {"-multidir", "-rerun"}) ||
      !(name.starts_with("mdrun") || (name.starts_with("gmx") && tune::has_flag(words, {"mdrun"}))))
    return nullptr;
  return std::make_unique<Mdrun>(contains(name, "mpi"));
}

}  // namespace gpugap::gromacs
