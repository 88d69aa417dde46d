#include "tune/launch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "process/environment.hpp"
#include "process/program.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "tune/words.hpp"

namespace gpugap::tune {
namespace {

constexpr const char* launchers =
    "srun mpirun mpiexec orterun mpiexec.hydra mpirun.openmpi mpiexec.openmpi mpirun.mpich "
    "mpiexec.mpich";
constexpr const char* other_launchers = "aprun jsrun ibrun torchrun";
constexpr const char* srun_layout =
    "-n --ntasks -c --cpus-per-task --ntasks-per-node --tasks-per-node --ntasks-per-socket "
    "--ntasks-per-gpu --cpus-per-gpu --cpu-bind --cpu_bind -N --nodes --hint "
    "--threads-per-core";
constexpr const char* mpirun_layout =
    "-n --n -np --np -c -N -npernode --npernode -npersocket --npersocket -ppn -map-by --map-by "
    "-bind-to --bind-to -cpus-per-proc --cpus-per-proc";
// Options whose value may be named like a program. Any other option's value is taken not to be.
constexpr const char* named_values =
    "-A --account -J --job-name -p --partition -q --qos -C --constraint -w --nodelist -x -H -host "
    "--host -hosts -hostfile --hostfile -machinefile -f --reservation --prolog --epilog "
    "--task-prolog --task-epilog -launcher -bootstrap -m --distribution --comment";
constexpr const char* two_values = "-mca --mca --gmca --prtemca -genv -env";
constexpr const char* redirections =
    "-D --chdir -wdir --wdir -wd -o --output -e --error -i --input --output-filename --multi-prog "
    "--app -configfile";

bool is_assignment(const std::string& word) {
  const auto end = std::ranges::find_if(
      word, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
  return end != word.begin() && end != word.end() && *end == '=';
}

bool is_open_mpi(const std::string& launcher) {
  static const std::string version = printed_by(shell_quote(launcher) + " --version");
  return contains(version, "Open MPI") || contains(version, "OpenRTE");
}

Names mpirun_options(const std::string& launcher, const Placement& wanted,
                     const Allocation& allocation) {
  const std::int64_t on_a_node = wanted.ranks / wanted.nodes;
  Names words{"-np", std::to_string(wanted.ranks)};
  if (!is_open_mpi(launcher)) {
    if (wanted.nodes > 1) words.insert(words.end(), {"-ppn", std::to_string(on_a_node)});
    words.insert(
        words.end(),
        {"-bind-to", wanted.is_bound ? fmt::format("core:{}", wanted.cores_per_rank) : "none"});
    return words;
  }
  std::string mapping = allocation.nodes > 1 ? fmt::format("ppr:{}:node", on_a_node) : "slot";
  if (wanted.is_bound) mapping += fmt::format(":PE={}", wanted.cores_per_rank);
  // Open MPI's slots are the job's tasks, however many cores each has.
  if (allocation.is_slurm && wanted.ranks > allocation.tasks.value_or(allocation.nodes))
    mapping += ":OVERSUBSCRIBE";
  words.insert(words.end(), {"--map-by", mapping, "--bind-to", wanted.is_bound ? "core" : "none"});
  return words;
}

}  // namespace

Launch::Launch(const Names& command) {
  auto word = command.begin();
  if (command.size() > 1 && *word == "env" && is_assignment(word[1])) ++word;
  for (; word != command.end() && is_assignment(*word); ++word)
    variables[word->substr(0, word->find('='))] = word->substr(word->find('=') + 1);
  if (word != command.end() && is_among(file_name(*word), other_launchers))
    throw InputError(*word + ": tune can start its trials only with srun or mpirun");
  if (word != command.end() && is_among(file_name(*word), launchers)) {
    const auto head = word;
    launcher = {*head};
    word = read_options(head + 1, command.end());
    launcher.assign(head, word);
    if (std::find(word, command.end(), ":") != command.end())
      throw InputError("tune cannot vary a launch of several programs, joined by ':'");
  }
  program.assign(word, command.end());
  if (program.empty()) throw InputError("found no program in: " + shell_command(command));
  if (!find_program(program[0])) throw InputError(program[0] + ": no such program");
}

Names::const_iterator Launch::read_options(Names::const_iterator word, Names::const_iterator end) {
  while (word != end && word->starts_with('-')) {
    Option given{word->substr(0, word->find('=')), "", {*word}};
    if (is_srun() && word->size() > 2 && (*word)[1] != '-') {
      given = {word->substr(0, 2), word->substr(2), {*word}};
    } else if (contains(*word, "=")) {
      given.value = word->substr(given.name.size() + 1);
    }
    int owed = is_among(given.name, two_values) ? 2 : 0;
    if (given.value.empty() && is_among(given.name, named_values)) owed = 1;
    for (++word; word != end && given.value.empty() && !word->starts_with('-') &&
                 (owed > 0 || !find_program(*word));
         ++word) {
      given.words.push_back(*word);
      if (--owed <= 0) given.value = *word;
    }
    if (is_among(given.name, redirections)) {
      throw InputError(fmt::format(
          "{} {}: leave that out, since tune chooses each trial's directory, input and output",
          launcher[0], given.name));
    }
    options_.push_back(given);
  }
  return word;
}

bool Launch::is_srun() const { return !launcher.empty() && file_name(launcher[0]) == "srun"; }

std::string Launch::option(const Names& spellings) const {
  std::string value;
  for (const Option& each : options_) {
    if (has_flag(spellings, {each.name})) value = each.value;
  }
  return value;
}

Placement Launch::placement(const Allocation& allocation) const {
  if (launcher.empty()) return {.cores_per_rank = allocation.cores_per_node, .is_bound = false};
  const auto count = [&](const char* for_srun, const char* for_mpirun) {
    return leading_integer(option(words_in(is_srun() ? for_srun : for_mpirun)));
  };
  Placement written{.nodes = count("-N --nodes", "").value_or(allocation.nodes)};
  const auto on_a_node =
      count("--ntasks-per-node --tasks-per-node", "-N -npernode --npernode -ppn");
  const std::int64_t unasked =
      allocation.tasks.value_or(written.nodes * (is_srun() ? 1 : allocation.cores_per_node));
  written.ranks =
      std::max<std::int64_t>(count("-n --ntasks", "-n --n -np --np -c")
                                 .value_or(on_a_node ? *on_a_node * written.nodes : unasked),
                             1);
  written.nodes = std::clamp<std::int64_t>(written.nodes, 1, written.ranks);
  const std::string mapping = lower_case(option({"-map-by", "--map-by"}));
  const auto cores = contains(mapping, "pe=")
                         ? leading_integer(mapping.substr(mapping.find("pe=") + 3))
                         : count("-c --cpus-per-task", "-cpus-per-proc --cpus-per-proc");
  written.cores_per_rank =
      cores.value_or(parse_integer(environment("SLURM_CPUS_PER_TASK")).value_or(1));
  written.is_bound =
      !option({"--cpu-bind", "--cpu_bind", "-bind-to", "--bind-to"}).starts_with("no");
  return written;
}

Names Launch::launcher_for(const Placement& wanted, const Allocation& allocation) const {
  const bool by_srun = launcher.empty() ? allocation.is_slurm : is_srun();
  Names words{launcher.empty() ? (by_srun ? "srun" : "mpirun") : launcher[0]};
  const Names layout = by_srun
                           ? Names{fmt::format("--nodes={}", wanted.nodes),
                                   fmt::format("--ntasks={}", wanted.ranks),
                                   fmt::format("--ntasks-per-node={}", wanted.ranks / wanted.nodes),
                                   fmt::format("--cpus-per-task={}", wanted.cores_per_rank),
                                   "--threads-per-core=1",
                                   wanted.is_bound ? "--cpu-bind=cores" : "--cpu-bind=none"}
                           : mpirun_options(words[0], wanted, allocation);
  words.insert(words.end(), layout.begin(), layout.end());
  const bool shares_gpus = wanted.ranks > wanted.nodes * allocation.gpus_per_node;
  for (const Option& each : options_) {
    if (is_among(each.name, by_srun ? srun_layout : mpirun_layout) ||
        (each.name == "--gpus-per-task" && shares_gpus) ||
        std::ranges::any_of(each.words,
                            [](auto& word) { return contains(word, "OMP_NUM_THREADS"); }))
      continue;
    words.insert(words.end(), each.words.begin(), each.words.end());
  }
  return words;
}

}  // namespace gpugap::tune
