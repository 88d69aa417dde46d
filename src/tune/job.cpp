#include "tune/job.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "fixes/fixes.hpp"
#include "process/environment.hpp"
#include "process/program.hpp"
#include "results/tuning_facts.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tune/words.hpp"

namespace gpugap::tune {
namespace {

std::string placeholder(const Choice& choice) { return "{" + choice.name + "}"; }

/// Every trial needs all of it, which a pipe cannot give.
std::string file_on_standard_input() {
  std::error_code ignored;
  if (std::filesystem::is_regular_file("/dev/stdin", ignored))
    return std::filesystem::proximate(std::filesystem::canonical("/dev/stdin"));
  if (int waiting = 0; std::filesystem::is_fifo("/dev/stdin", ignored) &&
                       ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting > 0)
    throw InputError("every trial needs the standard input, so give it as a file, with < FILE");
  return "";
}

/// The word itself, or what follows its "=", may be a path.
void adapt_path(std::string& word, const Folder& folder, Names& outside) {
  const std::size_t from = word.starts_with('/') ? 0 : word.find('=') + 1;
  const std::string path = word.substr(from);
  if (path.starts_with("/dev/") || contains(path, "\n") ||
      !(path.starts_with('/') || has_flag({path.substr(0, 3), path}, {"../", ".."}) ||
        contains(path, "/../")))
    return;
  if (folder.is_outside(path)) outside.push_back(path);
  word = word.substr(0, from) + folder.from_a_copy(path);
}

void set_knob(Start& start, const Knob& knob, const Value& value) {
  const std::string& name = knob.spellings[0];
  if (knob.of == Setting::Of::flag) {
    set_flag(start.words, knob.spellings, words_in(to_string(value)));
  } else if (knob.of == Setting::Of::variable) {
    start.variables[name] = to_string(value);
  } else {
    start.input_keys.push_back(setting::input_key(name, value));
  }
}

}  // namespace

bool alters_answer(const Parameters& changes) {
  return std::ranges::any_of(fix::fixes, [&](const fix::About& each) {
    return each.alters_answer && changes.is(setting::fix(each.name).name, true);
  });
}

Names Variant::words(const std::string& gpugap) const {
  Names all = launcher;
  if (!fixes.empty()) all.insert(all.end(), {gpugap, "fix", join(fixes, ","), "--"});
  all.insert(all.end(), start.words.begin(), start.words.end());
  return all;
}

Names Variant::lines() const {
  Names lines;
  for (const Setting& key : start.input_keys) lines.push_back("# In the input: " + key.typed());
  std::string line;
  for (const auto& [name, value] : start.variables) {
    if (value == setting::unset) {
      lines.push_back("unset " + name);
    } else {
      line += name + "=" + shell_quote(value) + " ";
    }
  }
  lines.push_back(line + shell_command(words("gpugap")) +
                  (start.input.empty() ? "" : " < " + shell_quote(start.input)));
  return lines;
}

Job::Job(const Request& request, const Allocation& allocation)
    : request_(request),
      allocation_(allocation),
      folder_("."),
      written_(command_for({})),
      input_(file_on_standard_input()) {
  find_code();
  Names taken{ranks.name, threads.name, bound.name, mps.name, "steps", "OMP_NUM_THREADS"};
  for (const Knob& knob : code_->knobs()) taken.push_back(knob.spellings[0]);
  for (const Choice& choice : request.choices) {
    if (has_flag(taken, {choice.name})) {
      throw InputError(fmt::format(
          "--try {}: that name is taken; to vary ranks or threads, use --ranks or --threads",
          choice.name));
    }
    taken.push_back(choice.name);
  }
  guess_as_written();
}

Names Job::command_for(const Parameters& changes) const {
  Names words;
  for (std::string word : request_.command) {
    const bool was_empty = word.empty();
    for (const Choice& choice : request_.choices) {
      replace_all(word, placeholder(choice),
                  changes.find_as<std::string>(choice.name).value_or(choice.values[0]));
    }
    if (!word.empty() || was_empty) words.push_back(word);
  }
  return words;
}

void Job::find_code() {
  Names& words = written_.program;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (find_program(*word)) code_ = request_.analyst.code_for({word, words.end()});
    if (code_ == nullptr) continue;
    wrapper_words_ = word - words.begin();
    words.erase(words.begin(), word);
    return;
  }
  code_ = std::make_unique<Code>();
}

void Job::guess_as_written() {
  const Placement placement = written_.placement(allocation_);
  const auto given = written_.variables.find("OMP_NUM_THREADS");
  const Count asked = leading_integer(
      given == written_.variables.end() ? environment("OMP_NUM_THREADS") : given->second);
  assumed_.has_mpi = placement.ranks > 1 || calls_mpi(*find_program(written_.program[0]));
  Run guess{.source = tune_source,
            .program = std::filesystem::path(written_.program[0]).filename(),
            .device = allocation_.gpus_per_node > 0 ? Device::gpu : Device::cpu,
            .nodes = placement.nodes,
            .ranks = placement.ranks,
            .threads = std::max<std::int64_t>(asked.value_or(placement.cores_per_rank), 1)};
  guess.parameters[bound.name] = placement.is_bound;
  if (request_.mps) guess.parameters[mps.name] = false;
  for (const Choice& choice : request_.choices) guess.parameters[choice.name] = choice.values[0];
  for (const Knob& knob : code_->knobs()) {
    const auto value = flag_value(written_.program, knob.spellings);
    if (knob.of != Setting::Of::flag || !value) continue;
    guess.parameters[knob.spellings[0]] =
        parse_integer(*value) ? Value(*parse_integer(*value)) : Value(*value);
  }
  learn_from(guess);
  record_settings(guess, {});
  as_written_ = guess;
}

void Job::learn_from(const Run& first) {
  as_written_ = first;
  parallelism_ = code_->parallelism(assumed_, first);
}

std::int64_t Job::nodes() const {
  if (!parallelism_.has_mpi) return 1;
  return written_.launcher.empty() ? allocation_.nodes : written_.placement(allocation_).nodes;
}

std::int64_t Job::gpus() const {
  if (as_written_.device == Device::cpu) return 0;
  return std::max(nodes() * allocation_.gpus_per_node, as_written_.gpus.value_or(1));
}

bool Job::stays_on_this_node() const {
  // The shell of salloc may be on a login node.
  if (allocation_.is_slurm)
    return allocation_.nodes == 1 && !environment("SLURMD_NODENAME").empty();
  return std::ranges::none_of(written_.launcher, [](const std::string& word) {
    return word.ends_with("srun") || word == "-H" || word == "-f" ||
           (word.starts_with('-') && (contains(word, "-host") || contains(word, "-machinefile")));
  });
}

bool Job::is_setting(const std::string& name) const {
  return has_flag({ranks.name, threads.name, bound.name, mps.name}, {name}) ||
         std::ranges::any_of(fix::fixes,
                             [&](auto& each) { return setting::fix(each.name).name == name; }) ||
         std::ranges::count(request_.choices, name, &Choice::name) > 0 ||
         std::ranges::any_of(code_->knobs(), [&](auto& knob) { return knob.spellings[0] == name; });
}

void Job::record_settings(Run& run, const Parameters& changes) const {
  Parameters settings = as_written_.parameters;
  std::erase_if(settings, [&](const auto& each) { return !is_setting(each.first); });
  // A trace counts the threads that were busy, and a log those that it was given.
  if (!run.threads || run.coverage.sees_threads || run.coverage.sees_functions)
    run.threads = changes.get(threads).value_or(*as_written_.threads);
  if (!run.ranks) run.ranks = changes.get(ranks).value_or(*as_written_.ranks);
  if (!run.nodes) run.nodes = changes.contains(ranks.name) ? nodes() : as_written_.nodes;
  if (!run.cores) run.cores = *run.ranks * *run.threads;
  settings[ranks.name] = *run.ranks;
  settings[threads.name] = *run.threads;
  for (const Setting& each : request_.analyst.in_force(run)) {
    if (is_setting(each.name)) settings[each.name] = each.value;
  }
  settings = settings.with(changes);
  run.parameters = run.parameters.with(settings);
  run.swept_keys.clear();
  for (const auto& [name, value] : settings) run.swept_keys.push_back(name);
  run.details.set(facts::launch_lines, variant(changes).lines());
}

void Job::place(Variant& variant, const Launch& launch, const Parameters& changes) const {
  if (changes.only({ranks.name, threads.name, bound.name}).empty()) return;
  const Parameters layout = as_written_.parameters.with(changes);
  Placement wanted{nodes(), *layout.get(ranks), *layout.get(threads), *layout.get(bound)};
  auto& variables = variant.start.variables;
  // Also for a program without threads, whose BLAS may have them.
  variables["OMP_NUM_THREADS"] = std::to_string(wanted.cores_per_rank);
  if (parallelism_.starts_own_ranks) {
    wanted = {1, 1, std::min(wanted.ranks * wanted.cores_per_rank, cores()), false};
  } else if (wanted.cores_per_rank > 1 && changes.contains(bound.name)) {
    variables["OMP_PROC_BIND"] = wanted.is_bound ? "close" : "false";
    variables["OMP_PLACES"] = wanted.is_bound ? "cores" : setting::unset;
  }
  if (wanted.ranks > 1 || !launch.launcher.empty())
    variant.launcher = launch.launcher_for(wanted, allocation_);
}

Variant Job::variant(const Parameters& changes) const {
  const Launch launch(command_for(changes));
  Variant variant{launch.launcher, {launch.program, launch.variables, {}, input_}};
  for (const Choice& choice : request_.choices) {
    if (contains(join(request_.command, " "), placeholder(choice))) continue;
    variant.start.variables[choice.name] =
        changes.find_as<std::string>(choice.name).value_or(choice.values[0]);
  }
  variant.start.starts_own_ranks = parallelism_.starts_own_ranks;
  place(variant, launch, changes);
  Names& words = variant.start.words;
  const auto program = words.begin() + std::min(wrapper_words_, std::ssize(words) - 1);
  variant.launcher.insert(variant.launcher.end(), words.begin(), program);
  words.erase(words.begin(), program);
  for (const Knob& knob : code_->knobs()) {
    if (const auto change = changes.find(knob.spellings[0]); change != changes.end())
      set_knob(variant.start, knob, change->second);
  }
  code_->arrange(variant.start, changes, as_written_.parameters.with(changes));
  for (const fix::About& each : fix::fixes) {
    if (changes.is(setting::fix(each.name).name, true)) variant.fixes.emplace_back(each.name);
  }
  if (changes.is(mps.name, true))
    variant.launcher.insert(variant.launcher.begin(), shared_folder() / "jobscripts/with_mps.sh");
  return variant;
}

Variant Job::prepared(const Parameters& changes, Count length) const {
  Variant tried = variant(changes);
  Start& start = tried.start;
  code_->prepare(start, folder_, length);
  if (request_.in_place) return tried;
  Names outside;
  for (std::string& word : tried.launcher) adapt_path(word, folder_, outside);
  outside.clear();  // Those are programs and lists of hosts.
  std::string& program = start.words[0];
  // A symlink's target may find its libraries relative to its own location.
  if (contains(program, "/")) {
    program = std::filesystem::is_symlink(program) && folder_.is_outside(follow_links(program))
                  ? (folder_.path() / program).string()
                  : folder_.from_a_copy(program);
  }
  for (std::size_t at = 1; at < start.words.size(); ++at)
    adapt_path(start.words[at], folder_, outside);
  for (auto& [name, value] : start.variables) adapt_path(value, folder_, outside);
  if (!outside.empty())
    start.notes.push_back(
        "Outside the job's directory, and so not protected: " + join(outside, ", ") + ".");
  return tried;
}

}  // namespace gpugap::tune
