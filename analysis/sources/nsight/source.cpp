#include "sources/source.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "results/facts.hpp"
#include "sampler/name_patterns.hpp"
#include "sources/nsight/capture.hpp"
#include "sources/nsight/events.hpp"
#include "sources/profiles/sweep.hpp"
#include "support/display.hpp"
#include "support/error.hpp"

// Nsight Systems' exports to SQLite.
namespace gpugap::nsight {
namespace {

using namespace profiles;

constexpr const char* source_name = "nsight";
/// Of .nsys-rep and of the older .qdrep.
constexpr std::string_view report_signature = "NVIDIA Tegra Profiler Report";

void check_schema(const Database& database, const std::string& path) {
  constexpr std::int64_t newest_major = 3;
  if (database.has("StringTable")) {
    throw FormatError("it is an nvprof database. Give the output of: nvprof -i " +
                      shell_quote(path));
  }
  if (!database.has("StringIds"))
    throw FormatError(
        "it is a SQLite file, but not an Nsight Systems export: it has no StringIds table");
  for (Rows row = database.rows("META_DATA_EXPORT", "name? value?"); row.next();) {
    if (sampler::matches(row.text(0), "EXPORT_SCHEMA_VERSION EXPORT_SCHEMA_VERSION_MAJOR") &&
        leading_integer(row.text(1)) > newest_major) {
      throw FormatError(fmt::format("its schema has version {}, and gpugap knows those up to {}.x",
                                    printable(row.text(1).substr(0, 20)), newest_major));
    }
  }
}

/// Those that use a GPU or MPI, and else the one that does most.
std::vector<std::uint16_t> ranks_among(const std::vector<Process>& processes) {
  std::vector<std::uint16_t> ranks;
  for (const Process& process : processes) {
    if (!process.gpus.empty() || process.launch_calls > 0 || process.has_mpi)
      ranks.push_back(static_cast<std::uint16_t>(&process - processes.data()));
  }
  const auto busiest = std::ranges::max_element(
      processes, {}, [](const Process& each) { return std::pair(each.samples, each.events); });
  if (ranks.empty()) ranks.push_back(static_cast<std::uint16_t>(busiest - processes.begin()));
  return ranks;
}

/// The command may be a launcher's or a shell's, and Linux keeps 15 characters of a process's name.
void name_program(Run& run, Database& database, const Names& command, std::int64_t process) {
  for (Rows row = database.rows("PROCESSES", "globalPid? name?"); row.next();) {
    if (process_in(row[0]) == process)
      run.program =
          printable(std::filesystem::path(row.text(1).substr(0, 200)).filename().string());
  }
  const std::string started = command.empty() ? "" : std::filesystem::path(command[0]).filename();
  if (started.empty() || !started.starts_with(run.program)) return;
  run.program = started;
  run.details.set(facts::command, shell_command(command));
  run.parameters[profile::arguments_key] = shell_command({command.begin() + 1, command.end()});
}

void note_blind_spots(Run& run, const Process& process, const Capture& capture, bool has_stacks) {
  RunDetails& details = run.details;
  Names groups;
  if (process.samples == 0) {
    details.append(facts::unseen, "The host's functions: the profile has no CPU samples.");
    details.append(facts::unchecked, "which of the host's functions keep the GPU waiting");
    details.append(facts::unchecked, "compiling at run time");
    groups = {"host", "fft", "blas", "conv"};
    if (!capture.traces_files) details.append(facts::unchecked, "waiting for files");
    if (!capture.traces_files) groups.emplace_back("io");
  } else if (!has_stacks) {
    details.append(facts::unseen, "The functions' callers: the CPU samples have no stacks.");
  }
  if (!process.has_mpi && run.ranks > 1) {
    details.append(facts::unseen, "MPI calls, which nsys records only with --trace=cuda,mpi.");
    groups.emplace_back("mpi");
  }
  if (process.gpus.empty() && process.launch_calls > 0) {
    details.append(facts::unseen, "Kernels and copies: the profile has only their launches.");
    details.append(facts::unchecked, "the GPU's work");
  } else if (run.device == Device::gpu) {
    details.append(facts::unchecked, "the sizes of library calls");
  }
  if (!groups.empty()) details.set(facts::unprinted_routines, groups);
}

RecordedRank rank_of(EventLog& log, std::uint16_t number, const Capture& capture, Interval window,
                     Run& run) {
  const Process& process = log.processes()[number];
  RecordedRank rank{.host = capture.host};
  SweepSettings settings{.window = window, .spans_process = true};
  for (const std::int64_t device : process.gpus) {
    settings.gpu = capture.gpu_of(process.id, device);
    rank.gpus.insert(settings.gpu.uuid.empty() ? std::to_string(device)
                                               : "GPU-" + settings.gpu.uuid);
  }
  if (!process.gpus.empty() || process.launch_calls > 0) {
    run.device = Device::gpu;
    run.details.set(facts::gpu_vendor, nvidia_gpu);
    describe_gpu(run, settings.gpu);
  }
  rank.rank = sweep(log, number, settings);
  if (process.samples == 0) rank.rank.tally.functions = profile::Functions::unseen;
  settle(rank.rank);
  if (capture.mpi_ranks.contains(process.id)) rank.number = capture.mpi_ranks.at(process.id);
  return rank;
}

Contents read_export(Input& input) {
  Database database(input);
  check_schema(database, input.path);
  const Capture capture(database);
  EventLog log;
  const double migrated_bytes = read_events(database, log);
  const bool has_stacks = read_samples(database, log);
  const Interval window = log.window(capture.window);
  log.sort();

  Recording recording{.run = run_named(input.label(), source_name), .job = capture.job};
  Run& run = recording.run;
  const std::vector<std::uint16_t> numbers = ranks_among(log.processes());
  for (const std::uint16_t number : numbers)
    recording.ranks.push_back(rank_of(log, number, capture, window, run));
  if (numbers.size() == 1 && !recording.ranks[0].number && capture.ranks > 1)
    recording.ranks[0].number = capture.rank;
  run.ranks = std::max<std::int64_t>(capture.ranks.value_or(1), std::ssize(numbers));
  run.threads = capture.threads;
  if (!capture.cpu.empty()) run.details.set(facts::cpu_model, capture.cpu);
  if (migrated_bytes > 0) run.details.set(facts::migrated_bytes, migrated_bytes);
  if (capture.began_s) {
    recording.when = {*capture.began_s + seconds_in(window.start),
                      *capture.began_s + seconds_in(window.end)};
  }
  const Process& first = log.processes()[numbers[0]];
  name_program(run, database, capture.command, first.id);
  note_blind_spots(run, first, capture, has_stacks);
  settle_unshown_device(run, input.device,
                        first.first_call == INT64_MAX ? "profile it with --trace=cuda" : "");
  Contents contents{.recording = std::move(recording)};
  if (capture.slurm_job_id) contents.job["slurm_job_id"] = std::to_string(*capture.slurm_job_id);
  return contents;
}

Contents read(Input& input) {
  if (input.stream->peek().starts_with(report_signature)) {
    const std::string report = input.path == "-" ? "REPORT.nsys-rep" : input.path;
    throw InputError(fmt::format(
        "{}: is an Nsight Systems report, which only nsys reads. Export it with 'nsys export "
        "--type sqlite --output {} {}', and give that file",
        input.label(),
        shell_quote(std::filesystem::path(report).replace_extension(".sqlite").string()),
        shell_quote(report)));
  }
  try {
    return read_export(input);
  } catch (const FormatError& error) {
    throw InputError(input.label() + ": " + error.what());
  }
}

bool recognises(Input& input) {
  return input.stream && (input.stream->peek().starts_with(sqlite_signature) ||
                          input.stream->peek().starts_with(report_signature));
}

}  // namespace

Source source() {
  return {.name = source_name,
          .recognises = recognises,
          .read = read,
          .describe = profiles::describe,
          .takes_a_device = true};
}

}  // namespace gpugap::nsight
