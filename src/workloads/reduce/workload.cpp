#include "exchange/exchanger.hpp"
#include "workloads/common/dense_record.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class ReduceWorkload final : public Workload {
 public:
  explicit ReduceWorkload(const Context& context)
      : context_(context),
        own_(own_elements(context)),
        operands_(context),
        exchanger_(context.parameters, context.profile, Role::step),
        reduce_(context.profile.declare({"reduce"})),
        values_{{nullptr, precision_for(context, false)}, 1, 1, own_.count},
        sum_{{nullptr, Precision::fp64}, 1, 1, 1} {
    operands_.add_input(values_, 0, 0, own_.first);
    operands_.set_output(sum_);
  }

  void pass() override {
    operands_.begin_pass();
    for (Index launch = 0; launch < context_.parameters.integer("launches"); ++launch) {
      const auto timed = context_.profile.scope(reduce_, context_.device.clock());
      sum_own_part();
    }
    operands_.end_pass();
    // One rank leaves its sum on the device, as a framework does.
    if (context_.ranks.size() > 1) total_ = exchanger_.sum(context_.ranks, operands_.output_at(0));
  }

  Check check() override {
    operands_.poison_output();
    pass();
    if (context_.ranks.size() == 1) total_ = operands_.output_at(0);
    const Precision precision = values_.array.precision;
    const std::uint64_t seed = stream_of(context_.parameters, 0);
    double direct = 0;
#pragma omp parallel for reduction(+ : direct)
    for (Index i = own_.first; i < own_.end(); ++i) direct += stored_value(seed, i, precision);

    const auto count = static_cast<double>(context_.parameters.integer("elements"));
    // Sums are kept in fp32 over short runs only, and in fp64 across them.
    const double difference = total_ - context_.ranks.sum(direct);
    Check check = check_samples(context_, {difference}, count, tolerance_of_sum(precision));
    check.details.add(precision_note(context_, precision));
    // Kokkos's sums wait for the device, which a capture forbids.
    const bool native = context_.parameters.is("backend", "native");
    record_method({.name = native ? "blocked sum" : "parallel_reduce"},
                  native ? context_.device.kernels_of([&] { sum_own_part(); }) : Names(),
                  check.details);
    const auto launches = static_cast<double>(context_.parameters.integer("launches"));
    record_limits(context_,
                  {.bytes_read = launches * count * static_cast<double>(bytes_of(precision))},
                  precision, check.details);
    return check;
  }

  Parameters choices() const override { return {{"precision", name_of(values_.array.precision)}}; }

 private:
  static double tolerance_of_sum(Precision precision) {
    return precision == Precision::fp64 ? 0x1p-40 : 0x1p-17;
  }

  void sum_own_part() {
    context_.device.loops().reduce(values_.array, own_.count,
                                   reinterpret_cast<double*>(sum_.array.data));
  }

  Context context_;
  Range own_;
  Operands operands_;
  Exchanger exchanger_;
  RoutineId reduce_;
  Tensor values_, sum_;
  double total_ = 0;
};

}  // namespace

std::unique_ptr<Workload> make_reduce(const Context& context) {
  return std::make_unique<ReduceWorkload>(context);
}

}  // namespace gpugap
