#include <fmt/format.h>

#include "exchange/exchanger.hpp"
#include "results/facts.hpp"
#include "workloads/common/dense_record.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/stream/arrays.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class StreamWorkload final : public Workload {
 public:
  explicit StreamWorkload(const Context& context)
      : context_(context),
        own_(own_elements(context)),
        precision_(precision_for(context, false)),
        seed_(stream_of(context.parameters, 0)),
        arrays_(context.device, precision_, own_, seed_),
        exchanger_(context.parameters, context.profile, Role::step) {
    for (std::size_t step = 0; step < StreamArrays::names.size(); ++step) {
      const double bytes = context.ranks.sum(arrays_.bytes_moved(step));
      bytes_ += bytes * static_cast<double>(context.parameters.integer("launches"));
      steps_.push_back(
          context.profile.declare({.name = StreamArrays::names.at(step),
                                   .details = {{facts::routine::bytes_per_call, bytes}}}));
    }
  }

  void pass() override {
    for (Index round = 0; round < context_.parameters.integer("launches"); ++round) run_steps();
  }

  Check check() override {
    arrays_.reset();
    run_steps();
    // a is as it was, b is s a, and c is a + b.
    constexpr std::array multiples{1.0, StreamArrays::factor, 1 + StreamArrays::factor};
    std::vector<double> differences;
    for (const Index i : sample_positions(own_.count, 1)) {
      for (std::size_t which = 0; which < multiples.size(); ++which) {
        differences.push_back(element_of(context_.device, arrays_.array(which), i) -
                              multiples.at(which) *
                                  stored_value(seed_, own_.first + i, precision_));
      }
    }
    Check check = check_samples(context_, differences, 1, tolerance_of(precision_, 1, {}));
    const double dot_error = error_of_dot();
    if (check.fault.empty() && !(dot_error <= check.details.get(facts::tolerance)))
      check.fault = fmt::format("the dot product is {:.1e} from a direct fp64 sum", dot_error);

    check.details.add(precision_note(context_, precision_));
    check.details.set(facts::method, "one kernel for each step");
    record_limits(context_, {.bytes_read = bytes_ * 2 / 3, .bytes_written = bytes_ / 3}, precision_,
                  check.details);
    return check;
  }

  Parameters choices() const override { return {{"precision", name_of(precision_)}}; }

 private:
  void run_steps() {
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      const auto timed = context_.profile.scope(steps_[step], context_.device.clock());
      dot_ = arrays_.run(step, context_.device.loops());
    }
    dot_ = exchanger_.sum(context_.ranks, dot_);
  }

  /// Relative, less what the order of a long sum explains.
  double error_of_dot() const {
    long double squares = 0;
#pragma omp parallel for reduction(+ : squares)
    for (Index i = own_.first; i < own_.end(); ++i) {
      const double value = stored_value(seed_, i, precision_);
      squares += value * value;
    }
    const double direct = StreamArrays::factor * context_.ranks.sum(static_cast<double>(squares));
    const double order = 0x1p-53 * static_cast<double>(context_.parameters.integer("elements"));
    return std::abs(dot_ / direct - 1) - order;
  }

  Context context_;
  Range own_;
  Precision precision_;
  std::uint64_t seed_;
  StreamArrays arrays_;
  Exchanger exchanger_;
  std::vector<RoutineId> steps_;
  double bytes_ = 0;
  double dot_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_stream(const Context& context) {
  return std::make_unique<StreamWorkload>(context);
}

}  // namespace gpugap
