#include "replay/replay.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cases/case_writer.hpp"
#include "cases/run_list.hpp"
#include "replay/messages.hpp"
#include "results/facts.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "workloads/specs.hpp"

namespace gpugap::calls {
namespace {

const WorkloadSpec* spec_for(const Routine& routine) {
  const Parameters& shape = routine.details.by_name();
  const char* name = "";
  if (routine.kind == Kind::fft && shape.contains("transform")) name = "fft";
  if (routine.kind == Kind::blas && shape.contains("k")) name = "gemm";
  if (routine.kind == Kind::conv && shape.contains("filter")) name = "conv";
  return find_workload(name);
}

/// A framework's one call may compute both gradients, and a case has one pass.
std::vector<Parameters> passes_of(const Parameters& keys) {
  if (!keys.is("pass", "backward")) return {keys};
  return {keys.with({{"pass", "backward_data"}}), keys.with({{"pass", "backward_filter"}})};
}

std::vector<Shape> shapes_of(const Run& run) {
  std::vector<Shape> shapes;
  for (const Routine& routine : run.routines) {
    const WorkloadSpec* spec = spec_for(routine);
    if (spec == nullptr) continue;
    for (const Parameters& keys : passes_of(routine.details.by_name().only(spec->key_names()))) {
      const Shape shape{spec, keys, routine.place == Place::device, routine.name};
      auto same = std::ranges::find_if(shapes, [&](const Shape& other) {
        return other.spec == spec && other.keys == shape.keys && other.on_gpu == shape.on_gpu;
      });
      if (same == shapes.end()) same = shapes.insert(same, shape);
      same->calls += routine.calls.value_or(0);
      same->seconds += std::max(routine.wall_s.value_or(0), routine.gpu_s.value_or(0)) +
                       routine.details.get(facts::routine::separate_bias_s).value_or(0);
    }
  }
  std::ranges::move(message_shapes_of(run), std::back_inserter(shapes));
  std::ranges::stable_sort(shapes, std::greater(), &Shape::seconds);
  return shapes;
}

Parameters overrides_for(const WorkloadSpec& spec, const Names& assignments,
                         std::set<std::string>& used) {
  CaseFile file{.spec = &spec};
  for (const std::string& assignment : assignments) {
    if (spec.key(trim(split(assignment, '=')[0])) == nullptr) continue;
    apply_overrides(file, {assignment});
    used.insert(assignment);
  }
  Parameters given;
  for (const auto& [key, setting] : file.shared) given[key] = setting.value;
  return given;
}

/// The CPU's, and the GPU's.
std::pair<const char*, const char*> variants_in_words(const Shape& shape) {
  if (shape.on_gpu) return {"The same work on the host.", "As the program does it."};
  if (shape.keys.contains("operation"))
    return {"From host memory. A trace does not show where the program's buffers lie.",
            "From device memory."};
  return {
      "The program's call, on all ranks of this launch. It goes to the library that gpugap was "
      "built with, which may not be the program's.",
      "The same work on a GPU, with its data kept there."};
}

/// Throws InputError if the workload cannot do this shape.
std::string case_of(const Run& run, const Shape& shape, const std::string& about,
                    const Parameters& given) {
  const WorkloadSpec& spec = *shape.spec;
  Parameters shared = shape.keys.only(spec.work_keys());
  Parameters cpu{{"device", "cpu"}};
  Parameters gpu = Parameters{{"device", "gpu"}}.with(shape.keys);
  for (const std::string& key : spec.work_keys()) gpu.erase(key);
  if (shape.keys.is("precision", "fp64") || shape.keys.is("precision", "fp32"))
    shared["precision"] = shape.keys.at("precision");
  shared = shared.with(shape.keys.only({"layout", "ranks"})).with(given);
  for (const auto& [key, value] : shared) {
    cpu.erase(key);
    gpu.erase(key);
  }

  CaseWriter out;
  out.comment(fmt::format("From the trace {} of {}: {}", run.id, run.program, about));
  if (spec.name == "fft")
    out.comment("A pass is a forward and an inverse transform, so two of the program's calls.");
  if (shape.keys.contains("bias") && !shape.keys.contains("fuse_bias"))
    out.comment("The bias is inferred from the addition that follows the convolution.");
  for (const std::string& comment : shape.comments) out.comment(comment);
  out.parameters(spec, shared);
  const auto [of_cpu, of_gpu] = variants_in_words(shape);
  out.variant("cpu", of_cpu, cpu);
  out.variant("gpu", of_gpu, gpu);
  list_runs(parse_case(out.text(), "the replay of " + shape.name, workload_specs()));
  return out.text();
}

/// The costliest convolution, GEMM, FFT and exchange, and others that hold a real share.
Replay write_cases(const Run& run, const Names& assignments) {
  constexpr std::size_t most_cases = 8;
  constexpr double real_share = 0.05;
  std::vector<ReplayCase> cases;
  std::set<std::string> used;
  Names refusals;
  const double wall_s = run.wall_s.value_or(0);
  for (const Shape& shape : shapes_of(run)) {
    const bool first = std::ranges::count(cases, shape.spec->name, &ReplayCase::workload) == 0;
    if (!first && (shape.seconds < real_share * wall_s || cases.size() >= most_cases)) continue;
    const std::string about =
        fmt::format("{} took {} of {} in {}.", shape.name, format_seconds(shape.seconds),
                    format_seconds(wall_s), counted(shape.calls, "call"));
    const Parameters given = overrides_for(*shape.spec, assignments, used);
    try {
      cases.push_back({shape.spec->name, about, case_of(run, shape, about, given)});
    } catch (const InputError& error) {
      if (refusals.size() < most_cases) refusals.emplace_back(error.what());
    }
  }
  std::ranges::move(messages_left_out(run, real_share * wall_s), std::back_inserter(refusals));
  if (cases.empty()) {
    throw InputError(
        refusals.empty()
            ? run.id +
                  ": the trace holds no convolution, matrix multiplication, FFT or exchange "
                  "with a known shape"
            : run.id + ": no workload can do the trace's shapes; " + refusals[0]);
  }
  for (const std::string& assignment : assignments) {
    if (!used.contains(assignment))
      throw InputError(fmt::format("--set {}: none of the cases has that key", assignment));
  }
  for (std::string& refusal : refusals) refusal.insert(0, "left out ");
  return {cases, refusals};
}

}  // namespace

Replayer replayer() {
  return {.takes_what = "traces",
          .takes = [](const Run& run) { return run.coverage.rows == Rows::calls; },
          .replay = write_cases};
}

}  // namespace gpugap::calls
