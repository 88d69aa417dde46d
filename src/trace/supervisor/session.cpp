#include "supervisor/session.hpp"

#include <fmt/format.h>
#include <regex.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "process/child.hpp"
#include "process/program.hpp"
#include "results/facts.hpp"
#include "results/results_store.hpp"
#include "sampler/sampler.hpp"
#include "sensors/energy_meter.hpp"
#include "spool/folder.hpp"
#include "supervisor/fault_guard.hpp"
#include "supervisor/shared_region.hpp"
#include "supervisor/static_links.hpp"
#include "supervisor/surroundings.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugap::trace {
namespace {

double clock_s() { return 1e-9 * static_cast<double>(spool::nanoseconds()); }

spool::Settings settings_of(const Request& request) {
  const auto bit = [](bool on) { return static_cast<std::uint8_t>(on ? 1 : 0); };
  spool::Settings settings{.every_launch = bit(request.every_launch),
                           .samples = bit(!request.no_samples && sampler::can_unwind()),
                           .flops = bit(request.flops),
                           .bytes = bit(request.bytes)};
  if (request.kernels.empty()) return settings;
  if (!request.flops && !request.bytes)
    throw InputError("--kernels chooses the kernels for --metrics, which is not given");
  if (request.kernels.size() >= settings.kernels.size())
    throw InputError(fmt::format("--kernels: longer than the limit of {} characters",
                                 settings.kernels.size() - 1));
  regex_t compiled;
  if (const int error = regcomp(&compiled, request.kernels.c_str(), REG_EXTENDED | REG_NOSUB)) {
    std::array<char, 200> cause{};
    regerror(error, &compiled, cause.data(), cause.size());
    throw InputError(fmt::format("--kernels {}: {}", request.kernels, cause.data()));
  }
  regfree(&compiled);
  request.kernels.copy(settings.kernels.data(), request.kernels.size());
  return settings;
}

/// The program, and whatever its arguments or its standard streams may name.
Names files_of(const Names& command) {
  Names files{"-", "/dev/stdout", "/dev/stderr"};
  for (const std::string& word : command) {
    files.push_back(word);
    if (const auto equals = word.find('='); equals != std::string::npos)
      files.push_back(word.substr(equals + 1));
  }
  for (const std::filesystem::path& path : program_candidates(command[0])) files.push_back(path);
  return files;
}

bool holds_results(const std::filesystem::path& file) {
  try {
    decode_results(read_file(file, max_results_bytes), file);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

class Session {
 public:
  explicit Session(const Request& request)
      : request_(request),
        region_(settings_of(request)),
        launch_(launch_name(rank_)),
        // Whether it may be replaced depends on the other ranks.
        output_({.name = request.output,
                 .may_replace = true,
                 .inputs = files_of(request.command),
                 .why_no_stream = "trace must put its spool directory beside the file",
                 .writers = launch_}),
        folder_(output_.path().string() + ".spool", launch_),
        facts_(describe_binding()) {
    check_output();
    facts_["unseen"] = arrange_preload(region_.address());
    facts_["name"] = std::filesystem::path(request.output).stem();
    facts_["program"] = std::filesystem::path(request.command[0]).filename();
    facts_["command"] = shell_command(request.command);
    facts_["arguments"] = shell_command({request.command.begin() + 1, request.command.end()});
    folder_.store(snapshot(true));
  }

  /// Throws StartError.
  Ending run() {
    Ending ending;
    try {
      ending = watch();
    } catch (const StartError&) {
      folder_.forget(rank_.rank);
      throw;
    }
    try {
      finish(ending);
    } catch (const std::exception& error) {
      request_.say(error.what());
      if (folder_.rank_states().size() > 0) advise_import();
    }
    return ending;
  }

 private:
  void check_output() const {
    std::set<std::string> others = spool::SpoolFolder::launches_in(folder_.path());
    if (!folder_.rank_states().has(rank_.rank)) others.erase(launch_);
    if (!others.empty() && !request_.force) {
      throw InputError(
          fmt::format("{0}: holds a trace that is still running or was killed; keep it with "
                      "'gpugap import {0} -o FILE.h5' "
                      "and remove it, or replace it with --force",
                      folder_.path().string()));
    }
    // Ranks that finished before this one started have saved what there was.
    if (!request_.force && folder_.rank_states().done.empty()) refuse_to_replace(request_.output);
  }

  spool::Snapshot snapshot(bool open_calls) const {
    spool::Snapshot taken = region_.snapshot(open_calls);
    taken.head.rank = rank_.rank;
    taken.head.ranks = rank_.ranks;
    taken.head.wall_s = start_s_ > 0 ? end_s_.value_or(clock_s()) - start_s_ : 0;
    taken.facts = facts_;
    if (sampler_) {
      taken.samples = sampler_->samples();
      taken.facts["unseen"] += sampler_->unseen();
      taken.facts["sampling_s"] = fmt::format("{}", sampler_->cost_s());
    }
    return taken;
  }

  /// Returns when it is next due. Its failure must not be the program's.
  double sample(bool last) {
    if (sampler_ == nullptr) return HUGE_VAL;
    double pause_s = 0;
    std::string fault = "sampling crashed, perhaps on a file that changed while it was in use";
    try {
      if (survives([&] { last ? sampler_->finish() : void(pause_s = sampler_->look()); }))
        return clock_s() + pause_s;
    } catch (const std::exception& error) {
      fault = error.what();
    }
    std::ignore = sampler_.release();
    facts_["unseen"] += fmt::format("The program's own functions: {}.\n", fault);
    return HUGE_VAL;
  }

  /// Often enough that a SIGKILL loses about a twentieth of the run.
  double next_saving(double took_s) const {
    constexpr double longest_s = 60;
    const double shortest_s = std::clamp(0.005 * rank_.ranks, 0.5, longest_s);
    const double now_s = clock_s();
    return now_s +
           std::clamp(std::max((now_s - start_s_) / 20, 200 * took_s), shortest_s, longest_s);
  }

  /// Returns when it is next due.
  double save_so_far() const {
    const double before_s = clock_s();
    try {
      folder_.store(snapshot(true));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the final save reports it.
    }
    return next_saving(clock_s() - before_s);
  }

  Ending watch() {
    meter_.start();
    const std::uint64_t start_ns = spool::nanoseconds();
    start_s_ = 1e-9 * static_cast<double>(start_ns);
    Child child(request_.command);
    if (!request_.no_samples)
      sampler_ = std::make_unique<sampler::Sampler>(region_.memory(), child.id(), rank_.rank,
                                                    rank_.ranks, start_ns);
    double sampling_due = clock_s() + 0.002;
    for (double saving_due = next_saving(0);;) {
      const double pause_s = std::min(sampling_due, saving_due) - clock_s();
      if (const auto ending = child.wait(std::max(pause_s, 0.0))) {
        end_s_ = clock_s();
        facts_["energy"] = to_lines(meter_.stop());
        sample(true);
        last_ = snapshot(!ending->fault().empty());
        return *ending;
      }
      if (clock_s() >= sampling_due) sampling_due = sample(false);
      if (clock_s() >= saving_due) saving_due = save_so_far();
    }
  }

  void finish(const Ending& ending) {
    last_.head.cpu_s = ending.cpu_s;
    last_.facts["bytes_read"] = std::to_string(ending.bytes_read);
    last_.facts["bytes_written"] = std::to_string(ending.bytes_written);
    last_.facts["ending"] = ending.fault();
    last_.facts["static"] = static_groups_in(last_);
    folder_.store(last_);
    // After a crash the launcher may kill the other ranks at any moment, so merge at once.
    if (!folder_.rank_states().running.empty() &&
        (ending.fault().empty() || !folder_.claim("early")))
      return;

    constexpr int most_tries = 3000;
    constexpr useconds_t pause = 20'000;
    for (int tries = 0;
         tries < most_tries && !folder_.claim("merge") && folder_.rank_states().size() > 0; ++tries)
      usleep(pause);
    const spool::SpoolFolder::RankStates rank_states = folder_.rank_states();
    const bool all_done = std::ssize(rank_states.done) >= rank_.ranks;
    if (rank_states.size() > 0) save(request_.merge(folder_), all_done);
    all_done ? folder_.clear() : folder_.release("merge");
  }

  void save(const Run& run, bool all_done) const {
    // The program may have made a file of that name.
    if (!request_.force && !holds_results(output_.path())) refuse_to_replace(request_.output);
    write_results(output_, {.job = request_.job, .runs = {run}});
    const std::string& file = request_.output;
    if (!all_done) {
      request_.say(fmt::format("stored the trace so far in {}", file));
      return advise_import();
    }
    request_.say(fmt::format("stored the trace of {} in {}{}", counted(*run.ranks, "rank"), file,
                             run.reason.empty() ? "" : ", as incomplete: " + run.reason));
    for (const std::string& gap : run.details.get(facts::unseen).value_or(Names()))
      request_.say("not seen: " + gap);
  }

  void advise_import() const {
    request_.say(
        fmt::format("if {} is left after the job, 'gpugap import' recovers the trace from it",
                    folder_.path().string()));
  }

  const Request& request_;
  /// Of all GPUs, since only the program knows its own. NVML starts before LD_PRELOAD is set.
  EnergyMeter meter_{nvml::list_devices()};
  LaunchedAs rank_ = launched_as();
  SharedRegion region_;
  std::string launch_;
  OutputFile output_;
  spool::SpoolFolder folder_;
  std::map<std::string, std::string> facts_;
  double start_s_ = 0;
  std::optional<double> end_s_;
  std::unique_ptr<sampler::Sampler> sampler_;
  spool::Snapshot last_;
};

}  // namespace

int trace_program(const Request& request) {
  try {
    // The session must end first, since imitating a crash runs no destructor.
    const Ending ending = Session(request).run();
    return ending.imitate();
  } catch (const StartError& error) {
    request.say(error.what());
    return error.exit_status;
  }
}

}  // namespace gpugap::trace
