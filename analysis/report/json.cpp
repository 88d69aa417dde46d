#include "report/energy_notes.hpp"
#include "report/formats.hpp"
#include "report/json_values.hpp"
#include "report/libraries.hpp"
#include "results/energy.hpp"
#include "results/facts.hpp"
#include "results/tuning_facts.hpp"

// These fields are a public interface: add to them, and change none.
namespace gpugap {
namespace {

Json settings_json(const Advice& advice) {
  Json object = Json::object();
  for (const Setting& each : advice.settings()) object[each.name] = json_of(each.value);
  return object;
}

Json finding_json(const Finding& finding) {
  return {{"id", finding.id},
          {"routine", or_null(finding.routine)},
          {"time_s", json_of(finding.time_s)},
          {"lost_s", json_of(finding.lost_s)},
          {"explained_by", or_null(finding.explained_by)},
          {"evidence", finding.evidence},
          {"remedy",
           {{"text", finding.remedy.text()},
            {"settings", settings_json(finding.remedy.advice)},
            {"basis", name_of(finding.remedy.basis)},
            {"saves_s", json_of(finding.remedy.saves_s)},
            {"run", or_null(finding.remedy.run)},
            {"alters_answer", finding.remedy.alters_answer}}}};
}

Json answer_json(const Answer& answer) {
  return {{"cause", answer.cause},
          {"action", answer.action},
          {"saving", or_null(answer.saving)},
          {"command", or_null(answer.command)}};
}

Json routine_json(const Routine& routine) {
  return {{"name", routine.name},
          {"key", routine.key()},
          {"kind", name_of(routine.kind)},
          {"parent", or_null(routine.parent)},
          {"role", name_of(routine.role)},
          {"calls", json_of(routine.calls)},
          {"wall_s", json_of(routine.wall_s)},
          {"cpu_s", json_of(routine.cpu_s)},
          {"gpu_s", json_of(routine.gpu_s)},
          {"gpu_calls", json_of(routine.gpu_calls)},
          {"details", object_of(routine.details.by_name())}};
}

Json resources_json(const Run& run) {
  return {{"nodes", json_of(run.nodes)},
          {"ranks", json_of(run.ranks)},
          {"threads", json_of(run.threads)},
          {"cores", json_of(run.cores)},
          {"gpus", json_of(run.gpus)},
          {"node_hours", json_of(node_hours(run))},
          {"energy_j", run.is_timed() ? json_of(run.details.get(facts::energy_j)) : Json()}};
}

Json ranks_json(const Run& run, const std::vector<double>& busy) {
  Json list = Json::array();
  for (const Binding& binding : run.bindings) {
    list.push_back({{"rank", list.size()},
                    {"host", or_null(binding.host)},
                    {"cpus", or_null(binding.cpus)},
                    {"gpu_uuid", or_null(binding.gpu_uuid)},
                    {"busy_s", busy.empty() ? Json() : Json(busy[list.size()])}});
  }
  return list;
}

Json run_json(const Run& run, const Diagnosis& diagnosis) {
  Json object{{"id", run.id},
              {"name", run.name},
              {"source", run.source},
              {"program", or_null(run.program)},
              {"version", or_null(run.version)},
              {"device", name_of(run.device)},
              {"status", name_of(run.status)},
              {"reason", or_null(run.reason)},
              {"note", or_null(run.note)}};
  object.update(resources_json(run));
  object.update(Json{{"wall_s", json_of(run.wall_s)},
                     {"setup_s", json_of(run.setup_s)},
                     {"breakdown_s", json_of(run.breakdown_s)},
                     {"gpu_vendor", json_of(run.details.get(facts::gpu_vendor))},
                     {"gpu_busy_s", json_of(run.details.get(facts::gpu_busy_s))},
                     {"unexplained_s", json_of(run.details.get(facts::unexplained_s))},
                     {"samples_s", run.samples_s},
                     {"verified", json_of(run.verified)},
                     {"remedy_of", or_null(run.remedy.of)},
                     {"alters_answer", run.remedy.alters_answer},
                     {"parameters", object_of(run.parameters)},
                     {"details", object_of(run.details.by_name())},
                     {"routines", list_of(run.routines, routine_json)},
                     {"by_rank", ranks_json(run, diagnosis.busy_s)},
                     {"diagnosis", answer_json(diagnosis.answer)},
                     {"findings", list_of(diagnosis.findings, finding_json)},
                     {"remarks", diagnosis.remarks},
                     {"unchecked", diagnosis.unchecked}});
  return object;
}

Json loss_json(const Loss& row) {
  return {{"name", row.name},
          {"key", or_null(row.key)},
          {"baseline_s", json_of(row.baseline_s)},
          {"candidate_s", json_of(row.candidate_s)},
          {"lost_s", json_of(row.lost_s)},
          {"baseline_calls", json_of(row.baseline_calls)},
          {"candidate_calls", json_of(row.candidate_calls)}};
}

Json attribution_json(const Loss& row) {
  Json object = loss_json(row);
  object["more_calls_s"] = json_of(row.more_calls_s);
  object["children"] = list_of(row.children, attribution_json);
  return object;
}

Json remedy_json(const Run* tried) {
  return {{"run", tried->id},
          {"after", tried->remedy.after},
          {"finding", tried->remedy.finding},
          {"changes", object_of(tried->remedy.changes)},
          {"status", name_of(tried->status)},
          {"wall_s", json_of(tried->wall_s)},
          {"kept", tried->remedy.kept},
          {"alters_answer", tried->remedy.alters_answer}};
}

Json verdict_json(const Verdict& verdict, const Diagnosis& candidate) {
  Json iterations;
  if (const auto& common = verdict.iterations) {
    iterations = {{"count", common->count},
                  {"baseline_s", common->baseline_s},
                  {"candidate_s", common->candidate_s},
                  {"ratio", common->candidate_s / common->baseline_s}};
  }
  Json per_step;
  if (const auto& lengths = verdict.per_step) {
    per_step = {{"name", lengths->name},
                {"baseline_steps", lengths->baseline_steps},
                {"candidate_steps", lengths->candidate_steps}};
  }
  return {{"baseline", verdict.baseline->id},
          {"candidate", verdict.candidate->id},
          {"ratio", json_of(verdict.ratio)},
          {"gap_s", json_of(verdict.gap_s)},
          {"outcome", name_of(verdict.outcome)},
          {"diagnosis", answer_json(verdict.answer)},
          {"unexplained_s", json_of(verdict.answer.unexplained_s)},
          {"noise_s", json_of(verdict.noise_s)},
          {"matched", json_of(verdict.matched)},
          {"parameters", object_of(verdict.candidate->parameters)},
          {"warnings", verdict.warnings},
          {"baseline_resources", resources_json(*verdict.baseline)},
          {"candidate_resources", resources_json(*verdict.candidate)},
          {"baseline_libraries", json_of(libraries_of(*verdict.baseline))},
          {"candidate_libraries", json_of(libraries_of(*verdict.candidate))},
          {"energy_ratio", json_of(verdict.energy_ratio)},
          {"energy_note", or_null(energy_in_words(verdict))},
          {"passes_to_repay", json_of(verdict.passes_to_repay)},
          {"more_calls_s", json_of(verdict.more_calls_s)},
          {"slower_calls_s",
           verdict.more_calls_s ? Json(*verdict.gap_s - *verdict.more_calls_s) : Json()},
          {"per_iteration", iterations},
          {"per_step", per_step},
          {"routines", list_of(verdict.routines, loss_json)},
          {"attribution", list_of(verdict.attribution, attribution_json)},
          {"findings", list_of(verdict.findings, finding_json)},
          {"remedies", list_of(candidate.remedies, remedy_json)},
          {"unchecked", candidate.unchecked}};
}

Json crossover_json(const Crossover& line) {
  return {{"candidate", line.candidate},
          {"key", line.key},
          {"fixed", object_of(line.fixed)},
          {"wins_from", json_of(line.wins_from)},
          {"last_not_won", json_of(line.last_not_won)}};
}

Json cost_json(const Run& run, const Charges& charges) {
  Json object{{"run", run.id}, {"wall_s", json_of(run.wall_s)}};
  object.update(resources_json(run));
  object["cost"] = json_of(charges.cost(run));
  return object;
}

Json scaling_json(const Scaling& series, const Charges& charges) {
  const auto point_json = [&](const Scaling::Point& point) {
    Json object = cost_json(*point.run, charges);
    object.update(Json{{"speedup", point.speedup},
                       {"efficiency", point.efficiency},
                       {"cpu_run", point.cpu != nullptr ? Json(point.cpu->id) : Json()},
                       {"ratio", json_of(point.ratio)},
                       {"outcome", name_of(point.outcome)}});
    return object;
  };
  return {{"variant", series.variant},
          {"fixed", object_of(series.fixed)},
          {"kind", name_of(series.kind)},
          {"unit", name_of(series.unit)},
          {"last_won_nodes", json_of(series.last_won_nodes)},
          {"stops_winning_nodes", json_of(series.stops_winning_nodes)},
          {"points", list_of(series.points, point_json)}};
}

}  // namespace

std::string runs_to_json(const Analysis& analysis) {
  return print({{"format_version", json_version},
                {"incomplete", analysis.gaps},
                {"runs", list_of(analysis.runs, [&](const Run& run) {
                   return run_json(run, analysis.of(run));
                 })}});
}

std::string analysis_to_json(const Analysis& analysis) {
  const Charges& charges = analysis.charges;
  Json costs = Json::array();
  for (const Run& run : analysis.runs) {
    if (run.is_timed() && (!run.is_remedy() || is_tuned(run)))
      costs.push_back(cost_json(run, charges));
  }
  return print(
      {{"format_version", json_version},
       {"incomplete", analysis.gaps},
       {"comparisons", list_of(analysis.verdicts,
                               [&](const Verdict& verdict) {
                                 return verdict_json(verdict, analysis.of(*verdict.candidate));
                               })},
       {"crossovers", list_of(analysis.crossovers, crossover_json)},
       {"scaling", list_of(analysis.scaling,
                           [&](const Scaling& series) { return scaling_json(series, charges); })},
       {"costs", costs},
       {"cost_unit", or_null(charges.unit)}});
}

}  // namespace gpugap
