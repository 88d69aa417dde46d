#include "survey/waste.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "findings/catalogue.hpp"
#include "support/text.hpp"

namespace gpugap::survey {
namespace {

/// What a job may spend on modules, staging and its launch, and still be all in its logs.
constexpr double overhead_share = 0.2;
constexpr double overhead_s = 120;

bool is_about_all(double part_s, double whole_s) {
  return whole_s - part_s <= std::max(overhead_share * whole_s, overhead_s);
}

double hours(double seconds) { return seconds / 3600; }

class JobWeigher {
 public:
  JobWeigher(const Evidence& evidence, Count gpus_per_node);
  Job weigh();

 private:
  struct Entry {
    const Output* output;
    const Part* part;

    double seconds() const { return part->seconds.value_or(0); }
    bool is_on_gpu() const { return part->device == Device::gpu; }
  };

  template <class Qualifies>
  double seconds_where(const Qualifies& qualifies) const {
    double sum = 0;
    for (const Entry& entry : entries_) sum += qualifies(*entry.part) ? entry.seconds() : 0;
    return sum;
  }
  double seconds_on_cpu() const { return seconds_where(std::mem_fn(&Part::rules_out_a_gpu)); }
  Count gpus_of(const Part& part) const;
  void count_gpu_hours(const Part& chief);
  double mean_share() const;
  double share_of_the_job();
  void weigh_gpu_runs(const Part& chief);
  void weigh_without_gpu_runs();
  void call_unused(double seconds, const std::string& proof);
  void add_reason(const std::string& sentence) {
    job_.reason += (job_.reason.empty() ? "" : " ") + sentence;
  }

  const AccountedJob* accounted_;
  Count gpus_per_node_;
  Count allotted_;  ///< Above 0.
  bool logs_fit_ = true;
  std::vector<Entry> entries_;  ///< The one that says most comes first.
  Job job_;
};

JobWeigher::JobWeigher(const Evidence& evidence, Count gpus_per_node)
    : accounted_(evidence.accounted),
      gpus_per_node_(gpus_per_node),
      job_{.id = evidence.id, .file = evidence.file} {
  for (const Output* output : evidence.outputs) {
    for (const Part& part : output->parts) {
      entries_.push_back({output, &part});
      if (part.seconds) job_.wall_s = job_.wall_s.value_or(0) + *part.seconds;
      if (accounted_ != nullptr && !is_about_all(accounted_->elapsed_s, part.longest_s.value_or(0)))
        logs_fit_ = false;
    }
  }
  std::ranges::stable_sort(entries_, std::greater(), [](const Entry& entry) {
    const Judgement& judgement = entry.part->judgement;
    return std::tuple(entry.is_on_gpu(), judgement.share.has_value(),
                      judgement.share.value_or(0) * entry.seconds(), entry.seconds());
  });
  if (accounted_ == nullptr) return;
  if (accounted_->gpus > 0) allotted_ = accounted_->gpus;
  job_.wall_s = accounted_->elapsed_s;
  job_.user = accounted_->user;
  job_.account = accounted_->account;
  job_.state = accounted_->state;
  job_.peak_gpu_percent = accounted_->peak_gpu_percent;
  job_.energy_j = accounted_->energy_j;
}

Count JobWeigher::gpus_of(const Part& part) const {
  if (allotted_ || part.gpus) return allotted_ ? allotted_ : part.gpus;
  if (!gpus_per_node_ || !part.nodes || !part.ranks) return std::nullopt;
  return std::min(*part.ranks, *part.nodes * *gpus_per_node_);
}

void JobWeigher::count_gpu_hours(const Part& chief) {
  job_.gpus = gpus_of(chief);
  if (!job_.gpus) return;
  if (accounted_ != nullptr) {
    job_.gpu_hours = static_cast<double>(*job_.gpus) * hours(*job_.wall_s);
    return;
  }
  for (const Entry& entry : entries_) {
    if (!entry.is_on_gpu() || !entry.part->seconds) continue;
    const auto gpus = static_cast<double>(gpus_of(*entry.part).value_or(*job_.gpus));
    job_.gpu_hours = job_.gpu_hours.value_or(0) + gpus * hours(entry.seconds());
  }
}

/// Of the runs that could be judged, by their GPU time.
double JobWeigher::mean_share() const {
  double lost = 0;
  double all = 0;
  for (const Entry& entry : entries_) {
    const auto share = entry.part->judgement.share;
    if (!share) continue;
    const double weight = entry.seconds() * static_cast<double>(gpus_of(*entry.part).value_or(1));
    all += weight;
    lost += weight * *share;
  }
  return all > 0 ? lost / all : *entries_[0].part->judgement.share;
}

/// From that of its runs, which may be only a part of it.
double JobWeigher::share_of_the_job() {
  const double judged_s =
      seconds_where([](const Part& part) { return part.judgement.share.has_value(); });
  // Runs that do not fit into the job one after the other may have shared its time.
  const double cpu_s = seconds_on_cpu();
  const double idle_s = allotted_ && cpu_s + judged_s <= *job_.wall_s ? cpu_s : 0;
  const double span_s =
      accounted_ != nullptr
          ? *job_.wall_s - idle_s
          : seconds_where([](const Part& part) { return part.device == Device::gpu; });
  const auto with_idle_time = [&](double share) {
    return idle_s > 0 ? share + (1 - share) * idle_s / *job_.wall_s : share;
  };
  const double share = with_idle_time(mean_share());
  if (constexpr double visible = 0.005;
      std::abs(share - *entries_[0].part->judgement.share) > visible) {
    add_reason(fmt::format("With its other runs{}, the share is {:.0f}%.",
                           idle_s > 0 ? ", some of which use no GPU" : "", 100 * share));
  }
  if (is_about_all(judged_s, span_s)) return share;
  const bool is_paid_once = job_.finding == "startup";
  add_reason(
      fmt::format("That covers only {} of the job's {}, and {}.", format_seconds(judged_s),
                  format_seconds(span_s),
                  is_paid_once ? "start-up is counted once" : "the rest is assumed to be similar"));
  if (is_paid_once) return with_idle_time(mean_share() * judged_s / span_s);
  job_.judged_s = judged_s;
  return share;
}

void JobWeigher::weigh_gpu_runs(const Part& chief) {
  const Judgement& first = chief.judgement;
  job_.finding = first.finding;
  job_.cause = first.cause;
  job_.action = first.action;
  job_.twin = first.twin;
  job_.reason = first.reason;
  job_.gpus_used = chief.gpus;
  count_gpu_hours(chief);
  if (first.share) {
    job_.basis = first.twin.empty() ? WasteBasis::finding : WasteBasis::twin;
    const double share = share_of_the_job();
    job_.wasted_share = share;
    if (job_.gpu_hours || share == 0) job_.wasted_gpu_hours = share * job_.gpu_hours.value_or(0);
  }
  if (!job_.gpus) {
    add_reason("Its output does not give the number of GPUs; use --sacct or --site.");
  } else if (!allotted_ && !chief.gpus) {
    add_reason("Its GPU count is estimated from the site's GPUs per node.");
  } else if (chief.gpus && chief.gpus < allotted_) {
    add_reason(
        fmt::format("The run used only {} of the {} GPUs allotted, which is not counted as waste.",
                    *chief.gpus, *allotted_));
  }
}

void JobWeigher::call_unused(double seconds, const std::string& proof) {
  const Rule& rule = *find_rule("gpu_unused");
  job_.basis = WasteBasis::gpu_unused;
  job_.wasted_share = seconds / *job_.wall_s;
  job_.wasted_gpu_hours = *job_.wasted_share * *job_.gpu_hours;
  job_.finding = rule.id;
  job_.cause = fmt::format("{}. {}", rule.title, rule.meaning);
  job_.action = rule.remedy;
  job_.reason = proof;
}

void JobWeigher::weigh_without_gpu_runs() {
  std::string silent = "None of its output could be read.";
  if (!entries_.empty())
    silent = entries_[0].part->seconds ? "Its output does not show whether a GPU was used."
                                       : "Its output ends before it shows a time or a GPU.";
  if (!allotted_) {
    const bool is_on_cpu = std::ranges::all_of(
        entries_, [](const Entry& entry) { return entry.part->device == Device::cpu; });
    if (!is_on_cpu && (accounted_ == nullptr || !accounted_->gpus)) return add_reason(silent);
    job_.device = Device::cpu;
    job_.gpus = 0;
    job_.gpu_hours = job_.wasted_gpu_hours = 0;
    return add_reason(accounted_ != nullptr && accounted_->gpus
                          ? "It was allotted no GPU."
                          : "It ran on the CPU. Only the accounting shows whether it held GPUs.");
  }
  job_.gpus = allotted_;
  job_.gpu_hours = static_cast<double>(*allotted_) * hours(*job_.wall_s);
  const double cpu_s = seconds_on_cpu();
  if (accounted_->use == GpuUse::none) {
    job_.device = Device::cpu;
    call_unused(*job_.wall_s,
                "Slurm's accounting shows no GPU utilisation or GPU memory use in any step.");
  } else if (accounted_->use == GpuUse::some) {
    job_.device = Device::gpu;
    add_reason(
        "The accounting shows that its GPUs were used, but no output of a GPU run was found.");
  } else if (cpu_s == 0 || !logs_fit_) {
    add_reason(cpu_s == 0 ? silent : "Its log shows a CPU run.");
  } else if (is_about_all(cpu_s, *job_.wall_s) &&
             seconds_where([](const Part& part) { return !part.rules_out_a_gpu; }) < cpu_s / 10) {
    call_unused(*job_.wall_s,
                "Its log shows a CPU run, but the accounting shows that it held GPUs.");
  } else if (seconds_where([](const Part&) { return true; }) <= *job_.wall_s) {
    call_unused(cpu_s, fmt::format("Its log shows a CPU run for {}. Only that is counted, since "
                                   "the rest of the job may have used the GPUs.",
                                   format_seconds(cpu_s)));
  } else {
    add_reason(silent);
  }
}

Job JobWeigher::weigh() {
  const Part* chief = entries_.empty() ? nullptr : entries_[0].part;
  if (chief != nullptr) {
    job_.file = entries_[0].output->file.path;
    job_.program = chief->program;
    job_.device = chief->device;
  }
  job_.device == Device::gpu ? weigh_gpu_runs(*chief) : weigh_without_gpu_runs();
  if (!logs_fit_) {
    add_reason(
        "The run is longer than the job in the accounting, which may be another start of a "
        "requeued job, or a job on another cluster.");
  }
  return std::move(job_);
}

}  // namespace

Job weigh_job(const Evidence& evidence, Count gpus_per_node) {
  return JobWeigher(evidence, gpus_per_node).weigh();
}

}  // namespace gpugap::survey
