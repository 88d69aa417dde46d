#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/sections.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

std::string factor(double ratio) {
  return fmt::format("{:.2f}x {}", std::max(ratio, 1 / ratio), ratio >= 1 ? "slower" : "faster");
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
  const std::string caveat = verdict.matched == false ? " But the two did different work." : "";
  if (verdict.outcome == Outcome::tie) {
    return fmt::format("{} and {} tie: {}, within the noise of {}.{}", candidate, base, times,
                       cell(verdict.noise_s), caveat);
  }
  return fmt::format("{} is {} than {}: {}, {} {}.{}", candidate, factor(*verdict.ratio), base,
                     times, format_seconds(std::abs(*verdict.gap_s)),
                     *verdict.gap_s > 0 ? "lost" : "gained", caveat);
}

std::string signed_seconds(const Seconds& seconds) {
  return (seconds > 0.0 ? "+" : "") + cell(seconds);
}

class LossTable {
 public:
  explicit LossTable(const Verdict& verdict)
      : gap_(verdict.gap_s.value_or(0)),
        longest_(
            std::max(verdict.baseline->wall_s.value_or(0), verdict.candidate->wall_s.value_or(0))),
        shares_(verdict.outcome == Outcome::slower) {
    table.header = {"routine", "baseline", "candidate", "lost", "calls"};
    table.alignment = "lrrrr";
    if (shares_) {
      table.header.insert(table.header.end() - 1, "of the gap");
      table.alignment += 'r';
    }
  }

  bool is_large(const Loss& row) const {
    // Large gains and losses inside a row may cancel.
    return std::abs(row.lost_s.value_or(0)) >= 0.01 * longest_ ||
           std::ranges::any_of(row.children, [&](const Loss& child) { return is_large(child); });
  }

  void add(const Loss& row, std::size_t depth) {
    std::string calls;
    if (row.baseline_calls || row.candidate_calls) {
      calls = cell(row.baseline_calls) +
              (row.baseline_calls == row.candidate_calls ? "" : " / " + cell(row.candidate_calls));
    }
    Names cells{std::string(2 * depth, ' ') + row.name, cell(row.baseline_s), cell(row.candidate_s),
                signed_seconds(row.lost_s), calls};
    if (shares_)
      cells.insert(cells.end() - 1,
                   row.lost_s ? fmt::format("{:.1f}%", 100 * *row.lost_s / gap_) : "-");
    table.rows.push_back(std::move(cells));

    const auto tells = [&](const Loss& child) {
      return child.name != other_row && is_large(child);
    };
    if (std::ranges::none_of(row.children, tells)) return;
    for (const Loss& child : row.children) {
      if (is_large(child)) add(child, depth + 1);
    }
  }

  Document::Table table;

 private:
  double gap_, longest_;
  bool shares_;
};

void add_losses(Document& out, const Verdict& verdict) {
  constexpr std::size_t most_overlapping = 5;
  if (verdict.attribution.size() > 1) {
    LossTable rows(verdict);
    for (const Loss& row : verdict.attribution) rows.add(row, 0);
    out.heading("Where the time went");
    out.blocks.emplace_back(std::move(rows.table));
  }
  LossTable rest(verdict);
  std::vector<Loss> overlapping = verdict.routines;
  std::erase_if(overlapping, [&](const Loss& row) {
    const Routine* routine = verdict.candidate->routine(row.name);
    const bool attributed = verdict.gap_s && (routine == nullptr || routine->role != Role::total);
    // A name with a colon is a part of another clock, and would repeat it.
    return attributed || !row.lost_s || !rest.is_large(row) || contains(row.name, ":");
  });
  std::ranges::stable_sort(overlapping, std::greater(),
                           [](const Loss& row) { return std::abs(*row.lost_s); });
  overlapping.resize(
      std::min(overlapping.size(), verdict.gap_s ? most_overlapping : 4 * most_overlapping));
  std::ranges::stable_sort(overlapping, std::greater(), &Loss::lost_s);
  for (const Loss& row : overlapping) rest.add(row, 0);
  if (overlapping.empty()) return;
  out.heading(verdict.gap_s ? "Clocks that cut across these" : "Routines, which may overlap");
  out.blocks.emplace_back(std::move(rest.table));
}

void add_verdict(Document& out, const Verdict& verdict, const Runs& all) {
  const Run& base = *verdict.baseline;
  const Run& candidate = *verdict.candidate;
  out.heading(headline(verdict), true);
  out.note("baseline", base.id + ": " + resources_of(base));
  out.note("candidate", candidate.id + ": " + resources_of(candidate));
  if (!candidate.note.empty()) out.note("note", candidate.note);
  add_method(out, candidate);
  if (base.setup_s && candidate.setup_s) {
    out.note("set-up",
             fmt::format("{} against {}{}", cell(candidate.setup_s), cell(base.setup_s),
                         verdict.passes_to_repay
                             ? ", repaid after " + counted(*verdict.passes_to_repay, "pass")
                             : ""));
  }
  if (verdict.more_calls_s) {
    const double per_call = *verdict.gap_s - *verdict.more_calls_s;
    out.note("calls", fmt::format("{} from {} calls, and {} from {} calls",
                                  signed_seconds(verdict.more_calls_s),
                                  *verdict.more_calls_s >= 0 ? "more" : "fewer",
                                  signed_seconds(per_call), per_call >= 0 ? "slower" : "faster"));
  }
  for (const std::string& warning : verdict.warnings) out.note("warning", warning);
  add_losses(out, verdict);
  add_findings(out, candidate, verdict.findings);
  add_ladder(out, candidate, all, base.is_timed() ? &base : nullptr);
}

std::string sentence(const Crossover& line) {
  const std::string who =
      line.candidate + (line.fixed.empty() ? "" : " with " + line.fixed.label());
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

std::string point_of(const Run& run) { return run.parameters.only(run.swept_keys).label(); }

void add_overview(Document& out, const Analysis& analysis, bool sweep) {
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
    const auto name = [&](const Run& run) {
      const std::string suffix = "[" + point_of(*verdict.candidate) + "]";
      return sweep && run.id.ends_with(suffix) ? run.id.substr(0, run.id.size() - suffix.size())
                                               : run.id;
    };
    const bool decided = verdict.outcome == Outcome::slower || verdict.outcome == Outcome::faster;
    Names row{name(*verdict.candidate),
              cell(verdict.candidate->wall_s),
              name(*verdict.baseline),
              cell(verdict.baseline->wall_s),
              (decided ? factor(*verdict.ratio) : name_of(verdict.outcome)) +
                  (verdict.matched == false ? ", other work" : ""),
              verdict.findings.empty() ? "" : verdict.findings[0].id};
    if (sweep)
      row.insert(row.begin(),
                 point_of(*verdict.candidate).substr(one_key ? keys[0].size() + 1 : 0));
    table.rows.push_back(std::move(row));
  }
  out.heading(analysis.crossovers.empty() ? counted(std::ssize(analysis.verdicts), "comparison")
                                          : "Crossover",
              true);
  for (const Crossover& line : analysis.crossovers) out.say(sentence(line), 1);
  if (!analysis.crossovers.empty()) out.heading("Every point");
  out.blocks.emplace_back(std::move(table));
}

/// A sweep is told in full at each variant's last point, and where a finding first appears.
std::vector<const Verdict*> worth_detail(const Analysis& analysis) {
  std::vector<const Verdict*> chosen;
  std::set<std::pair<std::string, std::string>> told;
  for (auto verdict = analysis.verdicts.rbegin(); verdict != analysis.verdicts.rend(); ++verdict) {
    const Run& run = *verdict->candidate;
    bool news =
        run.swept_keys.empty() || (run.device == Device::gpu && told.emplace(run.name, "").second);
    for (const Finding& finding : verdict->findings)
      news = told.emplace(run.name, finding.id).second || news;
    if (news) chosen.insert(chosen.begin(), &*verdict);
  }
  return chosen;
}

void add_uncompared(Document& out, const Analysis& analysis) {
  std::set<const Run*> compared;
  for (const Verdict& verdict : analysis.verdicts)
    compared.insert({verdict.baseline, verdict.candidate});
  Document::Table table{.header = {"run", "outcome"}, .alignment = "ll"};
  std::vector<const Run*> alone;
  std::map<std::pair<std::string, std::string>, std::size_t> row_of_reason;
  for (const Run& run : analysis.runs) {
    if (run.is_remedy() || compared.contains(&run)) continue;
    if (run.is_timed() || run.source != Source::driver) alone.push_back(&run);
    if (run.is_timed()) {
      table.rows.push_back({run.id, cell(run.wall_s) + "; no other run did this work"});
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
  // Many people have only the slow run. It still gets its diagnosis.
  if (alone.size() == 1 && analysis.verdicts.empty()) add_run(out, *alone[0], analysis.runs);
}

}  // namespace

Document describe_analysis(const Analysis& analysis) {
  Document out;
  const bool sweep = std::ranges::any_of(
      analysis.verdicts, [](const Verdict& v) { return !v.candidate->swept_keys.empty(); });
  if (analysis.verdicts.size() > 1) add_overview(out, analysis, sweep);
  if (analysis.verdicts.size() == 1) {
    add_verdict(out, analysis.verdicts[0], analysis.runs);
  } else {
    for (const Verdict* verdict : worth_detail(analysis)) add_verdict(out, *verdict, analysis.runs);
  }
  add_uncompared(out, analysis);
  return out;
}

}  // namespace gpugap
