#include "verdict/answer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "advice/advisors.hpp"
#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/one_off.hpp"
#include "findings/explanation.hpp"
#include "findings/preloaded.hpp"
#include "findings/subject.hpp"
#include "results/facts.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

bool is_trace(const Run& run) { return run.coverage.rows == Rows::calls; }

std::string trace_command(const Run& run, const std::string& flags, const std::string& file) {
  return fmt::format("gpugap trace {}-o {} -- {}", flags, file,
                     run.details.get(facts::command).value_or("PROGRAM ARGS..."));
}

std::string counters_command(const Run& run) {
  std::string variables;
  for (const Setting& each : advisor_for(run).for_counters) variables += each.typed() + " ";
  return variables + trace_command(run, "--metrics flops,bytes ", "counters.h5");
}

std::string under_its_launcher(const Run& run) {
  return run.ranks > 1 ? ", under the job's launcher" : "";
}

/// Whether its own kernels take most of its working time, and no counters say how well they do.
bool hides_in_kernels(const Run& run) {
  const Subject subject{run};
  const Routines kernels = subject.calls_where(is_kernel);
  return run.details.get(facts::gpu_vendor).value_or(nvidia_gpu) == nvidia_gpu &&
         !kernels.empty() && subject.seconds(kernels) > subject.working_s() / 3 &&
         std::ranges::none_of(run.routines, was_counted);
}

Answer from_findings(const Run& run, const std::vector<Finding>& findings) {
  const Explanation first = explanations_of(findings).front();
  Answer answer{first.title() + ". " + first.evidence(), first.remedy(), first.saving()};
  if (first.chief().needs_counters) {
    answer.action += " First read its hardware counters, which may show a more specific cause.";
    answer.command = counters_command(run);
  } else if (const auto corrected = advisor_for(run).corrected;
             corrected != nullptr && !is_tuned(run) && !first.settings().empty()) {
    answer.command = corrected(run, first.settings());
  }
  if (answer.command.empty() && !is_tuned(run) && has_a_fix(first.settings())) {
    answer.command = fmt::format("gpugap tune -- {}{}",
                                 run.ranks > 1 ? fmt::format("srun -n {} ", *run.ranks) : "",
                                 run.details.get(facts::command).value_or("PROGRAM ARGS..."));
  }
  return answer;
}

/// What a trace pays once, where no finding holds that.
double start_left_out(const Subject& subject, const std::vector<Finding>& findings) {
  const bool is_told = std::ranges::count(findings, "startup", &Finding::id) > 0;
  return is_told || !subject.has_calls() ? 0 : one_off_loss(subject);
}

/// Amdahl's bound, for a traced CPU run.
std::string prospects_on_a_gpu(const Run& run) {
  double seconds = 0;
  Names parts;
  for (const Routine* top : steps_in(run, nullptr)) {
    if (top->kind != Kind::fft && top->kind != Kind::blas && top->kind != Kind::conv) continue;
    // Plans are made once, on a GPU as well.
    double work_s = *top->wall_s;
    for (const Routine* call : steps_in(run, top))
      work_s -= call->kind == Kind::plan ? call->wall_s.value_or(0) : 0;
    seconds += work_s;
    if (work_s >= 0.005 * *run.wall_s) parts.push_back(top->name + " " + format_seconds(work_s));
  }
  const double rest_s = *run.wall_s - seconds;
  if (parts.empty())
    return "Under 1% of it is seen in calls that have GPU libraries, so a GPU would gain only by a "
           "port of its own code.";
  constexpr double least_rest = 0.01;
  return fmt::format(
      "{:.0f}% of it lies in calls that have GPU libraries ({}). Moving those could save at most "
      "{}{}.",
      100 * seconds / *run.wall_s, join(parts, ", "), format_seconds(seconds),
      rest_s < least_rest * *run.wall_s
          ? ""
          : fmt::format(", and make it {:.2f}x as fast", *run.wall_s / rest_s));
}

/// How to find what the rules did not.
void add_next_step(Answer& answer, const Run& run) {
  std::string step = "To see where its time goes on the GPU and the host, trace it" +
                     under_its_launcher(run) + ".";
  answer.command = trace_command(run, "", name_of(run.device) + "-trace.h5");
  if (hides_in_kernels(run)) {
    step = "To see whether the kernels are as fast as they can be, read their hardware counters" +
           under_its_launcher(run) + ".";
    answer.command = counters_command(run);
  } else if (run.is_loop() || run.coverage.sees_functions) {
    step = "Look at those routines, which the full table breaks down.";
    answer.command = "gpugap show --full " + shell_command({run.loaded_from});
  }
  answer.action += (answer.action.empty() ? "" : " ") + step;
}

std::string largest_losses(const Comparison& comparison) {
  constexpr std::size_t most = 3;
  Names parts;
  for (const Loss& row : comparison.attribution) {
    if (parts.size() < most && row.lost_s > *comparison.gap_s / 10)
      parts.push_back(fmt::format("{} ({})", row.name, format_seconds(*row.lost_s)));
  }
  return comparison.attribution.size() < 2 || parts.empty()
             ? ""
             : " Most is lost in " + join(parts, ", ") + ".";
}

void add_limits_of_a_summary(Answer& answer, const Run& run, bool is_all) {
  answer.cause = fmt::format(
      "A summary shows only the {} in CUDA, and the host's own work may take far longer. Within "
      "that time: {}",
      format_seconds(*run.wall_s), answer.cause);
  if (!is_all) return;
  answer.action = "To see the rest, give the profiler's SQLite export, or trace the program.";
  answer.command = trace_command(run, "", "gpu-trace.h5");
}

/// Where no rule fits, and yet the run cannot be called healthy.
std::optional<Answer> doubts_on(const Run& run) {
  const Subject subject{run};
  if (!is_trace(run) || !subject.on_gpu() || subject.read_counters()) return std::nullopt;
  if (std::ranges::none_of(run.routines,
                           [](const Routine& each) { return each.gpu_s.has_value(); }))
    return Answer{"No findings, but the GPU's work was not recorded.",
                  "Record it again with its kernels."};
  const double working_s = subject.working_s();
  const double idle_s = working_s - run.details.get(facts::gpu_busy_s).value_or(working_s);
  if (idle_s < std::max(working_s, subject.wall() / 2) / 2 ||
      run.ranks > run.gpus.value_or(INT64_MAX))
    return std::nullopt;
  return Answer{
      fmt::format("No known cause fits, but no work is seen on the GPU for {}, {} of the run.",
                  format_seconds(idle_s), subject.percent(idle_s)),
      "Look at the routines in which the host spends that time."};
}

Answer by_itself(const Run& run, const std::vector<Finding>& findings) {
  const bool is_partial = run.details.holds(facts::time_is_partial);
  if (!run.is_timed() && is_partial)
    return {"It cannot be diagnosed: " + run.reason + ".",
            "Give all the tables that the profiler prints."};
  if (!run.is_timed())
    return {"The run has no total time, so it cannot be diagnosed.", "Run it to completion."};
  Answer answer{"No findings.", "Nothing here calls for a change."};
  if (!findings.empty()) {
    answer = from_findings(run, findings);
  } else if (const auto doubts = doubts_on(run)) {
    answer = *doubts;
    answer.is_in_doubt = true;
  } else if (hides_in_kernels(run)) {
    add_next_step(answer, run);
  }
  if (is_partial) add_limits_of_a_summary(answer, run, findings.empty());
  if (is_trace(run) && run.device == Device::cpu &&
      run.details.get(facts::unexplained_s) < *run.wall_s / 2)
    answer.cause += " " + prospects_on_a_gpu(run);
  return answer;
}

}  // namespace

Answer answer_on(const Run& run, const std::vector<Finding>& findings, bool has_hints) {
  Answer answer = by_itself(run, findings);
  if (run.is_timed() && findings.empty() && has_hints)
    answer.action = "Nothing here is sure to help, but the warnings name something to try.";
  if (run.is_timed() && findings.empty() && run.device == Device::gpu && !run.is_loop())
    answer.action += " Only a comparison with a CPU run shows whether the GPU pays off.";
  return answer;
}

Answer answer_on(const Comparison& comparison, const std::vector<Finding>& findings) {
  constexpr double worth_telling = 0.3;
  const Run& run = *comparison.candidate;
  if (!comparison.gap_s && findings.empty())
    return {"A total time is missing, so there is no gap to explain.",
            run.is_timed() && comparison.baseline->is_timed()
                ? "Instead of the summary, give the profiler's SQLite export, or a trace."
                : "Run both to completion."};
  Answer answer = by_itself(run, findings);
  if (!comparison.gap_s) return answer;
  answer.unexplained_s = 0;
  if (comparison.outcome != Outcome::slower) return answer;

  const double gap_s = *comparison.gap_s;
  double rest_s = gap_s;
  for (const Explanation& each : explanations_of(findings)) rest_s -= each.lost_s().value_or(0);
  const double start_s =
      findings.empty() ? 0 : start_left_out({run, comparison.baseline}, findings);
  if (start_s > gap_s / 10 && rest_s > gap_s / 10)
    answer.cause +=
        fmt::format(" A further {} is lost in start-up, a one-off cost.", format_seconds(start_s));
  rest_s -= start_s;
  answer.unexplained_s = std::max(rest_s, 0.0);
  if (comparison.matched == false) {
    const std::string other_work =
        "The two runs did different work, so their gap says nothing about either.";
    answer.cause =
        findings.empty() ? other_work + " It stays unexplained." : answer.cause + " " + other_work;
    if (findings.empty()) answer.action = "Compare runs of the same input.";
    return answer;
  }
  if (findings.empty()) {
    answer = {fmt::format("No known cause fits, so all {} of the gap is unexplained.{}",
                          format_seconds(gap_s), largest_losses(comparison))};
    answer.unexplained_s = gap_s;
    add_next_step(answer, run);
  } else if (rest_s > worth_telling * gap_s) {
    answer.cause += fmt::format(" Of the gap, {} ({:.0f}%) is unexplained.", format_seconds(rest_s),
                                100 * rest_s / gap_s);
    if (answer.command.empty() && !run.is_loop() && (!is_trace(run) || hides_in_kernels(run)))
      add_next_step(answer, run);
  }
  return answer;
}

}  // namespace gpugap
