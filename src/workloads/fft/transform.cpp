#include "workloads/fft/transform.hpp"

namespace gpugap::fft {
namespace {

Communicator::Blocks blocks_of(const Transpose& transpose, Index element_bytes) {
  Communicator::Blocks blocks{.element_bytes = static_cast<int>(element_bytes)};
  const auto block = [&](Index from, Index to) {
    return transpose.rows_of(from) * transpose.split_of(to).count * transpose.run;
  };
  for (Index peer = 0; peer < transpose.parts; ++peer) {
    blocks.send.push_back(block(transpose.part, peer));
    blocks.receive.push_back(block(peer, transpose.part));
  }
  return blocks;
}

}  // namespace

Transform::Transform(const Context& context, const Layout& layout)
    : device_(context.device),
      profile_(context.profile),
      element_bytes_(context.parameters.is("precision", "fp64") ? 16 : 8),
      fft_(profile_.declare({"fft", Kind::fft})),
      pack_(profile_.declare({"pack", Kind::exchange})),
      unpack_(profile_.declare({"unpack", Kind::exchange})),
      plan_(profile_.declare({"plan", Kind::plan})),
      exchanger_(context, Role::step) {
  const Communicator pool = context.ranks.split(layout.pool);
  for (const Stage& stage : layout.stages) {
    const bool later = stage.before.has_value();
    Step step{.name = stage.name,
              .routine = profile_.declare({stage.name, Kind::fft, "fft"}),
              .shape = {.lengths = stage.lengths,
                        .batch = stage.batch,
                        .precision = element_bytes_ == 16 ? Precision::fp64 : Precision::fp32,
                        .real = !later && context.parameters.is("transform", "r2c"),
                        .in_place = later,
                        .interleaved = later},
              .transpose = stage.before};
    if (later) {
      step.ranks = pool.split(stage.before->group);
      step.forward_blocks = blocks_of(*stage.before, element_bytes_);
      step.inverse_blocks = step.forward_blocks;
      std::swap(step.inverse_blocks.send, step.inverse_blocks.receive);
    }
    steps_.push_back(std::move(step));
  }
  // After the last split, so that the ranks plan side by side. Planning here even for `every_call`
  // gives FFTW its wisdom before the arrays take up memory.
  for (Step& step : steps_) {
    if (step.shape.batch == 0) continue;
    step.plan = device_.plan_fft(step.shape, Direction::both);
    step.method = step.plan->method();
    if (context.parameters.is("plan", "every_call")) step.plan.reset();
  }
}

void Transform::forward(std::byte* signal, std::byte* spectrum, std::byte* scratch) {
  for (Step& step : steps_) {
    if (step.transpose) {
      reorder(*step.transpose, Direction::forward, spectrum, scratch);
      exchanger_.all_to_all(device_, *step.ranks, scratch, spectrum, step.forward_blocks);
    }
    transform(step, Direction::forward, step.transpose ? spectrum : signal, spectrum);
  }
}

void Transform::inverse(std::byte* spectrum, std::byte* signal) {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    transform(*step, Direction::inverse, spectrum, step->transpose ? spectrum : signal);
    if (step->transpose) {
      exchanger_.all_to_all(device_, *step->ranks, spectrum, signal, step->inverse_blocks);
      reorder(*step->transpose, Direction::inverse, spectrum, signal);
    }
  }
}

void Transform::transform(Step& step, Direction direction, std::byte* in, std::byte* out) {
  if (step.shape.batch == 0) return;
  if (step.plan) return execute(step, *step.plan, direction, in, out);

  std::unique_ptr<FftPlan> plan;
  {
    const auto timed = profile_.scope(plan_);
    plan = device_.plan_fft(step.shape, direction);
  }
  execute(step, *plan, direction, in, out);
  device_.synchronize();
  const auto timed = profile_.resume(plan_);
  plan.reset();
}

void Transform::execute(const Step& step, FftPlan& plan, Direction direction, std::byte* in,
                        std::byte* out) {
  const auto all = profile_.scope(fft_, device_.clock());
  const auto own = profile_.scope(step.routine, device_.clock());
  plan.execute(direction, in, out);
}

void Transform::reorder(const Transpose& transpose, Direction direction, std::byte* spread,
                        std::byte* packed) {
  const bool packing = direction == Direction::forward;
  const auto timed = profile_.scope(packing ? pack_ : unpack_, device_.clock());
  const Index rows = transpose.rows_of(transpose.part);
  const Index run = transpose.run * element_bytes_;
  const Index split_stride = transpose.split_stride * element_bytes_;
  for (Index peer = 0; peer < transpose.parts; ++peer) {
    const Range split = transpose.split_of(peer);
    const bool adjoining = split_stride == run;
    BlockCopy copy{.from = {spread + split.first * split_stride,
                            transpose.row_stride * element_bytes_, split_stride},
                   .to = {packed + rows * split.first * run, split.count * run, run},
                   .rows = rows,
                   .columns = adjoining ? 1 : split.count,
                   .run = adjoining ? split.count * run : run};
    if (!packing) std::swap(copy.from, copy.to);
    if (rows * split.count * run > 0) device_.copy_blocks(copy);
  }
}

Parameters Transform::methods() const {
  Parameters methods;
  for (const Step& step : steps_) {
    if (!step.method.empty()) methods["method_" + step.name] = step.method;
  }
  return methods;
}

}  // namespace gpugap::fft
