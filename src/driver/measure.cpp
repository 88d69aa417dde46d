#include "driver/measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/breakdown.hpp"
#include "driver/clock_watch.hpp"
#include "driver/kokkos_scope.hpp"
#include "driver/run_meter.hpp"
#include "driver/stop.hpp"
#include "exchange/nccl.hpp"
#include "exchange/transport.hpp"
#include "platform/host.hpp"
#include "platform/run_queue.hpp"
#include "results/facts.hpp"
#include "results/results_file.hpp"
#include "results/statistics.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "timing/sampler.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

void add_rates(Run& run) {
  const double seconds = run.wall_s.value();
  if (const auto count = run.details.get(facts::operations))
    run.details.set(facts::tflop_per_s, *count / seconds / 1e12);
  if (const auto count = run.details.get(facts::bytes))
    run.details.set(facts::gb_per_s, *count / seconds / 1e9);
  for (Routine& routine : run.routines) {
    const auto bytes = routine.details.get(facts::routine::bytes_per_call);
    const Seconds busy_s = routine.gpu_s ? routine.gpu_s : routine.wall_s;
    if (bytes && busy_s > 0.0)
      routine.details.set(facts::routine::gb_per_s,
                          *bytes * static_cast<double>(routine.calls.value_or(0)) / *busy_s / 1e9);
  }
}

/// One working rank's part in a run.
class Measurement {
 public:
  Measurement(Launch& launch, const WorkloadSpec& spec, const PlacedRun& placed, Communicator ranks,
              const Progress& progress)
      : launch_(launch),
        spec_(spec),
        placed_(placed),
        own_(placed.placement.workers[ranks.rank()]),
        ranks_(ranks),
        progress_(progress) {}

  void fill(Run& run) {
    try {
      measure(run);
    } catch (const Skip& skip) {
      run.status = Status::skipped;
      run.reason = skip.reason;
    }
  }

 private:
  void measure(Run& run) {
    const Binding binding = launch_.bind(own_, placed_.placement.threads);
    progress_.step("setting up");
    const RunDetails surroundings = set_up_gpu_affinity();
    double start = steady_seconds();
    device_ = &launch_.device(own_);
    const double opened = steady_seconds();
    const double link_rate = share_of_link();
    start += steady_seconds() - opened;  // Waking a link is no part of the set-up.
    if (transport_kind(placed_.parameters, *device_) == TransportKind::nccl)
      skip_if(ranks_, nccl::why_absent());
    refuse_if_too_large();
    take_libraries();  // Those of earlier runs.
    if (placed_.parameters.is("backend", "kokkos"))
      kokkos_.emplace(ranks_, *device_, placed_.placement.threads);
    workload_ = make_workload(spec_.name, {placed_.parameters, ranks_, *device_, launch_.host(),
                                           profile_, launch_.node_of(own_.rank), link_rate});
    const double cold_pass_s = time_passes(1);
    run.setup_s = ranks_.max(steady_seconds() - start);

    progress_.step("sampling");
    const double limit = placed_.parameters.number("max_seconds");
    const auto [samples, conditions] = sample(cold_pass_s, limit);
    const auto [timeline, energy] = measure_routines_and_energy(samples, limit);
    const RunDetails libraries = take_libraries();  // The check uses others.
    progress_.step("checking");
    const Check check = workload_->check();

    run.parameters = run.parameters.with(workload_->choices());
    run.details = launch_.machine();
    for (const RunDetails& more :
         {device_->versions(), libraries, surroundings, conditions, energy, check.details})
      run.details.add(more);
    if (kokkos_) kokkos_->describe(run);
    run.details.annotate({{"passes_per_sample", samples.passes_each}});
    run.verified = check.fault.empty();
    run.answer = check.answer;
    run.samples_s = samples.seconds;
    run.wall_s = median(samples.seconds);
    gather_breakdown(ranks_, timeline, binding, run);
    add_rates(run);
    if (!check.fault.empty()) return reject_result(run, check.fault);
    run.details.add(workload_->explain(*run.wall_s));
  }

  /// The routines' times, and the energy of a pass.
  std::pair<Timeline, RunDetails> measure_routines_and_energy(const Samples& samples,
                                                              double limit) {
    const int timed_samples = breakdown_sample_count(samples, limit);
    const double pass_s = median(samples.seconds);
    Timeline timeline;
    const auto time_routines = [&] {
      progress_.step("timing the routines");
      timeline = median_timeline(samples.passes_each, timed_samples);
      return static_cast<double>(samples.passes_each * timed_samples);
    };
    const double window_s = energy_window_of_case(limit);
    if (window_s == 0) {
      time_routines();
      return {timeline, {}};
    }
    RunMeter meter(ranks_, placed_.placement, watched_ ? own_.gpu : "",
                   launch_.processes_on(own_.gpu));
    RunDetails energy;
    // Passes this long are not worth making again, and the timers do not lengthen them.
    if (meter.has_counters() && pass_s >= window_s) {
      energy = meter.energy_in(time_routines);
    } else {
      if (meter.has_counters())
        energy = meter.energy_in([&] { return pass_for(window_s, pass_s); });
      time_routines();
    }
    return {timeline, energy};
  }

  /// Returns how many passes that took.
  double pass_for(double seconds, double pass_s) {
    progress_.step("measuring the energy");
    double passes = 0;
    for (double spent_s = 0; spent_s < seconds;) {
      const double more = std::ceil((seconds - spent_s) / pass_s);
      spent_s += time_passes(std::llround(more));
      passes += more;
    }
    return passes;
  }

  RunDetails take_libraries() {
    Parameters record;
    Names titles;
    for (Backend* backend : {device_, &launch_.host()}) {
      for (const Library* library : backend->take_used_libraries()) {
        if (record.emplace(library->key, library->version).second) titles.push_back(library->title);
      }
    }
    RunDetails details{{facts::libraries, titles}};
    details.annotate(record);
    return details;
  }

  double share_of_link() {
    if (own_.gpu.empty()) return 0;
    const auto users = std::ranges::count(placed_.placement.workers, own_.gpu, &Assignment::gpu);
    return launch_.link(own_).bytes_per_second() / static_cast<double>(users);
  }

  /// Notes how this rank reaches its GPU, and puts its memory there if the case says so.
  RunDetails set_up_gpu_affinity() {
    if (own_.gpu.empty()) return {};
    const auto& workers = placed_.placement.workers;
    if (std::ranges::find(workers, own_.gpu, &Assignment::gpu)->rank == own_.rank)
      watched_ = nvml::Device::find(own_.gpu);

    const Topology& topology = launch_.topology();
    const auto node = numa_node_of_device(launch_.own_gpu(own_).pci_address);
    const auto socket = topology.socket_of_numa_node(node.value_or(-1));
    if (placed_.parameters.is("numa", "gpu")) {
      if (node) memory_policy_ = topology.place_memory(*node);
      skip_if(
          ranks_,
          memory_policy_
              ? ""
              : "numa = \"gpu\": the GPU's NUMA node is unknown, or memory cannot be bound to it");
    }
    const double far = ranks_.sum(
        socket && std::ranges::count(topology.sockets_of(own_.cpus), *socket) == 0 ? 1 : 0);
    if (ranks_.max(socket ? 1 : 0) == 0) return {};
    return {{facts::ranks_far_from_gpu, static_cast<std::int64_t>(far)}};
  }

  /// With what the GPU's clocks and the host's scheduler did meanwhile.
  std::pair<Samples, RunDetails> sample(double cold_pass_s, double limit) {
    ClockWatch watch(watched_);
    RunQueueWatch run_queue;
    std::vector<ClockWatch::Span> spans;
    std::vector<double> undisturbed_s;
    const auto timed = [&](std::int64_t passes) {
      run_queue.take_longest_wait();
      const double start = steady_seconds();
      const double seconds = time_passes(passes);
      spans.push_back({start, steady_seconds()});
      const double waited_s = std::min(ranks_.max(run_queue.take_longest_wait()), seconds);
      undisturbed_s.push_back((seconds - waited_s) / static_cast<double>(passes));
      return seconds;
    };
    const Samples samples = take_samples(timed, cold_pass_s, limit);
    const auto warm_up = std::ssize(spans) - std::ssize(samples.seconds);
    spans.erase(spans.begin(), spans.begin() + warm_up);
    RunDetails conditions = watch.finish(ranks_, spans);
    // Threads that outnumber their cores wait for each other, which is the layout's own cost.
    const Placement& placement = placed_.placement;
    if (run_queue.is_known() &&
        std::ssize(placement.workers) * placement.threads <= placement.cores) {
      conditions.set(
          facts::core_wait_s,
          median(samples.seconds) - median({undisturbed_s.begin() + warm_up, undisturbed_s.end()}));
    }
    return {samples, conditions};
  }

  void refuse_if_too_large() {
    const MemoryNeed need = spec_.memory(placed_.parameters);
    const auto& workers = placed_.placement.workers;
    const auto neighbours = std::ranges::count_if(workers, [&](const Assignment& other) {
      return launch_.node_of(other.rank) == launch_.node_of(own_.rank);
    });
    const auto refuse_over = [](double needed, double free, const std::string& where) {
      if (needed <= free) return;
      throw UnavailableError(fmt::format("needs about {} of {}, and {} are free",
                                         format_bytes(needed), where, format_bytes(free)));
    };
    ranks_.wait();  // Every context exists, and no array does yet.
    refuse_over(
        need.device * static_cast<double>(std::ranges::count(workers, own_.gpu, &Assignment::gpu)),
        device_->free_memory(), "device memory");
    if (const auto free = available_host_memory()) {
      // Rounded, so that the ranks of a node agree on the message.
      constexpr double grain = 1 << 24;
      refuse_over(need.host * static_cast<double>(neighbours), std::ceil(*free / grain) * grain,
                  "host memory on " + host_name());
    }
    ranks_.wait();
  }

  double time_own_passes(std::int64_t passes) {
    stop_if_asked();
    device_->synchronize();
    ranks_.wait();
    const double start = steady_seconds();
    for (std::int64_t pass = 0; pass < passes; ++pass) workload_->pass();
    workload_->finish_passes();
    device_->synchronize();
    return steady_seconds() - start;
  }

  double time_passes(std::int64_t passes) { return ranks_.max(time_own_passes(passes)); }

  Timeline median_timeline(std::int64_t passes, int samples) {
    const auto count = static_cast<double>(passes);
    std::vector<std::pair<double, Timeline>> timelines;
    for (int sample = 0; sample < samples; ++sample) {
      profile_.start_recording(device_->clock());
      const double seconds = time_own_passes(passes);
      Timeline timeline{seconds / count, profile_.routines(), profile_.stop_recording()};
      for (RoutineTimes& each : timeline.times) {
        each = {each.wall_s / count, each.gpu_s / count, each.calls / count,
                each.gpu_calls / count};
      }
      timelines.emplace_back(ranks_.max(seconds), std::move(timeline));
    }
    std::ranges::stable_sort(timelines, {}, &std::pair<double, Timeline>::first);
    return timelines[samples / 2].second;
  }

  Launch& launch_;
  const WorkloadSpec& spec_;
  const PlacedRun& placed_;
  const Assignment& own_;
  Communicator ranks_;
  const Progress& progress_;
  Backend* device_ = nullptr;
  std::optional<nvml::Device> watched_;  ///< By the first rank on each GPU.
  std::shared_ptr<void> memory_policy_;
  std::optional<KokkosScope> kokkos_;
  Profile profile_;
  std::unique_ptr<Workload> workload_;
};

/// Hands the first worker's record to rank 0 whole, and to the others without its tables.
Run share(const Communicator& everyone, Run run, int first_worker) {
  if (everyone.size() == 1) return run;
  Results sent;
  if (everyone.rank() == first_worker) {
    sent.runs = {run};
    if (first_worker == 0) sent.runs[0].drop_tables();
  }
  const std::string image = everyone.broadcast(encode_results(sent), first_worker);
  if (everyone.rank() != first_worker) run = decode_results(image, "a run's record").runs.at(0);
  if (everyone.rank() != 0) run.drop_tables();
  return run;
}

}  // namespace

Run measure(Launch& launch, const WorkloadSpec& spec, const PlacedRun& placed, Run run,
            const Progress& progress) {
  const Placement& placement = placed.placement;
  run.nodes = placement.nodes;
  run.ranks = std::ssize(placement.workers);
  run.threads = placement.threads;
  run.cores = placement.cores;
  run.gpus = placement.gpus;
  launch.note_gpu_users(placement);

  const Communicator everyone = launch.everyone().all();
  if (const auto team = launch.everyone().part(placement.worker(everyone.rank()) != nullptr)) {
    Run measured = run;
    const auto failure = team->attempt(
        [&] { Measurement(launch, spec, placed, team->all(), progress).fill(measured); });
    if (failure) {
      run.status = Status::failed;
      run.reason =
          failure->on_all_ranks
              ? failure->message
              : fmt::format("rank {}: {}", placement.workers[failure->rank].rank, failure->message);
    } else {
      run = std::move(measured);
    }
  }
  return share(everyone, std::move(run), placement.workers.front().rank);
}

}  // namespace gpugap
