#include "report/verdict_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/answer_sections.hpp"
#include "report/cells.hpp"
#include "report/energy_notes.hpp"
#include "report/libraries.hpp"
#include "report/loss_tables.hpp"
#include "report/sections.hpp"
#include "report/trace_sections.hpp"
#include "results/facts.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::string point_of(const Run& run) { return run.parameters.only(run.swept_keys).label(); }

std::string per_step_headline(const Verdict& verdict) {
  const PerStep& lengths = *verdict.per_step;
  const auto each = [&](const Run& run) {
    return format_seconds(*run.wall_s / static_cast<double>(lengths.candidate_steps));
  };
  const std::string& base = verdict.baseline->id;
  const std::string& candidate = verdict.candidate->id;
  return fmt::format("Per {}, {}: {} against {}.", lengths.name,
                     verdict.outcome == Outcome::tie
                         ? candidate + " and " + base + " tie"
                         : candidate + " is " + ratio_in_words(*verdict.ratio) + " than " + base,
                     each(*verdict.candidate), each(verdict.scaled_baseline()));
}

Names overview_row(const Verdict& verdict, bool sweep) {
  const auto name = [&](const Run& run) {
    const std::string suffix = "[" + point_of(*verdict.candidate) + "]";
    return sweep && run.id.ends_with(suffix) ? run.id.substr(0, run.id.size() - suffix.size())
                                             : run.id;
  };
  return {name(*verdict.candidate),
          cell(verdict.candidate->wall_s),
          name(*verdict.baseline),
          cell(verdict.scaled_baseline().wall_s) + (verdict.per_step ? " (scaled)" : ""),
          outcome_cell(verdict.outcome, verdict.ratio) +
              (verdict.matched == false ? ", different work" : ""),
          verdict.findings.empty() ? "" : verdict.findings[0].id};
}

/// Most verdicts of a sweep stand only in its table, without their warnings.
void add_doubts(Document& out, const Analysis& analysis) {
  std::int64_t disturbed = 0;
  std::int64_t own_fft = 0;
  for (const Run& run : analysis.runs) {
    if (run.is_remedy()) continue;
    if (analysis.of(run).lost_cpu_time) ++disturbed;
    if (run.details.holds(facts::fft_library_unrecorded)) ++own_fft;
  }
  for (const auto& [count, what] :
       {std::pair{disturbed,
                  "had to share cores with other processes, which makes the verdicts less certain"},
        {own_fft, "may have used gpugap's own FFT, which is faster than FFTW"}}) {
    if (count > 0) out.note("warning", fmt::format("{} {}.", counted(count, "run"), what));
  }
}

void add_cost(Document& out, const Verdict& verdict, const Charges& charges) {
  const auto own = charges.cost(*verdict.candidate);
  const auto theirs = charges.cost(verdict.scaled_baseline());
  if (!own || !(theirs > 0.0) || verdict.matched == false) return;
  const double ratio = *own / *theirs;
  const char* how = "It costs";
  if (verdict.outcome == Outcome::faster && ratio > 1) how = "It is faster, but costs more:";
  if (verdict.outcome == Outcome::slower && ratio < 1) how = "It is slower, but costs less:";
  out.note("cost", fmt::format("{} {} what the baseline does.", how, ratio_cell(ratio)));
}

void add_verdict(Document& out, const Verdict& verdict, const Analysis& analysis, Detail detail) {
  const Run& base = *verdict.baseline;
  out.heading(headline(verdict), true);
  add_answer(out, verdict.answer, *verdict.candidate, verdict.findings);
  add_verdict_notes(out, verdict, analysis);
  add_further_findings(out, verdict.findings);
  add_losses(out, verdict, detail);
  add_remedies_tried(out, *verdict.candidate, analysis, base.is_timed() ? &base : nullptr);
}

}  // namespace

std::string attribution_title(const Verdict& verdict) {
  const auto either = [&](const RunFact<bool>& fact) {
    return verdict.baseline->details.holds(fact) || verdict.candidate->details.holds(fact);
  };
  std::string title = either(facts::timers_are_asynchronous)
                          ? "Where the host waited, which need not be where the GPU worked"
                          : "Where the time went";
  if (either(facts::has_self_times)) title += ", in self times";
  if (const auto& lengths = verdict.per_step)
    title += ", over " + counted(lengths->candidate_steps, lengths->name);
  return title;
}

/// Only where fewer or more iterations turn the verdict round.
std::string on_iterations(const Verdict& verdict) {
  const Count base = verdict.baseline->details.get(facts::iterations);
  const Count own = verdict.candidate->details.get(facts::iterations);
  if (verdict.per_step || !(base > 0 && own > 0)) return "";
  const double each = *verdict.ratio * static_cast<double>(*base) / static_cast<double>(*own);
  if ((each > 1) == (verdict.ratio > 1.0)) return "";
  return fmt::format(" But it made {} against {}, and per iteration it is {}.",
                     counted(*own, "iteration"), *base, ratio_in_words(each));
}

std::string headline(const Verdict& verdict) {
  const std::string& base = verdict.baseline->id;
  const std::string& candidate = verdict.candidate->id;
  if (verdict.iterations) {
    const CommonIterations& common = *verdict.iterations;
    return fmt::format(
        "Over the first {}, {} takes {:.2f}x the time of {}: {} against {} per iteration.",
        counted(common.count, "iteration"), candidate, common.candidate_s / common.baseline_s, base,
        format_seconds(common.candidate_s), format_seconds(common.baseline_s));
  }
  if (!verdict.ratio)
    return fmt::format("No verdict on {} against {}: a total is missing.", candidate, base);
  const std::string times =
      fmt::format("{} against {}", cell(verdict.candidate->wall_s), cell(verdict.baseline->wall_s));
  const std::string caveat =
      verdict.matched == false ? " But the two did different work." : on_iterations(verdict);
  if (verdict.per_step) return per_step_headline(verdict) + caveat;
  if (verdict.outcome == Outcome::tie) {
    return fmt::format("{} and {} tie: {}, within the noise of {}.{}", candidate, base, times,
                       cell(verdict.noise_s), caveat);
  }
  return fmt::format("{} is {} than {}: {}, {} {}.{}", candidate, ratio_in_words(*verdict.ratio),
                     base, times, format_seconds(std::abs(*verdict.gap_s)),
                     *verdict.gap_s > 0 ? "lost" : "gained", caveat);
}

std::string label_of(const Verdict& verdict, const Loss& row) {
  for (const Run* run : {verdict.candidate, verdict.baseline}) {
    const Routine* routine = run->coverage.rows == Rows::calls ? run->routine(row.key) : nullptr;
    if (routine != nullptr && routine->name == row.name) return trace_label(*routine);
  }
  return row.name;
}

void add_verdict_notes(Document& out, const Verdict& verdict, const Analysis& analysis) {
  const Run& base = *verdict.baseline;
  const Run& candidate = *verdict.candidate;
  out.note("baseline", base.id + ": " + resources_of(base));
  out.note("candidate", candidate.id + ": " + resources_of(candidate));
  if (const std::string libraries = libraries_in(verdict); !libraries.empty())
    out.note("libraries", libraries);
  if (!candidate.note.empty()) out.note("note", candidate.note);
  add_method(out, candidate);
  add_blind_spots(out, candidate);
  for (const std::string& gap : base.details.get(facts::unseen).value_or(Names()))
    out.note("not seen", "In the baseline: " + gap);
  add_cost(out, verdict, analysis.charges);
  if (const std::string energy = energy_in_words(verdict); !energy.empty())
    out.note("energy", energy);
  if (base.setup_s && candidate.setup_s) {
    out.note("set-up",
             fmt::format("{} against {}{}", cell(candidate.setup_s), cell(base.setup_s),
                         verdict.passes_to_repay
                             ? ", amortised after " + counted(*verdict.passes_to_repay, "pass")
                             : ""));
  }
  const auto speed = [](const Run& run) { return run.details.get(facts::ns_per_day); };
  if (speed(base) && speed(candidate))
    out.note("speed", fmt::format("{} ns/day against {}", *speed(candidate), *speed(base)));
  if (verdict.more_calls_s) {
    const double per_call = *verdict.gap_s - *verdict.more_calls_s;
    out.note("calls", fmt::format("{} from {} calls, and {} from {} calls",
                                  signed_seconds(verdict.more_calls_s),
                                  *verdict.more_calls_s >= 0 ? "more" : "fewer",
                                  signed_seconds(per_call), per_call >= 0 ? "slower" : "faster"));
  }
  for (const std::string& warning : verdict.warnings) out.note("warning", warning);
  add_unchecked(out, candidate, analysis);
}

std::string sentence(const Crossover& line, const Analysis& analysis) {
  const std::string who = (analysis.gaps.empty() ? "" : "In the runs done so far, ") +
                          line.candidate +
                          (line.fixed.empty() ? "" : " with " + line.fixed.label());
  Names earlier(line.earlier_wins.size());
  std::ranges::transform(line.earlier_wins, earlier.begin(), to_label);
  const std::string range =
      fmt::format("{} {} to {}", line.key, to_label(line.smallest), to_label(line.largest));
  if (!line.last_not_won)
    return fmt::format("{} beats the CPU at every size, from {}.", who, range);
  if (!line.wins_from) {
    return earlier.empty()
               ? fmt::format("{} does not beat the CPU at any size, from {}.", who, range)
               : fmt::format("{} beats the CPU only at {} {}.", who, line.key, join(earlier, ", "));
  }
  return fmt::format("{} starts to win at {} {}; at {} it does not.{}", who, line.key,
                     to_label(*line.wins_from), to_label(*line.last_not_won),
                     earlier.empty() ? "" : " It also wins at " + join(earlier, ", ") + ".");
}

void add_overview(Document& out, const Analysis& analysis) {
  const bool sweep = std::ranges::any_of(
      analysis.verdicts, [](const Verdict& v) { return !v.candidate->swept_keys.empty(); });
  Document::Table table{
      .header = {"candidate", "time", "baseline", "time", "verdict", "first finding"},
      .alignment = "lrlrll"};
  const Names& keys = analysis.verdicts[0].candidate->swept_keys;
  const bool one_key =
      keys.size() == 1 && std::ranges::all_of(analysis.verdicts, [&](const Verdict& verdict) {
        return verdict.candidate->swept_keys == keys;
      });
  if (sweep) {
    table.header.insert(table.header.begin(), one_key ? keys[0] : "case");
    table.alignment.insert(0, "l");
  }
  for (const Verdict& verdict : analysis.verdicts) {
    // Transfers and collectives have tables of their own.
    if (verdict.candidate->details.has(facts::work_kind) && verdict.findings.empty()) continue;
    Names row = overview_row(verdict, sweep);
    if (sweep)
      row.insert(row.begin(),
                 point_of(*verdict.candidate).substr(one_key ? keys[0].size() + 1 : 0));
    table.rows.push_back(std::move(row));
  }
  if (table.rows.empty() && analysis.crossovers.empty()) return;
  const bool whole = table.rows.size() == analysis.verdicts.size();
  const std::string title =
      counted(std::ssize(table.rows), "comparison") + (whole ? "" : " with a finding");
  out.heading(analysis.crossovers.empty() ? title : "Crossover", true);
  for (const Crossover& line : analysis.crossovers) out.say(sentence(line, analysis), 1);
  add_libraries(out, analysis.runs);
  add_doubts(out, analysis);
  if (table.rows.empty()) return;
  if (!analysis.crossovers.empty()) out.heading(whole ? "Every point" : title);
  out.blocks.emplace_back(std::move(table));
}

std::vector<const Verdict*> worth_detail(const Analysis& analysis) {
  std::vector<const Verdict*> chosen;
  std::set<std::pair<std::string, std::string>> told;
  for (auto verdict = analysis.verdicts.rbegin(); verdict != analysis.verdicts.rend(); ++verdict) {
    const Run& run = *verdict->candidate;
    const bool is_point = !run.swept_keys.empty() || in_a_series(analysis.scaling, run);
    // Logs have names of their own, so their device stands for the variant.
    const std::string variant = run.is_specified() || !is_point ? run.name : name_of(run.device);
    bool news = !run.details.has(facts::work_kind) &&
                (!is_point || (run.device == Device::gpu && told.emplace(variant, "").second));
    for (const Finding& finding : verdict->findings)
      news = told.emplace(variant, finding.id).second || news;
    if (news) chosen.insert(chosen.begin(), &*verdict);
  }
  return chosen;
}

void add_uncompared(Document& out, const Analysis& analysis) {
  std::set<const Run*> compared;
  for (const Verdict& verdict : analysis.verdicts)
    compared.insert({verdict.baseline, verdict.candidate});
  Document::Table table{.header = {"run", "outcome"}, .alignment = "ll"};

  std::map<std::pair<std::string, std::string>, std::size_t> row_of_reason;
  for (const Run& run : analysis.runs) {
    if (run.is_remedy() || compared.contains(&run) || is_tuned_job(run)) continue;

    if (run.details.has(facts::call_latency_s)) continue;  // It stands in a table already.
    if (run.is_timed()) {
      const char* why = run.made_no_steps() ? "it made no steps" : "no other run did this work";
      table.rows.push_back({run.id, cell(run.wall_s) + "; " + why});
    } else if (const auto [at, is_new] =
                   row_of_reason.emplace(std::pair(run.name, run.reason), table.rows.size());
               is_new) {
      table.rows.push_back(
          {run.id, name_of(run.status) + (run.reason.empty() ? "" : ": " + run.reason)});
    } else {
      table.rows[at->second][0] = run.name + " (several)";
    }
  }
  if (table.rows.empty()) return;
  out.heading(analysis.verdicts.empty() ? "Nothing to compare: no two runs finished the same work."
                                        : "Not compared",
              true);
  out.blocks.emplace_back(std::move(table));
}

Document describe_analysis(const Analysis& analysis, Detail detail) {
  Document out;
  if (analysis.verdicts.size() > 1) add_overview(out, analysis);
  if (analysis.verdicts.size() == 1) {
    add_verdict(out, analysis.verdicts[0], analysis, detail);
  } else {
    for (const Verdict* verdict : worth_detail(analysis))
      add_verdict(out, *verdict, analysis, detail);
  }
  add_uncompared(out, analysis);
  // Many people have only the slow run. It still gets its diagnosis.
  const bool any_timed = std::ranges::any_of(analysis.runs, &Run::is_timed);
  const auto has_figures = [&](const Run& run) {
    return !run.is_remedy() && (any_timed ? run.is_timed() : !run.is_loop()) &&
           !run.made_no_steps();
  };
  const bool is_alone =
      analysis.verdicts.empty() && std::ranges::count_if(analysis.runs, has_figures) == 1;
  for (const Run& run : analysis.runs) {
    if ((is_alone && has_figures(run)) || is_tuned_job(run)) add_run(out, run, analysis, detail);
  }
  return out;
}

}  // namespace gpugap
