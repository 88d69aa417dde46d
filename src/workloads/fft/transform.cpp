#include "workloads/fft/transform.hpp"

namespace gpugap::fft {
namespace {

Pattern blocks_of(const Transpose& transpose, Index element_bytes) {
  Pattern blocks{Operation::alltoallv, element_bytes};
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
      pool_(context.ranks.split(layout.pool)),
      element_bytes_(context.parameters.is("precision", "fp64") ? 16 : 8),
      work_bytes_(layout.work_elements * element_bytes_),
      pack_(profile_.declare({"pack", Kind::exchange})),
      unpack_(profile_.declare({"unpack", Kind::exchange})),
      plan_(profile_.declare({"plan", Kind::plan})),
      exchanger_(context.parameters, profile_, Role::step) {
  profile_.declare({"fft", Kind::fft});
  for (const Stage& stage : layout.stages) {
    const bool later = stage.before.has_value();
    Step step{.name = stage.name,
              .routine = profile_.declare({stage.name, Kind::fft, "fft"}),
              .shape = {.lengths = stage.lengths,
                        .batch = stage.batch,
                        .precision = element_bytes_ == 16 ? Precision::fp64 : Precision::fp32,
                        .real = !later && context.parameters.is("transform", "r2c"),
                        .in_place = later,
                        .interleaved = later,
                        .library = fft_library_of(context)},
              .transpose = stage.before};
    if (later) {
      step.ranks = pool_.split(stage.before->group);
      step.forward_blocks = blocks_of(*stage.before, element_bytes_);
      step.inverse_blocks = step.forward_blocks.reversed();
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

void Transform::allocate() {
  if (shares_memory() && pool_.size() > 1) {
    shared_[0] = SharedArray::create(device_, pool_, work_bytes_);
    // Slabs leave the second array to its owner, and private memory gets huge pages.
    const bool shares_both = steps_.size() > 2;
    if (shares_both) shared_[1] = SharedArray::create(device_, pool_, work_bytes_);
    if (!shared_[0] || (shares_both && !shared_[1])) {
      exchanger_.stop_sharing();
      release();
    }
  }
  for (std::size_t i = 0; i < own_.size(); ++i) {
    if (!shared_.at(i)) own_.at(i) = device_.allocate(work_bytes_);
  }
}

void Transform::release() {
  device_.synchronize();
  for (auto& array : shared_) {
    if (array) array->close(pool_);
    array.reset();
  }
  for (Buffer& array : own_) array.reset();
}

void Transform::fill_work(unsigned char byte) {
  device_.fill(work(0), byte, work_bytes_);
  device_.fill(work(1), byte, work_bytes_);
}

std::byte* Transform::work(std::size_t which) const {
  const auto& shared = shared_.at(which);
  return shared ? shared->of(pool_.rank()) : own_.at(which).get();
}

std::byte* Transform::forward(std::byte* signal) {
  current_ = 0;
  for (Step& step : steps_) {
    if (is_fused(step)) {
      transform_in_transit(step, Direction::forward);
      continue;
    }
    if (step.transpose) transpose(step, Direction::forward);
    transform(step, Direction::forward, step.transpose ? work(current_) : signal, work(current_));
  }
  return work(current_);
}

std::byte* Transform::inverse() {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    if (is_fused(*step)) {
      transform_in_transit(*step, Direction::inverse);
      continue;
    }
    transform(*step, Direction::inverse, work(current_),
              work(step->transpose ? current_ : 1 - current_));
    if (step->transpose) transpose(*step, Direction::inverse);
  }
  return work(1 - current_);
}

template <class Use>
void Transform::with_plan(Step& step, Direction direction, const Use& use) {
  const bool replans = !step.plan;
  if (replans) {
    const auto timed = profile_.scope(plan_);
    step.plan = device_.plan_fft(step.shape, direction);
  }
  {
    const auto timed = profile_.scope(step.routine, device_.clock());
    use(*step.plan);
  }
  if (replans) {
    device_.synchronize();
    const auto timed = profile_.resume(plan_);
    step.plan.reset();
  }
}

void Transform::transform(Step& step, Direction direction, std::byte* in, std::byte* out) {
  if (step.shape.batch > 0)
    with_plan(step, direction, [&](FftPlan& plan) { plan.execute(direction, in, out); });
}

/// The transform itself reads the other ranks' arrays, or writes them, so no exchange is left.
void Transform::transform_in_transit(Step& step, Direction direction) {
  const Transpose& transpose = step.transpose.value();
  const bool forward = direction == Direction::forward;
  const std::size_t spread = forward ? current_ : 1 - current_;
  const Index row_bytes = step.shape.batch * element_bytes_;
  FftRows own{.run_bytes = row_bytes};
  FftRows theirs;
  for (Index peer = 0; peer < transpose.parts; ++peer) {
    const BlockCopy block =
        block_between(transpose, peer, transpose.part, array_of(transpose, peer, spread), nullptr);
    // A row is either several rows of the block, or the columns of one.
    const Index run_stride =
        transpose.split_outermost ? block.from.column_stride : block.from.row_stride;
    theirs.run_bytes = block.run;
    for (Index row = 0; row < block.rows; row += transpose.rows_per_gathered) {
      theirs.rows.push_back({block.from.start + row * block.from.row_stride, run_stride});
      own.rows.push_back({work(1 - spread) + std::ssize(own.rows) * row_bytes});
    }
  }
  // On the way back, the last step writes just what it read on the way there. So the ranks need
  // not meet between the two.
  const bool turns = &step == &steps_.back();
  if (forward || !turns) exchanger_.wait(step.ranks.value());
  if (step.shape.batch > 0) {
    with_plan(step, direction, [&](FftPlan& plan) {
      plan.over_rows(direction)->execute(forward ? theirs : own, forward ? own : theirs);
    });
  }
  if (!forward || !turns) exchanger_.wait(step.ranks.value());
  current_ = 1 - current_;
}

std::byte* Transform::array_of(const Transpose& transpose, Index peer, std::size_t which) const {
  return shared_.at(which).value().of(pool_.rank() + (peer - transpose.part) * transpose.rank_step);
}

void Transform::transpose(const Step& step, Direction direction) {
  const Transpose& transpose = step.transpose.value();
  const Communicator& ranks = step.ranks.value();
  const bool forward = direction == Direction::forward;
  if (shared_[0]) {
    exchanger_.in_place(device_, ranks, [&] { copy_in_place(transpose, direction); });
    current_ = 1 - current_;
  } else if (forward) {
    reorder(transpose, direction);
    exchanger_.exchange(device_, ranks, step.forward_blocks, work(1 - current_), work(current_));
  } else {
    exchanger_.exchange(device_, ranks, step.inverse_blocks, work(current_), work(1 - current_));
    reorder(transpose, direction);
  }
}

void Transform::reorder(const Transpose& transpose, Direction direction) {
  const auto timed =
      profile_.scope(direction == Direction::forward ? pack_ : unpack_, device_.clock());
  for (Index peer = 0; peer < transpose.parts; ++peer) {
    const Index start =
        transpose.rows_of(transpose.part) * transpose.split_of(peer).first * transpose.run;
    copy_block(transpose, transpose.part, peer, work(current_),
               work(1 - current_) + start * element_bytes_, direction);
  }
}

/// Each rank fetches its blocks from where they lie, and on the way back returns them there: one
/// copy, where packing and MPI make two or three.
void Transform::copy_in_place(const Transpose& transpose, Direction direction) {
  const std::size_t spread = direction == Direction::forward ? current_ : 1 - current_;
  for (Index turn = 0; turn < transpose.parts; ++turn) {
    const Index peer = (transpose.part + turn) % transpose.parts;  // Not all at one rank at once.
    const Index start =
        transpose.rows_before(peer) * transpose.split_of(transpose.part).count * transpose.run;
    copy_block(transpose, peer, transpose.part, array_of(transpose, peer, spread),
               work(1 - spread) + start * element_bytes_, direction);
  }
}

/// The block that `from` holds for `to`, between its place in `spread` and its contiguous form.
BlockCopy Transform::block_between(const Transpose& transpose, Index from, Index to,
                                   std::byte* spread, std::byte* packed) const {
  const Range split = transpose.split_of(to);
  const Index rows = transpose.rows_of(from);
  const Index run = transpose.run * element_bytes_;
  BlockCopy copy{.to = {packed, split.count * run, run}, .rows = rows};
  if (transpose.split_outermost) {
    copy.from = {spread + split.first * rows * run, run, rows * run};
    copy.columns = split.count;
    copy.run = run;
  } else {
    copy.from = {spread + split.first * run, transpose.split_length * run, 0};
    copy.columns = 1;
    copy.run = split.count * run;
  }
  return copy;
}

void Transform::copy_block(const Transpose& transpose, Index from, Index to, std::byte* spread,
                           std::byte* packed, Direction direction) {
  BlockCopy copy = block_between(transpose, from, to, spread, packed);
  if (copy.rows * copy.columns * copy.run == 0) return;
  if (direction == Direction::inverse) std::swap(copy.from, copy.to);
  device_.copy_blocks(copy);
}

bool Transform::use_streaming_stores(bool wanted) {
  bool any = false;
  for (const Step& step : steps_)
    any = (step.plan && step.plan->use_streaming_stores(wanted)) || any;
  return any;
}

Parameters Transform::methods() const {
  Parameters methods;
  for (const Step& step : steps_) {
    if (!step.method.empty()) methods["method_" + step.name] = step.method;
  }
  return methods;
}

}  // namespace gpugap::fft
