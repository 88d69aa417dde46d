#include "findings/explanation.hpp"

#include <algorithm>
#include <utility>

#include "findings/catalogue.hpp"

namespace gpugap {
namespace {

std::string title_of(const Finding& finding) {
  const Rule* rule = find_rule(finding.id);
  return rule == nullptr ? finding.id : rule->title;
}

void add_new_sentences(std::string& text, std::string_view more) {
  while (!more.empty()) {
    const std::size_t end = std::min(more.find(". "), more.size() - 1) + 1;
    const std::string_view sentence = trim(more.substr(0, end));
    if (!contains(text, sentence)) text.append(text.empty() ? "" : " ").append(sentence);
    more.remove_prefix(end);
  }
}

bool sets_the_ranks(const Advice& advice) {
  using setting::Layout;
  return std::ranges::any_of(advice.settings(), [](const Setting& each) {
    return each.name == setting::more(Layout::ranks).name ||
           each.name == setting::more(Layout::ranks_per_gpu).name ||
           each.name == setting::more(Layout::gpus).name;
  });
}

/// Those to follow together. A measured one stands alone, since its saving holds for nothing else,
/// and a job has only one layout.
std::vector<const Finding::Fix*> remedies_in(std::span<const Finding> findings) {
  std::vector<const Finding::Fix*> all;
  const Finding::Fix* measured = nullptr;
  bool has_layout = false;
  for (const Finding& finding : findings) {
    const Finding::Fix& fix = finding.remedy;
    if (finding.is_mere_symptom) continue;
    if (fix.basis == Basis::measured && (measured == nullptr || fix.saves_s > measured->saves_s))
      measured = &fix;
    if (!sets_the_ranks(fix.advice) || !std::exchange(has_layout, true)) all.push_back(&fix);
  }
  return measured == nullptr ? all : std::vector{measured};
}

}  // namespace

std::string Explanation::title() const { return title_of(chief()); }

std::string Explanation::evidence() const {
  std::string text = chief().evidence;
  for (const Finding& finding : findings.subspan(1)) {
    if (!finding.is_mere_symptom && finding.adds_evidence)
      add_new_sentences(text, finding.evidence);
  }
  return text;
}

std::string Explanation::remedy() const {
  const auto remedies = remedies_in(findings);
  std::string text = remedies[0]->advice.text();
  for (const Finding::Fix* fix : std::span(remedies).subspan(1))
    add_new_sentences(text, fix->advice.text());
  const Finding::Fix& first = chief().remedy;
  if (remedies[0] != &first && first.basis != Basis::measured && !sets_the_ranks(first.advice))
    return text + " Not tested by any of these logs: " + first.advice.text();
  add_new_sentences(text, remedies[0]->otherwise);
  return text;
}

Settings Explanation::settings() const {
  Advice all;
  for (const Finding::Fix* fix : remedies_in(findings)) all.append(fix->advice);
  return all.settings();
}

std::string Explanation::saving() const {
  const auto remedies = remedies_in(findings);
  const Finding::Fix* best = *std::ranges::max_element(remedies, {}, &Finding::Fix::saves_s);
  const std::string caveat = best->alters_answer ? " It alters the result." : "";
  if (!best->saves_s) return "Not known without a trial." + caveat;
  const std::string saved = format_seconds(*best->saves_s);
  return best->basis == Basis::measured
             ? fmt::format("Measured: saves {}.{}", saved, caveat)
             : fmt::format("Up to {} (estimated). {}{}", saved, best->best_case, caveat);
}

Seconds Explanation::lost_s() const {
  return std::ranges::max(findings, {}, &Finding::lost_s).lost_s;
}

std::vector<Explanation> explanations_of(const std::vector<Finding>& findings) {
  std::vector<Explanation> all;
  for (auto first = findings.begin(); first != findings.end();) {
    const auto next = std::find_if(first + 1, findings.end(),
                                   [](const Finding& each) { return each.explained_by.empty(); });
    all.push_back({{first, next}});
    first = next;
  }
  return all;
}

}  // namespace gpugap
