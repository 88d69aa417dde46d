#include "driver/job.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "cases/run_plan.hpp"
#include "driver/job_file.hpp"
#include "driver/measure.hpp"
#include "driver/stop.hpp"
#include "process/environment.hpp"
#include "results/completeness.hpp"
#include "results/statistics.hpp"
#include "support/error.hpp"
#include "workloads/specs.hpp"

namespace gpugap {
namespace {

/// Equal for two jobs just when they would do the same runs, whatever their comments and spacing.
std::string fingerprint(const std::string& workload, const std::vector<RunRequest>& requests) {
  std::uint64_t hash = 0;
  for (const RunRequest& request : requests) {
    Parameters keys = request.parameters;
    // So that files from before this key can be resumed.
    if (keys.is("fft_library", "fftw")) keys.erase("fft_library");
    for (const char letter : workload + request.id + keys.label()) {
      hash = scramble(hash + static_cast<unsigned char>(letter));
    }
  }
  return fmt::format("{:016x}", hash);
}

/// Thrown on all ranks at once.
struct Stopped {
  int signal;
};

/// Every rank walks through the same steps. Rank 0 alone touches the results file.
class Job {
 public:
  Job(const RunOptions& options, Team& everyone) : options_(options), everyone_(everyone) {}

  void prepare(const RunPlan& plan, GpuProvider& gpus) {
    spec_ = plan.spec;
    requests_ = plan.requests;

    const std::string own =
        fmt::format("{} {}", fingerprint(spec_->name, requests_), options_.no_remedies);
    if (everyone_.all().broadcast(own, 0) != own) {
      throw InputError(options_.case_file + ": the case or its options differ from rank 0's");
    }
    const bool wants_gpu = std::ranges::any_of(requests_, needs_gpu, &RunRequest::parameters);
    launch_.emplace(everyone_, wants_gpu ? &gpus : nullptr);
    for (const RunRequest& request : requests_) refuse_if_impossible(request);
    open_store({{"case_file", options_.case_file},
                {"case", plan.case_text},
                {"case_fingerprint", fingerprint(spec_->name, plan.whole_case)},
                {"command", options_.command},
                {"launch_ranks", std::int64_t{everyone_.all().size()}},
                {"gpugap_version", GPUGAP_VERSION},
                {"started", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}});
    progress_.emplace(is_root(), requests_.size());
  }

  void run_all() {
    try {
      for (const RunRequest& request : requests_) run_variant(request);
    } catch (const Stopped& stopped) {
      stopped_by_ = signal_name(stopped.signal);
    }
    if (store_ && !store_->runs().empty()) store_->save(stopped_by_.empty());
  }

  JobOutcome outcome() const {
    const int if_finished = failed_ ? exit_run_failed : exit_ok;
    const std::string output = results_request(options_).name;
    return {.exit_status = stopped_by_.empty() ? if_finished : exit_stopped,
            .runs = store_ ? store_->runs() : Runs(),
            .gaps = store_ ? gaps_in(store_->results(), output) : Names(),
            .output = output,
            .stopped_by = stopped_by_};
  }

 private:
  bool is_root() const { return everyone_.all().rank() == 0; }

  void refuse_if_impossible(const RunRequest& request) const {
    const PlacedRun placed = launch_->place_run(*spec_, request.parameters);
    if (placed.objection) request.refuse(*placed.objection);
    if (!options_.require_gpu || placed.skipped.empty()) return;
    const bool forgot = placed.placement.workers.empty() && !slurm_job().empty();
    throw UnavailableError(fmt::format(
        "--require-gpu: {} cannot run: {}{}", request.id, placed.skipped,
        forgot ? "; check the job's partition, --gpus-per-node and --ntasks-per-node" : ""));
  }

  void open_store(const Parameters& record) {
    Results summaries;
    if (is_root()) {
      Names planned;
      for (const RunRequest& request : requests_) planned.push_back(request.id);
      summaries.runs = store_.emplace(open_results(options_, record, planned)).runs();
      for (Run& run : summaries.runs) run.drop_tables();
    }
    done_ = decode_results(everyone_.all().broadcast(encode_results(summaries), 0),
                           results_request(options_).name)
                .runs;
  }

  void stop_if_any_rank_is_asked() {
    const auto signal = static_cast<int>(everyone_.all().max(stop_signal()));
    if (signal != 0) throw Stopped{signal};
  }

  void run_variant(const RunRequest& request) {
    const Run variant = obtain({.id = request.id,
                                .name = request.name,
                                .note = request.note,
                                .parameters = request.parameters,
                                .swept_keys = request.swept_keys});
    if (variant.status == Status::failed) failed_ = true;
    if (variant.is_timed() && tries_remedies(*spec_, request.parameters, options_))
      climb_ladder(variant, request.parameters, seconds_for_remedies(request.parameters), trials());
  }

  /// Measures a run unless an earlier job has, or there is a reason `why_skip`. A remedy comes
  /// with the run that it should beat.
  Run obtain(Run run, const Run* to_beat = nullptr, const std::string& why_skip = "") {
    progress_->begin(run.id, run.is_remedy());
    if (const Run* earlier = find_run(done_, run.id)) {
      progress_->end(*earlier, true);
      return *earlier;
    }
    stop_if_any_rank_is_asked();
    const PlacedRun placed = launch_->place_run(*spec_, run.parameters);
    run.source = driver_source;
    run.program = spec_->name;
    run.version = GPUGAP_VERSION;
    run.device = run.parameters.is("device", "gpu") ? Device::gpu : Device::cpu;
    run.parameters = placed.parameters;
    run.work_keys = spec_->work_keys();
    run.reason = why_skip.empty() ? placed.skipped : why_skip;
    if (run.reason.empty()) {
      run = measure(*launch_, *spec_, placed, std::move(run), *progress_);
      // A run that the signal cut short is no result, and --resume must do it again.
      if (run.status == Status::failed && run.verified != false) stop_if_any_rank_is_asked();
      cross_check(run);
    } else {
      run.status = Status::skipped;
    }
    run.remedy.kept = to_beat != nullptr && beats(run, *to_beat);
    if (run.verified == false) failed_ = true;

    progress_->end(run, false);
    if (store_) store_->add(run);
    run.drop_tables();
    return done_.emplace_back(std::move(run));
  }

  void cross_check(Run& run) const {
    if (!run.answer || !run.is_timed()) return;
    const auto first = std::ranges::find_if(done_, [&](const Run& other) {
      return other.is_timed() && other.answer && other.work() == run.work();
    });
    if (first != done_.end() && !answers_agree(*first->answer, *run.answer)) {
      reject_result(run, fmt::format("it computed {:.13g}, but {} computed {:.13g}", *run.answer,
                                     first->id, *first->answer));
    }
  }

  Trials trials() {
    return {.propose =
                [this](const Run& best) {
                  Headroom headroom =
                      launch_->headroom(*spec_, launch_->place_run(*spec_, best.parameters));
                  headroom.details = best.details;
                  return spec_->remedies(best.parameters, headroom);
                },
            .can_run =
                [this](const Parameters& parameters) {
                  const PlacedRun placed = launch_->place_run(*spec_, parameters);
                  return !placed.objection && placed.skipped.empty();
                },
            .measure = std::bind_front(&Job::obtain, this)};
  }

  const RunOptions& options_;
  Team& everyone_;
  const WorkloadSpec* spec_ = nullptr;
  std::vector<RunRequest> requests_;
  std::optional<Launch> launch_;
  std::optional<Progress> progress_;
  std::optional<ResultsStore> store_;
  Runs done_;  ///< Without their tables, on every rank.
  bool failed_ = false;
  std::string stopped_by_;
};

}  // namespace

EarlyPlan plan_early(const RunOptions& options) {
  return std::async(std::launch::deferred, plan_runs, options, std::cref(workload_specs()));
}

bool works_in_threads(const EarlyPlan& plan) {
  try {
    return plan.get().spec->works_in_threads;
  } catch (const std::exception&) {
    return false;
  }
}

JobOutcome run_job(const RunOptions& options, const EarlyPlan& plan, Team& everyone,
                   GpuProvider& gpus) {
  Job job(options, everyone);
  const auto failure = everyone.attempt([&] {
    job.prepare(plan.get(), gpus);
    job.run_all();
  });
  if (!failure) return job.outcome();
  return {.exit_status = failure->is_input_error ? exit_bad_input : exit_run_failed,
          .error = failure->rank == 0
                       ? failure->message
                       : fmt::format("rank {}: {}", failure->rank, failure->message)};
}

}  // namespace gpugap
