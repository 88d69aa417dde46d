#include <fmt/format.h>

#include "results/facts.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

/// Exact in bf16. It does not divide the launches, so doing none of them gives a wrong result.
Index period_for(Index launches) {
  Index period = 251;
  while (launches % period == 0) --period;
  return period;
}

class LaunchWorkload final : public Workload {
 public:
  explicit LaunchWorkload(const Context& context)
      : context_(context),
        own_(own_elements(context)),
        precision_(precision_for(context, false)),
        launches_(context.parameters.integer("launches")),
        kernels_(context.parameters.flag("fuse") ? 1 : launches_),
        period_(period_for(launches_)),
        bytes_(own_.count * bytes_of(precision_)),
        memory_(context.device.allocate(bytes_)),
        routine_(context.profile.declare({"kernel"})),
        queue_(queue_for(own_.count)) {
    reset();
  }

  void pass() override {
    const auto timed = context_.profile.scope(routine_, context_.device.clock(), kernels_);
    queue_();
  }

  Check check() override {
    reset();
    pass();
    const Buffer on_host = context_.host.allocate(bytes_);
    context_.device.download(on_host.get(), memory_.get(), bytes_);
    double wrong = 0;
    for (Index i = 0; i < own_.count; ++i) {
      const auto right = static_cast<double>((start_of(i) + launches_) % period_);
      wrong += Array{on_host.get(), precision_}.get(i) == right ? 0 : 1;
    }
    wrong = context_.ranks.sum(wrong);

    Check check{.details = precision_note(context_, precision_)};
    if (wrong > 0)
      check.fault = fmt::format("{} elements were not updated once by each launch", wrong);
    check.details.set(facts::kernels_per_pass, kernels_);
    if (context_.device.is_gpu()) record_launch_cost(check.details);
    return check;
  }

  Parameters choices() const override { return {{"precision", name_of(precision_)}}; }

 private:
  Index start_of(Index i) const {
    return static_cast<Index>(scramble(stream_of(context_.parameters, 0) + own_.first + i) %
                              period_);
  }

  void reset() const {
    const Buffer on_host = context_.host.allocate(bytes_);
    for (Index i = 0; i < own_.count; ++i)
      Array{on_host.get(), precision_}.set(i, static_cast<double>(start_of(i)));
    context_.device.upload(memory_.get(), on_host.get(), bytes_);
  }

  std::function<void()> queue_for(Index elements) const {
    const Kernel body = kernels::with_stored_type(precision_, [&]<class Stored>(Stored /*type*/) {
      const kernels::Typed<Stored> values{{memory_.get(), precision_}};
      const auto period = static_cast<typename kernels::Typed<Stored>::Real>(period_);
      return kernels_ < launches_
                 ? Kernel(kernels::CountUp<Stored, true>{values, period, launches_})
                 : Kernel(kernels::CountUp<Stored, false>{values, period, 1});
    });
    Backend& device = context_.device;
    const auto queue = [&device, body, elements, count = kernels_,
                        waits = context_.parameters.flag("synchronize")] {
      for (Index kernel = 0; kernel < count; ++kernel) {
        device.loops().launch(1, elements, body);
        if (waits) device.synchronize();
      }
    };
    return context_.parameters.flag("graph") ? device.record(queue) : queue;
  }

  /// The same launches over one element cost what launching costs.
  void record_launch_cost(RunDetails& details) const {
    const auto seconds_of = [&](const std::function<void()>& queue) {
      return context_.ranks.max(best_seconds(context_.device, queue));
    };
    const double empty_s = seconds_of(queue_for(std::min<Index>(own_.count, 1)));
    details.set(facts::launch_s, empty_s / static_cast<double>(kernels_));
    details.set(facts::launch_share, std::min(empty_s / seconds_of(queue_), 1.0));
  }

  Context context_;
  Range own_;
  Precision precision_;
  Index launches_, kernels_, period_, bytes_;
  Buffer memory_;
  RoutineId routine_;
  std::function<void()> queue_;
};

}  // namespace

std::unique_ptr<Workload> make_launch(const Context& context) {
  return std::make_unique<LaunchWorkload>(context);
}

}  // namespace gpugap
