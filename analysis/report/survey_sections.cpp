#include "report/survey_sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "report/cells.hpp"
#include "support/display.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

using survey::Job;
using survey::Survey;

/// To three digits, and never with an exponent.
std::string amount(std::optional<double> value) {
  constexpr double smallest = 0.001;
  if (!value) return "-";
  if (*value > 0 && *value < smallest) return fmt::format("<{}", smallest);
  return *value < 100 ? fmt::format("{:.3g}", *value) : fmt::format("{:.0f}", *value);
}

/// As Slurm prints it, for all but the shortest.
std::string clock_time(Seconds seconds) {
  if (!(seconds >= 60.0)) return cell(seconds);
  const std::int64_t whole = std::llround(std::min(*seconds, 1e15));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

std::string label_of(const Job& job) {
  if (job.id.empty()) return job.file;
  return "job " + job.id + (job.file.empty() ? "" : ", " + job.file);
}

bool is_wasteful(const Job& job) { return job.wasted_share > 0.0; }

/// A job whose GPUs are not counted had at least one.
double least_waste(const Job& job) {
  return job.wasted_gpu_hours.value_or(job.wasted_share.value_or(0) * job.wall_s.value_or(0) /
                                       3600);
}

std::string waste_in_words(const Job& job) {
  std::string words =
      (job.id.empty() ? shortened(job.file.substr(job.file.rfind('/') + 1), 50) : "Job " + job.id) +
      ": ";
  words +=
      job.gpu_hours
          ? fmt::format("{} of {} GPU-hours", amount(job.wasted_gpu_hours), amount(job.gpu_hours))
          : fmt::format("{} GPU-hours for each of its GPUs", amount(least_waste(job)));
  return job.judged_s ? fmt::format("{}, if all of it is like the {} that its files show", words,
                                    clock_time(job.judged_s))
                      : words;
}

/// The finding's title, and its first piece of evidence.
std::string opening_of(const std::string& cause) {
  int sentences = 0;
  for (auto end = cause.find(". "); end < cause.size() - 2; end = cause.find(". ", end + 1)) {
    if (std::isupper(static_cast<unsigned char>(cause[end + 2])) != 0 && ++sentences == 2)
      return cause.substr(0, end + 1);
  }
  return cause;
}

std::string facts_of(const Job& job, const Survey& survey) {
  Names parts;
  if (!job.program.empty()) parts.push_back(job.program);
  if (job.gpus) parts.push_back(counted(*job.gpus, "GPU"));
  parts.push_back(clock_time(job.wall_s));
  if (!job.user.empty()) parts.push_back("user " + job.user);
  if (!job.account.empty()) parts.push_back("account " + job.account);
  if (!job.state.empty() && job.state != "COMPLETED") parts.push_back(job.state);
  if (job.peak_gpu_percent)
    parts.push_back(fmt::format("GPU use at most {:.0f}%", *job.peak_gpu_percent));
  constexpr double joules_per_kwh = 3.6e6;
  if (job.energy_j) parts.push_back(amount(*job.energy_j / joules_per_kwh) + " kWh");
  if (const auto cost = survey.cost_of(job.wasted_gpu_hours))
    parts.emplace_back(
        trim(fmt::format("the waste costs {} {}", amount(cost), survey.charge_unit)));
  return join(parts, ", ");
}

void say_how_many_more(Document& out, std::size_t all, std::size_t most) {
  if (all > most)
    out.say(fmt::format("{} more; --full, CSV and JSON have them all.", all - most), 1);
}

template <class Qualifies>
std::vector<const Job*> jobs_where(const Survey& survey, const Qualifies& qualifies) {
  std::vector<const Job*> jobs;
  for (const Job& job : survey.jobs) {
    if (qualifies(job)) jobs.push_back(&job);
  }
  return jobs;
}

template <class T>
std::span<const T> first_of(const std::vector<T>& all, std::size_t most) {
  return std::span(all).first(std::min(most, all.size()));
}

}  // namespace

std::string headline(const Survey& survey) {
  const survey::Sum& total = survey.total;
  if (survey.jobs.empty()) return "No job was found.";
  if (total.jobs == 0)
    return fmt::format("Found {}, and no GPU job.", counted(std::ssize(survey.jobs), "CPU job"));
  std::int64_t wasteful = 0;
  double judged_hours = 0;
  for (const Job& job : survey.jobs) {
    wasteful += job.wasted_gpu_hours > 0.0 ? 1 : 0;
    judged_hours += job.wasted_gpu_hours ? job.gpu_hours.value_or(0) : 0;
  }
  std::string cannot_tell =
      fmt::format("The wasted GPU-hours of {} cannot be determined.",
                  counted(total.unjudged, total.wasted_gpu_hours ? "further job" : "job"));
  if (!total.wasted_gpu_hours) return cannot_tell;
  const std::string judged = counted(total.jobs - total.unjudged, "GPU job");
  const std::string rest = total.unjudged == 0 ? "" : " " + cannot_tell;
  if (wasteful == 0) return fmt::format("No waste was found in {}.{}", judged, rest);
  const auto cost = survey.cost_of(total.wasted_gpu_hours);
  return fmt::format(
      "{} of {} GPU-hours are wasted{}, in {} of {}.{}", amount(total.wasted_gpu_hours),
      amount(judged_hours),
      cost ? fmt::format(" ({})", trim(amount(cost) + " " + survey.charge_unit)) : "", wasteful,
      judged, rest);
}

Document survey_notes(const Survey& survey) {
  Document out;
  for (const std::string& note : survey.notes) out.note("warning", note);
  return out;
}

Document worst_jobs(const Survey& survey, std::size_t most, Detail detail) {
  std::vector<const Job*> jobs = jobs_where(survey, is_wasteful);
  std::ranges::stable_sort(jobs, std::greater(), [](const Job* job) { return least_waste(*job); });
  Document out;
  Document each;
  Document::Table table{{"job", "code", "GPU-hours", "wasted", "finding"}, "llrrl", {}, true};
  for (const Job* job : first_of(jobs, most)) {
    const std::string place = fmt::format("{}. ", table.rows.size() + 1);
    const std::string wasted = (job->gpu_hours ? "" : ">=") + amount(least_waste(*job));
    table.rows.push_back({place + (job->id.empty() ? job->file : job->id), or_dash(job->program),
                          amount(job->gpu_hours), wasted + (job->judged_s ? "?" : ""),
                          or_dash(job->finding)});
    each.heading(place + waste_in_words(*job));
    if (!job->file.empty()) each.command("file", job->file);
    each.note("job", facts_of(*job, survey));
    each.note("cause", detail == Detail::full ? job->cause : opening_of(job->cause));
    each.note("remedy", job->action);
    each.note("basis", job->reason);
  }
  if (jobs.empty()) return out;
  out.heading("The most waste");
  out.blocks.emplace_back(std::move(table));
  say_how_many_more(out, jobs.size(), most);
  out.append(each);
  return out;
}

Document spare_gpus(const Survey& survey, std::size_t most) {
  auto jobs =
      jobs_where(survey, [](const Job& job) { return job.gpus_used && job.gpus_used < job.gpus; });
  const auto spare_hours = [](const Job* job) {
    return job->gpu_hours.value_or(0) *
           (1 - static_cast<double>(*job->gpus_used) / static_cast<double>(*job->gpus));
  };
  std::ranges::stable_sort(jobs, std::greater(), spare_hours);
  Document out;
  if (jobs.empty()) return out;
  Document::Table table{{"job", "GPUs", "used", "spare GPU-hours"}, "lrrr", {}, true};
  for (const Job* job : first_of(jobs, most))
    table.rows.push_back(
        {label_of(*job), cell(job->gpus), cell(job->gpus_used), amount(spare_hours(job))});
  out.heading("More GPUs than the run used. This is waste too, unless other runs used the rest");
  out.blocks.emplace_back(std::move(table));
  say_how_many_more(out, jobs.size(), most);
  return out;
}

Document waste_sums(const Survey& survey, std::size_t most) {
  Document out;
  for (const auto& [by, sums] : survey.breakdowns) {
    if (sums.empty()) continue;
    Document::Table table{{by, "jobs", "GPU-hours", "wasted", "jobs not judged"}, "lrrrr"};
    if (survey.gpu_hour_charge) {
      table.header.emplace_back(trim("cost " + survey.charge_unit));
      table.alignment += 'r';
    }
    for (const survey::Sum& sum : first_of(sums, most)) {
      table.rows.push_back({sum.name, std::to_string(sum.jobs), amount(sum.gpu_hours),
                            amount(sum.wasted_gpu_hours), std::to_string(sum.unjudged)});
      if (survey.gpu_hour_charge)
        table.rows.back().push_back(amount(survey.cost_of(sum.wasted_gpu_hours)));
    }
    out.heading(fmt::format("By {}", by));
    out.blocks.emplace_back(std::move(table));
    say_how_many_more(out, sums.size(), most);
  }
  return out;
}

Document table_of_jobs(const Survey& survey, std::size_t most) {
  Document out;
  if (survey.jobs.empty()) return out;
  Document::Table table{
      {"job", "code", "GPUs", "time", "GPU-hours", "wasted", "finding"}, "llrrrrl", {}, true};
  for (const Job& job : first_of(survey.jobs, most)) {
    table.rows.push_back({label_of(job), or_dash(job.program), cell(job.gpus),
                          clock_time(job.wall_s), amount(job.gpu_hours),
                          amount(job.wasted_gpu_hours), or_dash(job.finding)});
  }
  out.heading("All jobs");
  out.blocks.emplace_back(std::move(table));
  say_how_many_more(out, survey.jobs.size(), most);
  return out;
}

Document unjudged_jobs(const Survey& survey, std::size_t most) {
  const auto jobs =
      jobs_where(survey, [](const Job& job) { return !job.wasted_gpu_hours && !is_wasteful(job); });
  Document out;
  if (jobs.empty()) return out;
  out.heading("Waste not known: " + counted(std::ssize(jobs), "job"));
  for (const Job* job : first_of(jobs, most)) {
    out.say(
        fmt::format("{}{}: {}", label_of(*job),
                    job->gpu_hours ? fmt::format(" ({} GPU-hours)", amount(job->gpu_hours)) : "",
                    job->reason),
        1);
  }
  say_how_many_more(out, jobs.size(), most);
  return out;
}

Document skipped_files(const Survey& survey, std::size_t most) {
  Document out;
  if (survey.skipped.empty()) return out;
  std::map<std::string, Names> by_reason;
  for (const survey::Skipped& each : survey.skipped) by_reason[each.reason].push_back(each.file);
  out.heading("Skipped: " + counted(std::ssize(survey.skipped), "file"));
  std::vector<std::pair<std::string, Names>> reasons(by_reason.begin(), by_reason.end());
  // A damaged log matters more than a thousand input files.
  std::ranges::stable_sort(reasons, {}, [](const auto& each) { return each.second.size(); });
  for (const auto& [reason, files] : first_of(reasons, most)) {
    const auto named = first_of(files, most);
    out.say(fmt::format("{}{}: {}", join({named.begin(), named.end()}, ", "),
                        files.size() > most ? fmt::format(" and {} more", files.size() - most) : "",
                        reason),
            1);
  }
  say_how_many_more(out, reasons.size(), most);
  return out;
}

Document describe_survey(const Survey& survey, Detail detail) {
  const bool is_full = detail == Detail::full;
  const std::size_t most = is_full ? SIZE_MAX : 10;
  Document out;
  out.heading(headline(survey), true);
  out.append(survey_notes(survey));
  out.append(worst_jobs(survey, most, detail));
  out.append(spare_gpus(survey, most));
  out.append(waste_sums(survey, most));
  out.append(unjudged_jobs(survey, is_full ? most : most / 2));
  if (is_full) out.append(table_of_jobs(survey, most));
  out.append(skipped_files(survey, is_full ? most : most / 2));
  return out;
}

}  // namespace gpugap
