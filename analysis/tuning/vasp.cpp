#include "codes/vasp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <istream>

#include "support/text.hpp"
#include "tuning/inputs.hpp"

namespace gpugap::vasp {
namespace {

using namespace tune;

/// At a semicolon, a comment or the line's end. Quotes and a backslash carry a value past those.
std::size_t statement_end(const std::string& incar, std::size_t begin) {
  for (std::size_t at = begin; at < incar.size(); ++at) {
    if (contains(";#!\n", incar.substr(at, 1))) return at;
    if (incar[at] != '\\' && incar[at] != '=') continue;
    const std::size_t next = incar.find_first_not_of(" \t", at + 1);
    if (next == std::string::npos) break;
    if (incar[at] == '\\' && incar[next] == '\n') at = next;
    if (incar[at] == '=' && incar[next] == '"' && incar.find('"', next + 1) != std::string::npos)
      at = incar.find('"', next + 1);
  }
  return incar.size();
}

std::string incar_with(const std::string& incar, const Settings& tags) {
  Names replaced;
  std::string text;
  for (const Setting& tag : tags) {
    text += tag.typed() + "\n";
    replaced.push_back(lower_case(tag.name));
    if (tag.name == "NCORE") replaced.emplace_back("npar");  // It would override NCORE.
  }
  for (std::size_t at = 0; at < incar.size();) {
    const std::size_t end = statement_end(incar, at);
    const bool is_last_in_line = incar[end] != ';';
    const std::size_t next = is_last_in_line ? std::min(incar.find('\n', end), incar.size()) : end;
    const std::string statement = incar.substr(at, end - at);
    if (!has_flag(replaced, {lower_case(trim(split(statement, '=')[0]))})) {
      text += incar.substr(at, next + 1 - at);
    } else if (is_last_in_line) {
      text += '\n';
    }
    at = next + 1;
  }
  return text;
}

class Vasp final : public Code {
 public:
  std::vector<Knob> knobs() const override {
    return {{Setting::Of::input, {"KPAR"}},
            {Setting::Of::input, {"NCORE"}},
            {Setting::Of::input, {"NSIM"}}};
  }

  Moves moves(const Run& best) const override {
    Moves all;
    const std::int64_t groups = count_of(best.parameters, "KPAR", 1);
    const std::int64_t kpoints = best.parameters.get(input::kpoints).value_or(*best.ranks);
    for (const std::int64_t count : divisors_to_try(*best.ranks, kpoints, groups))
      all.push_back({{"KPAR", count}});
    // GPUs and threads both set it to 1.
    if (best.device == Device::gpu || best.threads > 1) return all;
    constexpr std::int64_t most_cores = 16;
    for (const std::int64_t count :
         divisors_to_try(*best.ranks / groups, most_cores, count_of(best.parameters, "NCORE", 1)))
      all.push_back({{"NCORE", count}});
    return all;
  }

  bool settle(Move& move, const Run& best) const override {
    const Parameters layout = best.parameters.with(move);
    const std::int64_t count = *layout.get(ranks);
    const std::int64_t groups = divisor_up_to(count, count_of(layout, "KPAR", 1));
    const std::int64_t cores = divisor_up_to(count / groups, count_of(layout, "NCORE", 1));
    if (groups != count_of(layout, "KPAR", 1)) move["KPAR"] = groups;
    if (cores != count_of(layout, "NCORE", 1)) move["NCORE"] = cores;
    return true;
  }

  /// In electronic steps, of which the first five may keep the charge fixed.
  Count first_length() const override { return 10; }

  void prepare(Start& start, const Folder& /*folder*/, Count length) const override {
    Settings tags = start.input_keys;
    if (length) {
      tags.insert(
          tags.end(),
          {setting::input_key("NELM", *length), setting::input_key("NSW", std::int64_t{0}),
           setting::input_key("IBRION", std::int64_t{-1}), setting::input_key("LWAVE", ".FALSE."),
           setting::input_key("LCHARG", ".FALSE.")});
      start.cut_to = "the first " + counted(*length, "electronic step");
    }
    start.files["INCAR"] = incar_with(text_in("INCAR"), tags);
    start.log = "OUTCAR";
    start.notes.emplace_back(
        "Tuning is untested with the real VASP: check the result with a full run.");
  }

  Run steady_part(Runs runs) const override {
    Run& run = runs.back();
    const Routine* loop = run.routine("LOOP");
    run.wall_s = loop == nullptr ? std::nullopt : loop->wall_s;
    run.details.erase(facts::cpu_s);
    return std::move(run);
  }

  // The random start differs between layouts, so energies agree only as far as they have converged.
  Figures answer(std::istream& log) const override {
    constexpr double least_ev = 1e-3;
    Names energies;
    for (std::string line; std::getline(log, line);) {
      if (contains(line, "free energy    TOTEN")) energies.push_back(words_in(line).rbegin()[1]);
    }
    if (energies.size() < 2) return {};
    const double change =
        parse_number(energies.back()).value_or(0) - parse_number(energies.rbegin()[1]).value_or(0);
    return {{"the free energy in eV", energies.back(), std::max(2 * std::abs(change), least_ev)}};
  }
};

}  // namespace

std::unique_ptr<tune::Code> tuned(const Names& words) {
  const std::string name = tune::file_name(words[0]);
  return name == "vasp" || name.starts_with("vasp_") ? std::make_unique<Vasp>() : nullptr;
}

}  // namespace gpugap::vasp
