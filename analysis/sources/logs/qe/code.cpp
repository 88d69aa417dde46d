#include "codes/qe_layout.hpp"
#include "results/facts.hpp"
#include "results/log_facts.hpp"
#include "sources/logs/qe/qe.hpp"
#include "support/text.hpp"

namespace gpugap::qe {
namespace {

std::vector<std::unique_ptr<LogReader>> make_readers() {
  std::vector<std::unique_ptr<LogReader>> readers;
  readers.push_back(make_output_reader());
  readers.push_back(make_xml_reader());
  return readers;
}

void judge_layout(Run& run) {
  run.details.erase(facts::layout_loss_s);
  run.details.erase(facts::layout_fault);
  const std::vector<Gain> gains = better_layouts(run);
  if (gains.empty()) return;
  run.details.set(facts::layout_loss_s, gains.front().saves_s);
  run.details.set(facts::layout_fault, layout_faults(gains.front().layout, run));
}

void describe(Run& run) {
  run.terms.noted.insert(run.terms.noted.end(), {"smooth_grid", "projectors"});
  run.terms.shown_as[input::functional_id.name] = input::functional.name;
  judge_layout(run);
  for (Routine& clock : run.routines) {
    // As h_psi:calbec is some of the calls of calbec.
    if (contains(clock.name, ":")) clock.details.set(facts::routine::repeats_a_timer, true);
  }
}

}  // namespace

Code code() {
  return {.name = code_name,
          .looks_for =
              "a line \"Program PWSCF v.7.2 starts\", timer lines such as \"fft : 0.08s CPU "
              "0.24s WALL ( 122 calls)\", or the XML block <timing_info>",
          .banners = {"Program", "<?xml"},
          .make_readers = make_readers,
          .describe = describe,
          .opens_with = "Program",
          .closes_with = "JOB DONE"};
}

}  // namespace gpugap::qe
