#include "survey/accounting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sources/logs/lines.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "survey/sacct_fields.hpp"

namespace gpugap::survey {
namespace {

/// Slurm polls every 30 s by default, and may miss a shorter job's GPU work.
constexpr double shortest_polled_s = 120;

/// What the rows of a job's steps say together.
struct Polls {
  bool saw_use = false;
  bool saw_no_use = false;
  bool missed_a_step = false;
};

class SacctReader {
 public:
  void read(std::string_view line);
  bool has_header() const { return !columns_.empty(); }
  Accounting finish();

 private:
  void read_header(std::string_view line);
  void split_row(std::string_view line);
  void read_job(const std::string& id);
  void read_step(AccountedJob& job, std::string_view step);
  void judge_use();
  bool has(std::string_view column) const { return columns_.contains(column); }
  /// Empty if there is no such column.
  std::string_view cell(std::string_view column) const {
    const auto found = columns_.find(column);
    return found == columns_.end() ? "" : trim(cells_[found->second]);
  }
  std::string_view either(std::string_view first, std::string_view second) const {
    return cell(has(first) ? first : second);
  }

  std::map<std::string, std::size_t, std::less<>> columns_;
  std::size_t width_ = 0;
  std::vector<std::string_view> cells_;
  Accounting accounting_;
  std::map<std::string, Polls> polls_;
  bool has_job_rows_ = false;
};

void SacctReader::read_header(std::string_view line) {
  const std::string titles = lower_case(line);
  const auto names = split(titles, '|');
  columns_.clear();
  for (const std::string_view& name : names) columns_.emplace(trim(name), &name - names.data());
  width_ = names.size();
  if (!has("elapsed") && !has("elapsedraw"))
    throw FormatError(
        fmt::format("it has no column ElapsedRaw. Save the output of: {}", sacct_command));
}

/// sacct does not escape a bar in a name or a path.
void SacctReader::split_row(std::string_view line) {
  cells_ = split(line, '|');
  const auto free_text = columns_.find(has("jobname") ? "jobname" : "workdir");
  if (cells_.size() > width_ && free_text != columns_.end()) {
    const auto first = cells_.begin() + static_cast<std::ptrdiff_t>(free_text->second);
    const auto last = first + static_cast<std::ptrdiff_t>(cells_.size() - width_);
    *first = {first->begin(), last->end()};
    cells_.erase(first + 1, last + 1);
  }
  if (cells_.size() != width_) {
    throw FormatError(fmt::format("this row has {}, and the header has {}",
                                  counted(std::ssize(cells_), "field"), width_));
  }
}

void SacctReader::read(std::string_view line) {
  const std::string bounded = "|" + lower_case(trim(line)) + "|";
  if (contains(line, "|") && (contains(bounded, "|jobid|") || contains(bounded, "|jobidraw|")))
    return read_header(line);
  // A saved terminal has the command above the table, and a prompt below it.
  const bool is_row = contains(line, "|") || leading_integer(line);
  if (!has_header() || !is_row || line.find_first_not_of("| \t") == std::string_view::npos) return;
  split_row(line);
  const std::string_view id = either("jobid", "jobidraw");
  if (!leading_integer(id))
    throw FormatError(fmt::format("'{}' is not a job's id", id.substr(0, 60)));
  const std::size_t dot = id.find('.');
  const std::string job(id.substr(0, dot));
  if (dot == std::string_view::npos) return read_job(job);
  if (const auto found = accounting_.jobs.find(job); found != accounting_.jobs.end())
    read_step(found->second, id.substr(dot + 1));
}

void SacctReader::read_job(const std::string& id) {
  AccountedJob job{.id = id,
                   .user = std::string(cell("user")),
                   .account = std::string(cell("account")),
                   .state = std::string(split(cell("state"), ' ')[0]),
                   .name = std::string(cell("jobname")),
                   .directory = std::string(cell("workdir")),
                   .start = date_in_field(cell("start")),
                   .end = date_in_field(cell("end")),
                   .elapsed_s = seconds_in_field(either("elapsedraw", "elapsed"))};
  has_job_rows_ = true;
  if (job.elapsed_s == 0) return;  // It has not started.
  const std::string_view allotted = either("alloctres", "allocgres");
  job.gpus = gpus_in_field(allotted);
  constexpr double no_value = 1e18;
  if (const std::string_view energy = either("consumedenergyraw", "consumedenergy");
      !energy.empty()) {
    const double joules = amount_in_field(energy, 1000);
    if (joules > 0 && joules < no_value) job.energy_j = joules;
  }
  if (const std::string_view raw = cell("jobidraw"); !raw.empty() && raw != id)
    accounting_.ids_of_raw_ids[std::string(raw)] = id;
  polls_.erase(id);
  if (job.gpus > 0)
    polls_[id].missed_a_step = names_a_mig_slice(allotted) || job.state == "RUNNING";
  // The row of a job that was requeued follows those of its earlier starts.
  accounting_.jobs[id] = std::move(job);
}

/// Only TRESUsageInMax is sure to hold the peak. The others can show use, and never its absence.
void SacctReader::read_step(AccountedJob& job, std::string_view step) {
  if (!(job.gpus > 0)) return;
  Polls& polls = polls_[job.id];
  for (const char* column : {"tresusageinmax", "tresusageinave", "tresusageintot"}) {
    for (const char* name : {"gres/gpuutil", "gres/gpumem"})
      polls.saw_use = polls.saw_use || amount_of_tres(cell(column), name) > 0.0;
  }
  const auto percent = amount_of_tres(cell("tresusageinmax"), "gres/gpuutil");
  job.peak_gpu_percent = std::max(job.peak_gpu_percent, percent);
  if (step != "extern") (percent ? polls.saw_no_use : polls.missed_a_step) = true;
}

void SacctReader::judge_use() {
  std::vector<AccountedJob*> unused;
  bool can_see_use = false;
  for (const auto& [id, polls] : polls_) {
    AccountedJob& job = accounting_.jobs.at(id);
    can_see_use = can_see_use || polls.saw_use;
    if (polls.saw_use) {
      job.use = GpuUse::some;
    } else if (polls.saw_no_use && !polls.missed_a_step && job.elapsed_s >= shortest_polled_s) {
      unused.push_back(&job);
    }
  }
  constexpr std::size_t too_many_for_chance = 5;
  if (!can_see_use && unused.size() >= too_many_for_chance) {
    accounting_.notes.emplace_back(
        "The accounting shows no GPU use in any job. The site probably does not measure it, so "
        "that figure is ignored.");
    for (auto& [id, job] : accounting_.jobs) job.peak_gpu_percent.reset();
    return;
  }
  for (AccountedJob* job : unused) job->use = GpuUse::none;
}

Accounting SacctReader::finish() {
  judge_use();
  if (!has_job_rows_) {
    accounting_.notes.emplace_back("The accounting lists no job.");
  } else if (polls_.empty()) {
    for (auto& [id, job] : accounting_.jobs) job.gpus.reset();
    accounting_.notes.emplace_back(
        "The accounting counts no GPU in any job. That needs the column AllocTRES, and gres/gpu in "
        "the site's AccountingStorageTRES.");
  }
  return std::move(accounting_);
}

}  // namespace

const AccountedJob* Accounting::find(const std::string& id) const {
  auto found = jobs.find(id);
  if (const auto raw = ids_of_raw_ids.find(id); found == jobs.end() && raw != ids_of_raw_ids.end())
    found = jobs.find(raw->second);
  return found == jobs.end() ? nullptr : &found->second;
}

Accounting read_accounting(const std::string& path) {
  InputStream input(path);
  SacctReader reader;
  for_each_plain_line(input, [&](const Line& line) {
    try {
      reader.read(line.text);
    } catch (const FormatError& error) {
      throw InputError(fmt::format("{}:{}: {}", input.label(), line.number, error.what()));
    }
  });
  if (!reader.has_header()) {
    throw InputError(
        fmt::format("{}: has no header with JobID between bars, as sacct --parsable2 prints it. "
                    "Save the output "
                    "of: {}",
                    input.label(), sacct_command));
  }
  return reader.finish();
}

}  // namespace gpugap::survey
