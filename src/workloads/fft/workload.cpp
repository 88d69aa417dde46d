#include <fmt/format.h>

#include "workloads/common/transfers.hpp"
#include "workloads/fft/reference.hpp"
#include "workloads/fft/transform.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

class FftWorkload final : public Workload {
 public:
  explicit FftWorkload(const Context& context)
      : context_(context),
        layout_(fft::lay_out(context.parameters, context.ranks.rank())),
        reference_(context.parameters, layout_),
        transform_(context, layout_),
        transfers_(context, Role::step),
        allocate_(context.profile.declare({"allocate", Kind::alloc})),
        through_host_(device().is_gpu() && context.parameters.is("data", "host")),
        reallocates_(context.parameters.is("allocate", "every_call")) {
    const Index element = context.parameters.is("precision", "fp64") ? 16 : 8;
    signal_bytes_ = layout_.signal.size() * element / (context.parameters.is("transform", "r2c") ? 2 : 1);
    spectrum_bytes_ = layout_.spectrum.size() * element;
    work_bytes_ = layout_.work_elements * element;

    signal_ = device().allocate(signal_bytes_);
    if (device().is_gpu()) {
      host_signal_ = context.host.allocate(signal_bytes_);
      host_result_ = context.host.allocate(work_bytes_);
      reference_.write_signal(host_signal_.get());
      device().upload(signal_.get(), host_signal_.get(), signal_bytes_);
    } else {
      reference_.write_signal(signal_.get());
    }
    if (!reallocates_) allocate_work();
  }

  void pass() override {
    if (reallocates_) allocate_work();
    forward();
    inverse();
    if (reallocates_) free_work();
  }

  Check check() override {
    if (reallocates_) allocate_work();
    constexpr unsigned char nan_byte = 0xff;  // So that an element that nothing writes is seen.
    device().fill(spectrum_.get(), nan_byte, work_bytes_);
    device().fill(result_.get(), nan_byte, work_bytes_);
    forward();
    const double forward_error = spectrum_error(on_host(spectrum_, spectrum_bytes_));
    inverse();
    const double inverse_error =
        context_.ranks.max(reference_.round_trip_error(on_host(result_, signal_bytes_)));

    const double tolerance = reference_.tolerance();
    Check check{.details = transform_.methods().with({{"error_forward", forward_error},
                                                      {"error_round_trip", inverse_error},
                                                      {"tolerance", tolerance}})};
    if (!(forward_error <= tolerance)) {
      check.fault = fmt::format("the forward transform is {:.1e} from a direct DFT (limit {:.1e})",
                                forward_error, tolerance);
    } else if (!(inverse_error <= tolerance)) {
      check.fault = fmt::format("the inverse transform is {:.1e} from the input (limit {:.1e})",
                                inverse_error, tolerance);
    }
    return check;
  }

  Parameters choices() const override { return {{"decomposition", layout_.decomposition}}; }

 private:
  Backend& device() const { return context_.device; }

  void allocate_work() {
    const auto timed = context_.profile.scope(allocate_);
    spectrum_ = device().allocate(work_bytes_);
    result_ = device().allocate(work_bytes_);
  }

  void free_work() {
    device().synchronize();
    const auto timed = context_.profile.resume(allocate_);
    spectrum_.reset();
    result_.reset();
  }

  void forward() {
    if (through_host_) transfers_.upload(signal_.get(), host_signal_.get(), signal_bytes_);
    transform_.forward(signal_.get(), spectrum_.get(), result_.get());
    if (through_host_) transfers_.download(host_result_.get(), spectrum_.get(), spectrum_bytes_);
  }

  void inverse() {
    if (through_host_) transfers_.upload(spectrum_.get(), host_result_.get(), spectrum_bytes_);
    transform_.inverse(spectrum_.get(), result_.get());
    if (through_host_) transfers_.download(host_result_.get(), result_.get(), signal_bytes_);
  }

  const std::byte* on_host(const Buffer& array, std::size_t bytes) {
    if (!device().is_gpu()) return array.get();
    if (!through_host_) device().download(host_result_.get(), array.get(), bytes);
    return host_result_.get();
  }

  /// Relative to the typical size of a spectrum's value. NaN gives infinity.
  double spectrum_error(const std::byte* spectrum) const {
    std::vector<double> differences;
    for (const fft::Point& frequency : reference_.sampled_frequencies()) {
      const Complex own = reference_.spectrum_at(spectrum, frequency) - reference_.partial_sum(frequency);
      differences.insert(differences.end(), {own.re, own.im});
    }
    context_.ranks.sum(differences);
    double worst = 0;
    for (const double difference : differences) {
      worst = std::max(worst, std::isnan(difference) ? HUGE_VAL : std::abs(difference));
    }
    return worst / std::sqrt(reference_.grid_size());
  }

  Context context_;
  fft::Layout layout_;
  fft::Reference reference_;
  fft::Transform transform_;
  Transfers transfers_;
  RoutineId allocate_;
  bool through_host_;
  bool reallocates_;
  std::size_t signal_bytes_ = 0, spectrum_bytes_ = 0, work_bytes_ = 0;
  Buffer signal_ = no_buffer(), spectrum_ = no_buffer(), result_ = no_buffer();
  Buffer host_signal_ = no_buffer(), host_result_ = no_buffer();
};

}  // namespace

std::unique_ptr<Workload> make_fft(const Context& context) {
  return std::make_unique<FftWorkload>(context);
}

}  // namespace gpugap
