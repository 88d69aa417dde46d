#include "report/csv_fields.hpp"
#include "report/energy_notes.hpp"
#include "report/formats.hpp"
#include "report/libraries.hpp"
#include "support/text.hpp"

// One table each, in which the column `row` tells a total from a routine or a finding.
namespace gpugap {
namespace {

using csv::field;
using csv::line;
using csv::marked;

const std::string blank;

std::string sentences_of(const Answer& answer) {
  return std::string(trim(join({answer.cause, answer.action, answer.saving, answer.command}, " ")));
}

/// The header, and a row for each thing that the files lack.
std::string opening(const std::string& header, const Names& gaps) {
  std::string table = header + "\n";
  for (const std::string& gap : gaps) {
    Names fields;
    for (const std::string_view column : split(header, ','))
      fields.emplace_back(column == "row" ? "incomplete" : "");
    table += join(fields, ",") + field(gap) + "\n";
  }
  return table;
}

}  // namespace

std::string runs_to_csv(const Analysis& analysis) {
  std::string table = opening(
      "run,program,device,status,ranks,threads,parameters,row,name,kind,parent,calls,wall_s,cpu_s,"
      "gpu_s,gpu_calls,lost_s,text",
      analysis.gaps);
  for (const Run& run : analysis.runs) {
    const std::string start = line(run.id, run.program, name_of(run.device), name_of(run.status),
                                   run.ranks, run.threads, run.parameters.label());
    const auto add = [&](const char* row, const Routine& r, const std::string& kind, Seconds lost,
                         const std::string& text) {
      table += start + "," +
               line(row, r.name, kind, r.parent, r.calls, r.wall_s, r.cpu_s, r.gpu_s, r.gpu_calls,
                    lost, text) +
               "\n";
    };
    add("total", {.name = run.name, .wall_s = run.wall_s}, blank, std::nullopt, run.reason);
    add("diagnosis", {}, blank, std::nullopt, sentences_of(analysis.of(run).answer));
    if (const std::string energy = energy_in_words(run); !energy.empty())
      add("energy", {}, blank, std::nullopt, energy);
    for (const Routine& routine : run.routines)
      add("routine", routine, name_of(routine.kind), std::nullopt, blank);
    for (const Finding& finding : analysis.of(run).findings) {
      add("finding", {.name = finding.id, .parent = finding.routine, .wall_s = finding.time_s},
          blank, finding.lost_s, finding.evidence + " " + finding.remedy.text());
    }
  }
  return marked(table);
}

std::string analysis_to_csv(const Analysis& analysis) {
  std::string table =
      opening("baseline,candidate,ratio,gap_s,matched,row,name,baseline_s,candidate_s,lost_s,text",
              analysis.gaps);
  for (const Verdict& verdict : analysis.verdicts) {
    const std::string start = line(verdict.baseline->id, verdict.candidate->id, verdict.ratio,
                                   verdict.gap_s, verdict.matched);
    const auto add = [&](const char* row, const Loss& loss, const std::string& text) {
      table += start + "," +
               line(row, loss.name, loss.baseline_s, loss.candidate_s, loss.lost_s, text) + "\n";
    };
    add("total",
        {name_of(verdict.outcome), verdict.scaled_baseline().wall_s, verdict.candidate->wall_s,
         verdict.gap_s},
        join(verdict.warnings, " "));
    add("diagnosis", {}, sentences_of(verdict.answer));
    if (const std::string libraries = libraries_in(verdict); !libraries.empty())
      add("libraries", {}, libraries);
    if (const std::string energy = energy_in_words(verdict); !energy.empty())
      add("energy", {}, energy);
    for (const Loss& row : verdict.attribution) add("attribution", row, blank);
    for (const Loss& row : verdict.routines) add("routine", row, blank);
    for (const Finding& finding : verdict.findings) {
      add("finding", {.name = finding.id, .candidate_s = finding.time_s, .lost_s = finding.lost_s},
          finding.evidence + " " + finding.remedy.text());
    }
  }
  return marked(table);
}

}  // namespace gpugap
