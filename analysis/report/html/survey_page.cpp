#include "report/html/survey_page.hpp"

#include "report/html/findings.hpp"
#include "report/html/frame.hpp"
#include "report/survey_sections.hpp"

namespace gpugap::html {

std::string survey_page(const survey::Survey& survey) {
  // The page must stay small enough to email.
  constexpr std::size_t most_in_detail = 25;
  constexpr std::size_t longest_table = 1000;
  std::set<std::string> ids;
  for (const survey::Job& job : survey.jobs) {
    if (!job.finding.empty()) ids.insert(job.finding);
  }
  return framed({headline(survey)}, render(survey_notes(survey)),
                {{"worst", "",
                  render(worst_jobs(survey, most_in_detail, Detail::full)) +
                      render(spare_gpus(survey, longest_table))},
                 {"sums", "Sums", render(waste_sums(survey, longest_table))},
                 {"jobs", "Jobs",
                  render(table_of_jobs(survey, longest_table)) +
                      render(unjudged_jobs(survey, longest_table))},
                 {"skipped", "Other files", render(skipped_files(survey, longest_table))},
                 {"catalogue", "What the findings mean", catalogue_entries(ids)}});
}

}  // namespace gpugap::html
