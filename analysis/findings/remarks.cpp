#include "findings/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "results/statistics.hpp"
#include "support/text.hpp"

namespace gpugap {

bool lost_cpu_time(const Run& run) {
  constexpr double least_share = 0.05;
  return run.is_timed() && core_wait(run) > least_share * *run.wall_s;
}

Names remarks_on(const Run& run, const Advisor& advisor) {
  constexpr double wide_scatter = 0.2;
  constexpr double long_run_s = 10;
  Names remarks = advisor.remarks == nullptr ? Names() : advisor.remarks(run);
  for (const std::string& caveat : run.details.get(facts::caveats).value_or(Names()))
    remarks.push_back(caveat);
  if (!run.passed_over.empty()) {
    remarks.push_back("has data that this version of gpugap does not know, and ignores: " +
                      join(run.passed_over, ", "));
  }
  if (const auto cure = run.details.get(facts::device_not_shown);
      cure && run.device == Device::cpu) {
    const std::string flag = "--as-gpu " + (run.file() == "stdin" ? "-" : shell_quote(run.file()));
    remarks.push_back("does not say whether a GPU was used, and counts as a CPU run. If one was, " +
                      *cure + (contains(*cure, "--as-gpu") ? "" : ", or say so with " + flag));
  }
  if (!run.is_timed()) return remarks;
  if (run.coverage.sees_threads && run.ranks && run.threads && run.cores &&
      *run.ranks * *run.threads > *run.cores) {
    remarks.push_back(fmt::format("ran {} of {} on only {}", counted(*run.ranks, "rank"),
                                  counted(*run.threads, "thread"), counted(*run.cores, "core")));
  }
  if (run.details.has(facts::collectives_per_pass) && run.gpus > 0 && run.ranks > run.gpus)
    remarks.emplace_back(
        "has ranks that share a GPU, so it says little about an exchange between GPUs");
  if (lost_cpu_time(run)) {
    remarks.push_back(fmt::format(
        "waited for a core during {:.0f}% of its time, since other processes ran on its "
        "cores. That counts as noise; run it again on an idle node",
        100 * core_wait(run) / *run.wall_s));
  }
  if (run.details.holds(facts::fft_library_unrecorded)) {
    remarks.emplace_back(
        "does not record its FFT library, and may have used gpugap's own, which is faster than "
        "FFTW. Run it again for a fair baseline");
  }
  if (const auto asked = run.details.get(facts::precision_asked)) {
    remarks.push_back(fmt::format(
        "ran in fp32, since gpugap has no faster {} for this work on this CPU", *asked));
  }
  if (const double scatter = spread(run.samples_s) / *run.wall_s; scatter > wide_scatter)
    remarks.push_back(fmt::format("has samples that scatter by {:.0f}%", 100 * scatter));
  const auto cpu_s = run.details.get(facts::cpu_s);
  if (run.device == Device::cpu && cpu_s && *cpu_s < *run.wall_s / 2 && run.wall_s > long_run_s) {
    remarks.push_back(
        fmt::format("got only {} of CPU time in {}: it shared its cores, or waited for I/O or MPI",
                    format_seconds(*cpu_s), format_seconds(*run.wall_s)));
  }
  return remarks;
}

Names unchecked_in(const Run& run) {
  Names unchecked = run.details.get(facts::unchecked).value_or(Names());
  if (run.device != Device::gpu || run.status != Status::ok) return unchecked;
  if (!run.details.has(facts::gpu_clock_mhz)) unchecked.emplace_back("the GPU's clock frequency");
  if (!run.gpus) unchecked.emplace_back("how many ranks share a GPU");
  return unchecked;
}

Names unchecked_in(const LaunchSurvey& survey) {
  Names parts;
  if (!survey.has_nvml && !survey.links.empty())
    parts.emplace_back("the PCIe links, and GPUs that no rank sees: there is no NVML");
  if (std::ranges::any_of(survey.ranks, [](const RankView& rank) {
        return rank.own_gpu() != nullptr && rank.own_gpu()->socket < 0;
      }))
    parts.emplace_back("which socket a GPU is attached to: the system does not say");
  return parts;
}

}  // namespace gpugap
