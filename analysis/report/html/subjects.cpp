#include "report/html/subjects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/cells.hpp"
#include "report/html/figures.hpp"
#include "report/html/findings.hpp"
#include "report/html/routine_tables.hpp"
#include "report/run_sections.hpp"
#include "report/sections.hpp"
#include "report/verdict_sections.hpp"
#include "support/text.hpp"

namespace gpugap::html {
namespace {

Html card(const std::string& style, const std::string& role, const std::string& value,
          const std::string& name, const std::string& note) {
  return tag("div.card." + style, tag("div.role", role) + tag("div.large", value) +
                                      tag("div.name", name) + tag("div.small", note));
}

Html side_card(const std::string& side, const Run& run) {
  return card(side, side, run.is_timed() ? cell(run.wall_s) : "no total", run.id,
              resources_of(run));
}

/// What the remedies measured, or else where to look first.
Html advice_card(const Verdict& verdict, const Diagnosis& candidate) {
  Parameters changes;
  const Run* best = nullptr;
  for (const Run* tried : candidate.remedies) {
    if (!tried->remedy.kept || !tried->is_timed()) continue;
    changes = changes.with(tried->remedy.changes);
    best = tried;
  }
  if (best != nullptr && verdict.candidate->is_timed()) {
    Names keys;
    for (const auto& [key, value] : changes) keys.push_back(key + "=" + to_label(value));
    return card("remedy", "with remedies, measured", cell(best->wall_s),
                fmt::format("{:.2f}x as fast", *verdict.candidate->wall_s / *best->wall_s),
                join(keys, ", "));
  }
  if (verdict.findings.empty() || !verdict.findings[0].remedy.saves_s) return {};
  const Finding& first = verdict.findings.front();
  const bool measured = first.remedy.basis == Basis::measured;
  return card("remedy", measured ? "with the remedy, measured" : "with the remedy, at best",
              cell(Seconds(*verdict.candidate->wall_s - *first.remedy.saves_s)), first.id,
              measured ? "" : "an estimate");
}

Html remedies_tried(const Run& run, const Analysis& analysis, const Run* baseline) {
  Document trials;
  add_remedies_tried(trials, run, analysis, baseline);
  return part("The sequence of remedies", kept_remedies(run, analysis, baseline)) + render(trials);
}

Html pictures_of(const Run& run) {
  return part("Timeline of " + run.id, timeline(run)) +
         part("Flame graph of " + run.id, flame_graph(run));
}

/// Moves the notes that have one of `labels` into a document of their own.
Document take(Document& notes, const Names& labels) {
  Document taken;
  std::erase_if(notes.blocks, [&](const auto& block) {
    const auto* note = std::get_if<Document::Paragraph>(&block);
    if (note == nullptr || std::ranges::count(labels, note->label) == 0) return false;
    taken.blocks.push_back(block);
    return true;
  });
  return taken;
}

}  // namespace

Html tell(const Verdict& verdict, const Analysis& analysis) {
  const Run& baseline = *verdict.baseline;
  const Run& candidate = *verdict.candidate;
  Document notes;
  add_verdict_notes(notes, verdict, analysis);
  take(notes, {"baseline", "candidate"});  // The cards say it.
  const Document cautions = take(notes, {"note", "warning", "cost", "not seen"});
  return answer_box(verdict.answer, candidate, verdict.findings) +
         tag("div.cards", side_card("baseline", baseline) + side_card("candidate", candidate) +
                              advice_card(verdict, analysis.of(candidate))) +
         render(cautions) + part(attribution_title(verdict), waterfall(verdict)) +
         further_findings(verdict.findings) +
         remedies_tried(candidate, analysis, baseline.is_timed() ? &baseline : nullptr) +
         pictures_of(candidate) + pictures_of(baseline) + routine_tables(verdict) +
         part("How the candidate ran", render(notes));
}

Html tell(const Run& run, const Analysis& analysis) {
  const Diagnosis& diagnosis = analysis.of(run);
  Document notes;
  add_run_notes(notes, run, analysis);
  const Document cautions = take(notes, {"note", "warning", "not seen"});
  return answer_box(diagnosis.answer, run, diagnosis.findings) + render(cautions) +
         part("Where the time went", breakdown(run)) + further_findings(diagnosis.findings) +
         remedies_tried(run, analysis, nullptr) + pictures_of(run) + routine_tables(run) +
         part("How it ran", render(notes));
}

}  // namespace gpugap::html
