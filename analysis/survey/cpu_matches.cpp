#include "survey/cpu_matches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compare/matching.hpp"
#include "results/facts.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "survey/in_parallel.hpp"
#include "survey/reading.hpp"
#include "survey/summarise.hpp"

namespace gpugap::survey {
namespace {

struct PartOf {
  const Output* output = nullptr;
  Part* part = nullptr;
};

/// Runs with different keys cannot be of the same work, so few pairs need comparing.
std::string coarse_key(const Run& work) {
  Names exact = work.is_specified() ? work.work_keys : work.terms.identifying.value_or(Names());
  exact.emplace_back(keys::atoms.name);
  std::erase_if(exact, [&](const std::string& key) {
    return key == work.terms.rounded || work.parameters.find_as<double>(key);
  });
  return work.program + " " + work.parameters.only(exact).label();
}

/// Those with one key are interchangeable in the choice of a matching CPU run.
std::string fine_key(const Part& part) {
  return fmt::format("{} {} {} {} {}", part.work->parameters.label(), part.nodes.value_or(0),
                     part.cores.value_or(0), part.ranks.value_or(0), part.work->answer.value_or(0));
}

/// How many times the GPU run's hardware a CPU run has. 1 stands for that or less.
double excess_of(const Part& cpu, const Part& gpu) {
  constexpr double about_as_many = 1.5;
  if (cpu.nodes && gpu.nodes)
    return std::max(static_cast<double>(*cpu.nodes) / static_cast<double>(*gpu.nodes), 1.0);
  const auto cores = [](const Part& part) {
    return static_cast<double>(part.cores.value_or(part.ranks.value_or(1)));
  };
  return std::max(cores(cpu) / cores(gpu) / about_as_many, 1.0);
}

/// A faster run on far more hardware is no evidence of waste.
bool is_far_larger(const Part& cpu, const Part& gpu) {
  constexpr std::int64_t cores_of_a_large_node = 256;
  const bool may_be_one_node =
      !(cpu.nodes && gpu.nodes) && !(cpu.nodes > 1) && !(cpu.cores > cores_of_a_large_node);
  return excess_of(cpu, gpu) > 2 && !may_be_one_node;
}

class CpuRuns {
 public:
  void add(PartOf cpu) {
    PartOf& fastest = by_work_[coarse_key(*cpu.part->work)][fine_key(*cpu.part)];
    if (fastest.part == nullptr || cpu.part->time_per_step_s < fastest.part->time_per_step_s)
      fastest = cpu;
  }

  /// The fastest of about the same size, or else the smallest. Null if there is none.
  const PartOf* match_for(const Part& gpu) {
    const std::string key = coarse_key(*gpu.work);
    const auto like = by_work_.find(key);
    if (like == by_work_.end()) return nullptr;
    const auto [entry, is_new] = chosen_.try_emplace(key + fine_key(gpu));
    const PartOf*& best = entry->second;
    if (!is_new) return best;
    const auto order = [&](const PartOf& cpu) {
      return std::pair(excess_of(*cpu.part, gpu), cpu.part->time_per_step_s);
    };
    for (const auto& [layout, cpu] : like->second) {
      if ((best == nullptr || order(cpu) < order(*best)) && !is_far_larger(*cpu.part, gpu) &&
          !differ_in_work(*cpu.part->work, *gpu.work) &&
          match(*cpu.part->work, *gpu.work).matched == true)
        best = &cpu;
    }
    return best;
  }

 private:
  std::map<std::string, std::map<std::string, PartOf>> by_work_;
  std::map<std::string, const PartOf*> chosen_;
};

std::string hardware_of(const Run& run) {
  if (run.nodes > 1) return ", on " + counted(*run.nodes, "node") + ",";
  return run.cores ? ", on " + counted(*run.cores, "core") + "," : "";
}

void judge_by(const Verdict& verdict, const std::string& cpu_run, Judgement& judgement) {
  if (verdict.matched != true || (!verdict.gap_s && !verdict.iterations)) return;
  const auto& common = verdict.iterations;
  const double cpu_s = common ? common->baseline_s : *verdict.scaled_baseline().wall_s;
  const double gpu_s = common ? common->candidate_s : *verdict.candidate->wall_s;
  const double share = verdict.outcome == Outcome::tie ? 0 : std::max(1 - cpu_s / gpu_s, 0.0);
  std::string span = verdict.per_step ? " for the same number of steps" : "";
  if (common) span = fmt::format(" for each of the first {}", counted(common->count, "iteration"));
  judgement = {
      .share = share,
      .reason = fmt::format("The CPU run {}{} takes {}{}, against {}: it would have saved {}.",
                            cpu_run, hardware_of(*verdict.baseline), format_seconds(cpu_s), span,
                            format_seconds(gpu_s),
                            share > 0 ? fmt::format("{:.0f}%", 100 * share) : "nothing"),
      .twin = cpu_run};
  copy_diagnosis(judgement, verdict.findings, verdict.answer);
  if (!common) return;
  judgement.cause = "The job did not finish, so its log has no times that would show a cause.";
  judgement.action = "Run a shorter job to its end, and compare that with the CPU run.";
}

/// Empty if the file has changed, as that of a running job does.
Runs reload(const PartOf& which) {
  try {
    const Runs runs = read_again(*which.output);
    return which.part->index < runs.size() ? with_remedies(runs, which.part->index) : Runs();
  } catch (const InputError&) {
    return {};
  }
}

/// GPU runs that match the same CPU run, which is read once for them.
struct Batch {
  const PartOf* cpu_run;
  std::vector<PartOf> runs;
};

void judge(const Batch& batch) {
  const Runs cpu_run = reload(*batch.cpu_run);
  if (cpu_run.empty()) return;
  for (const PartOf& gpu : batch.runs) {
    const Runs runs = reload(gpu);
    if (runs.empty()) continue;
    const Verdict verdict = verdict_against(cpu_run[0], runs);
    judge_by(verdict, batch.cpu_run->output->file.path, gpu.part->judgement);
  }
}

}  // namespace

void judge_against_cpu_runs(std::vector<Output>& outputs) {
  CpuRuns cpu_runs;
  std::vector<PartOf> gpu_runs;
  for (Output& output : outputs) {
    for (Part& part : output.parts) {
      if (part.work && part.device == Device::gpu) gpu_runs.push_back({&output, &part});
      if (part.work && part.device == Device::cpu && part.time_per_step_s)
        cpu_runs.add({&output, &part});
    }
  }
  constexpr std::size_t largest_batch = 32;
  std::vector<Batch> batches;
  std::map<const PartOf*, std::size_t> latest;
  for (const PartOf& gpu : gpu_runs) {
    const PartOf* cpu_run = cpu_runs.match_for(*gpu.part);
    if (cpu_run == nullptr) continue;
    if (!latest.contains(cpu_run) || batches[latest[cpu_run]].runs.size() == largest_batch) {
      latest[cpu_run] = batches.size();
      batches.push_back({cpu_run});
    }
    batches[latest[cpu_run]].runs.push_back(gpu);
  }
  in_parallel(batches.size(), [&](std::size_t i) { judge(batches[i]); });
}

}  // namespace gpugap::survey
