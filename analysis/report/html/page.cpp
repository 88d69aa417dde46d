#include "report/html/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/collective_sections.hpp"
#include "report/html/findings.hpp"
#include "report/html/frame.hpp"
#include "report/html/provenance.hpp"
#include "report/html/subjects.hpp"
#include "report/run_sections.hpp"
#include "report/sections.hpp"
#include "report/tuning_sections.hpp"
#include "report/verdict_sections.hpp"
#include "results/tuning_facts.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

/// The page must stay small enough to email, so it has only so many comparisons and runs in full.
constexpr std::size_t most_subjects = 24;
constexpr std::size_t most_heat_maps = 8;

/// What the page tells in full.
struct Subjects {
  std::vector<const Verdict*> verdicts;  ///< The worst GPU candidate first.
  RunList alone;                         ///< In no comparison.
  RunList runs;                          ///< Of both.
  std::int64_t left_out = 0;

  std::size_t size() const { return verdicts.size() + alone.size(); }
};

Subjects choose_subjects(const Analysis& analysis) {
  Subjects chosen{.verdicts = worth_detail(analysis)};
  if (chosen.verdicts.empty() && !analysis.verdicts.empty())
    chosen.verdicts = {&analysis.verdicts.back()};
  std::ranges::stable_sort(chosen.verdicts, std::greater(), [](const Verdict* verdict) {
    return std::tuple(verdict->candidate->device == Device::gpu, verdict->matched != false,
                      verdict->ratio);
  });
  chosen.verdicts.resize(std::min(chosen.verdicts.size(), most_subjects));
  chosen.left_out = std::ssize(analysis.verdicts) - std::ssize(chosen.verdicts);

  std::set<const Run*> compared;
  for (const Verdict& verdict : analysis.verdicts)
    compared.insert({verdict.baseline, verdict.candidate});
  std::set<const Run*> told;
  for (const Verdict* verdict : chosen.verdicts)
    told.insert({verdict->baseline, verdict->candidate});
  for (const Run& run : analysis.runs) {
    if (!run.is_remedy() && !compared.contains(&run) && (run.is_timed() || !run.is_loop())) {
      if (chosen.size() < most_subjects) {
        chosen.alone.push_back(&run);
        told.insert(&run);
      } else {
        ++chosen.left_out;
      }
    }
    if (told.contains(&run)) chosen.runs.push_back(&run);
  }
  return chosen;
}

Names headlines(const Analysis& analysis, const Subjects& subjects) {
  constexpr std::size_t most = 3;
  Names lines;
  for (const Crossover& line : analysis.crossovers) {
    if (lines.size() < most) lines.push_back(sentence(line, analysis));
  }
  for (const Device device : {Device::gpu, Device::cpu}) {
    for (const Scaling& series : analysis.scaling) {
      if (lines.size() < most && series.points[0].run->device == device)
        lines.push_back(sentence(series));
    }
  }
  if (!lines.empty()) return lines;
  if (!subjects.verdicts.empty()) return {headline(*subjects.verdicts[0])};
  if (subjects.alone.size() == 1) {
    const Run& run = *subjects.alone[0];
    return {is_tuned_job(run) ? tuned_headline(run, analysis) : headline(run)};
  }
  return {"Nothing to compare: no two runs finished the same work."};
}

/// A part of what `compare` prints, less what the top of the page has said.
Html shared_section(void (*add)(Document&, const Analysis&), const Analysis& analysis,
                    const Names& said = {}) {
  Document document;
  add(document, analysis);
  std::erase_if(document.blocks, [&](const auto& block) {
    if (const auto* heading = std::get_if<Document::Heading>(&block)) return heading->major;
    const auto* paragraph = std::get_if<Document::Paragraph>(&block);
    return paragraph != nullptr && std::ranges::count(said, paragraph->text) > 0;
  });
  return render(document);
}

Html overview(const Analysis& analysis, const Subjects& subjects, const Names& said) {
  Html plots = sweep_plots(analysis);
  if (analysis.verdicts.size() < 2) return plots;
  // Bars invite a comparison, so all of them must be of the same work.
  if (std::ranges::all_of(analysis.verdicts,
                          [&](const Verdict& verdict) {
                            return verdict.baseline == analysis.verdicts[0].baseline &&
                                   verdict.matched != false && !verdict.per_step;
                          }) &&
      subjects.alone.empty()) {
    plots += totals(subjects.runs);
  }
  return plots + shared_section(add_overview, analysis, said);
}

Html in_detail(const Analysis& analysis, const Subjects& subjects, bool headline_said) {
  Html all;
  const auto add = [&](const std::string& title, const Html& content) {
    all += headline_said ? content : tag("div.subject", folded(title, content, all.empty()));
  };
  for (const Verdict* verdict : subjects.verdicts)
    add(headline(*verdict), tell(*verdict, analysis));
  for (const Run* run : subjects.alone) add(headline(*run), tell(*run, analysis));
  if (subjects.left_out > 0) {
    all += tag("p.small", fmt::format("{} more appear only in the tables; gpugap compare and "
                                      "gpugap show give them in full with --format json.",
                                      subjects.left_out));
  }
  return all;
}

Html uncompared(const Analysis& analysis) {
  if (analysis.runs.size() < 2 && (analysis.runs.empty() || analysis.runs[0].is_timed())) return {};
  return shared_section(add_uncompared, analysis);
}

Html heat_maps(const RunList& runs, const Analysis& analysis) {
  Html maps;
  std::size_t count = 0;
  for (const Run* run : runs) {
    const Html map = heat_map(*run, analysis.of(*run));
    if (!map.empty() && count++ < most_heat_maps) maps += part(run->id, map);
  }
  if (count > 0) {
    maps = tag("p.small",
               "The darker a cell, the longer that rank spent in the routine. A slow rank is dark "
               "in its work; "
               "the ranks that it holds up are dark where they wait or exchange.") +
           maps;
  }
  if (count > most_heat_maps)
    maps += tag("p.small", fmt::format("The first {} of {} runs.", most_heat_maps, count));
  return maps;
}

/// A variant that is missing, failed or was skipped changes what the verdict is worth, so it stands
/// beside it.
Html absences(const Analysis& analysis) {
  constexpr std::size_t most = 3;
  Document out;
  for (const std::string& gap : analysis.gaps) out.note("warning", gap);
  std::set<std::string> reasons;
  for (const Run& run : analysis.runs) {
    const bool absent = run.status == Status::failed || run.status == Status::skipped;
    if (absent && !run.is_remedy() && reasons.size() < most && reasons.insert(run.reason).second)
      out.note("warning", headline(run));
  }
  return render(out);
}

std::set<std::string> finding_ids(const Subjects& subjects, const Analysis& analysis) {
  std::set<std::string> ids;
  for (const Verdict* verdict : subjects.verdicts) {
    for (const Finding& finding : verdict->findings) ids.insert(finding.id);
  }
  for (const Run* run : subjects.alone) {
    for (const Finding& finding : analysis.of(*run).findings) ids.insert(finding.id);
  }
  return ids;
}

}  // namespace

std::string report_page(const Loaded& loaded, const Analysis& analysis,
                        const std::string& command) {
  const Subjects subjects = choose_subjects(analysis);
  const Names verdict = headlines(analysis, subjects);
  const bool single = subjects.size() == 1 && subjects.left_out == 0 && analysis.scaling.empty();
  const std::vector<Section> sections{
      {"overview", "Overview", overview(analysis, subjects, verdict)},
      {"scaling", "Scaling",
       scaling_plots(analysis) + shared_section(add_scaling, analysis, verdict)},
      {"collectives", "Collectives", shared_section(add_collectives, analysis)},
      {"costs", "Cost", shared_section(add_costs, analysis)},
      {"detail", single ? "" : "In detail", in_detail(analysis, subjects, single)},
      {"uncompared", "Not compared", uncompared(analysis)},
      {"ranks", "Ranks", heat_maps(subjects.runs, analysis)},
      {"spread", "Spread", sample_spread(subjects.runs) + iteration_plot(subjects.runs)},
      {"catalogue", "What the findings mean", catalogue_entries(finding_ids(subjects, analysis))},
      {"machine", "Machine", machine(subjects.runs)},
      {"reproduce", "Reproduce", reproduction(loaded, command)}};

  return framed(verdict, absences(analysis), sections);
}

}  // namespace gpugap::html
