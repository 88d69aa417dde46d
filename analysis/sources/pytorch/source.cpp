#include "sources/source.hpp"

#include <fmt/format.h>

#include "results/facts.hpp"
#include "sources/profiles/sweep.hpp"
#include "sources/pytorch/events.hpp"
#include "support/error.hpp"

// The traces of PyTorch's profiler.
namespace gpugap::pytorch {
namespace {

using namespace profiles;

constexpr const char* source_name = "pytorch";

GpuModel gpu_in(const Parameters& header, std::int64_t device, bool is_nvidias) {
  // The list has only the GPUs that the process sees, which AMD's numbers may not count from 0.
  std::string entry = fmt::format("deviceProperties.{}.", device);
  if (!header.contains(entry + "name")) entry = "deviceProperties.0.";
  const auto number = [&](const char* key) {
    return is_nvidias ? header.find_as<std::int64_t>(entry + key).value_or(0) : 0;
  };
  return {.name = header.find_as<std::string>(entry + "name").value_or(""),
          .generation = number("computeMajor"),
          .processors = number("numSms"),
          .threads = number("maxThreadsPerMultiprocessor"),
          .registers = number("regsPerMultiprocessor"),
          .shared_bytes = number("sharedMemPerMultiprocessor")};
}

void note_blind_spots(Run& run, const EventReader& seen, const Process& process) {
  RunDetails& details = run.details;
  if (!seen.has_functions) {
    details.append(facts::unseen, "Python's functions, which need with_stack=True.");
    details.set(facts::unprinted_routines, Names{"io"});
  }
  if (run.device != Device::gpu) return;
  if (!seen.has_functions) details.append(facts::unchecked, "waiting for files, and compiling");
  if (!seen.has_shapes) details.append(facts::unchecked, "the operators' sizes");
  if (process.gpus.empty()) {
    details.append(facts::unseen,
                   "Kernels and copies, which need ProfilerActivity.CUDA. An operator's time is "
                   "then that of launching them, or of waiting for earlier ones.");
    details.append(facts::unchecked, "the GPU's work");
  }
}

/// Without the profiler's own start and stop, in which the GPU is idle too.
Interval window_of(const EventReader& seen, const EventLog& log) {
  constexpr Time longest_start = 100'000'000;
  Interval window = log.window(std::nullopt);
  const Process& process = log.processes()[0];
  if (seen.steps > 0 || (seen.has_operators && process.launch_calls == 0)) {
    window.end = std::max({seen.steps > 0 ? seen.last_step_ends : seen.last_operator_ends,
                           process.last_work, window.start + 1});
  }
  const Time start = log.window(seen.window).start;
  if (seen.steps == 0 && window.start - start > longest_start) window.start = start;
  return window;
}

Recording recording_of(const Input& input, const Parameters& header, const EventReader& seen,
                       EventLog& log) {
  if (!seen.is_pytorchs)
    throw FormatError(
        "it is a Chrome trace, but has no operators or kernels of PyTorch's profiler");
  SweepSettings settings{.window = window_of(seen, log), .may_hold_start = seen.steps == 0};
  log.sort();
  const Process& process = log.processes()[0];
  Recording recording{.run = run_named(input.label(), source_name)};
  Run& run = recording.run;
  run.program = "PyTorch";
  if (seen.has_accelerator || process.launch_calls > 0) run.device = Device::gpu;
  settle_unshown_device(
      run, input.device,
      header.contains("deviceProperties.0.name") && process.first_call == INT64_MAX
          ? "profile it with ProfilerActivity.CUDA"
          : "");
  if (run.device == Device::gpu) {
    settings.operators_use_gpu = true;
    if (!seen.vendor.empty()) run.details.set(facts::gpu_vendor, seen.vendor);
    settings.gpu =
        gpu_in(header, process.gpus.empty() ? 0 : *process.gpus.begin(), seen.vendor == nvidia_gpu);
    describe_gpu(run, settings.gpu);
  }
  if (seen.steps > 0) run.parameters[keys::steps.name] = seen.steps;
  run.ranks = header.find_as<std::int64_t>("distributedInfo.world_size");
  note_blind_spots(run, seen, process);

  RecordedRank& rank = recording.ranks.emplace_back(
      RecordedRank{sweep(log, 0, settings), header.find_as<std::int64_t>("distributedInfo.rank")});
  rank.rank.tally.samples->frameworks = {{Framework::pytorch, 1}};
  settle(rank.rank);
  for (const std::int64_t device : process.gpus) rank.gpus.insert(std::to_string(device));
  const double base_s = seconds_in(header.find_as<std::int64_t>("baseTimeNanoseconds").value_or(0));
  recording.when = {base_s + seconds_in(settings.window.start),
                    base_s + seconds_in(settings.window.end)};
  return recording;
}

Contents read(Input& input) {
  EventLog log;
  EventReader reader(log);
  const Parameters header =
      read_chrome_trace(*input.stream, [&](TraceEvent& event) { reader.take(event); });
  try {
    return {.recording = recording_of(input, header, reader, log)};
  } catch (const FormatError& error) {
    throw InputError(input.label() + ": " + error.what());
  }
}

}  // namespace

Source source() {
  return {.name = source_name,
          .recognises =
              [](Input& input) { return input.stream && is_chrome_trace(input.stream->peek()); },
          .read = read,
          .describe = profiles::describe,
          .takes_a_device = true};
}

}  // namespace gpugap::pytorch
