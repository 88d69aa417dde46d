#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "verdict/analysis.hpp"

// The parts of `compare`'s answer, for each form that it takes.
namespace gpugap {

std::string headline(const Verdict& verdict);
std::string sentence(const Crossover& line, const Analysis& analysis);
/// Says what the attribution's times are, where they are not simply the runs' own.
std::string attribution_title(const Verdict& verdict);
/// A row's name, which for a kernel is a brief one.
std::string label_of(const Verdict& verdict, const Loss& row);

/// Both sides' resources, and the warnings.
void add_verdict_notes(Document& out, const Verdict& verdict, const Analysis& analysis);
/// A row for each verdict, of which there must be one.
void add_overview(Document& out, const Analysis& analysis);
void add_uncompared(Document& out, const Analysis& analysis);
/// A sweep is told in full at each variant's last point, and where a finding first appears.
std::vector<const Verdict*> worth_detail(const Analysis& analysis);

}  // namespace gpugap
