#include <fmt/format.h>

#include "results/facts.hpp"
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
    signal_bytes_ =
        layout_.signal.size() * element / (context.parameters.is("transform", "r2c") ? 2 : 1);
    spectrum_bytes_ = layout_.spectrum.size() * element;

    signal_ = device().allocate(signal_bytes_);
    if (device().is_gpu()) {
      host_signal_ = context.host.allocate(signal_bytes_);
      host_result_ = context.host.allocate(layout_.work_elements * element);
      reference_.write_signal(host_signal_.get());
      device().upload(signal_.get(), host_signal_.get(), signal_bytes_);
    } else {
      reference_.write_signal(signal_.get());
    }
    if (!reallocates_) allocate_work();
    if (!reallocates_ && !device().is_gpu()) choose_stores();
  }

  void pass() override {
    if (reallocates_) allocate_work();
    inverse(forward());
    if (reallocates_) free_work();
  }

  Check check() override {
    if (reallocates_) allocate_work();
    constexpr unsigned char nan_byte = 0xff;  // So that an element that nothing writes is seen.
    transform_.fill_work(nan_byte);
    std::byte* spectrum = forward();
    const double forward_error = spectrum_error(on_host(spectrum, spectrum_bytes_));
    const double inverse_error =
        context_.ranks.max(reference_.round_trip_error(on_host(inverse(spectrum), signal_bytes_)));
    shared_everywhere_ = context_.ranks.max(transform_.shares_memory() ? 0 : 1) == 0;
    transform_.release();

    const double tolerance = reference_.tolerance();
    Check check{.details = {{facts::tolerance, tolerance}}};
    check.details.annotate(transform_.methods().with(stores_).with(
        {{"error_forward", forward_error}, {"error_round_trip", inverse_error}}));
    if (!(forward_error <= tolerance)) {
      check.fault = fmt::format("the forward transform is {:.1e} from a direct DFT (limit {:.1e})",
                                forward_error, tolerance);
    } else if (!(inverse_error <= tolerance)) {
      check.fault = fmt::format("the inverse transform is {:.1e} from the input (limit {:.1e})",
                                inverse_error, tolerance);
    }
    return check;
  }

  Parameters choices() const override {
    Parameters chosen{{"decomposition", layout_.decomposition}};
    if (context_.parameters.is("exchange", "shared") && !shared_everywhere_)
      chosen["exchange"] = "alltoall";
    return chosen;
  }

 private:
  Backend& device() const { return context_.device; }

  /// Whether the arrays stay in the last cache depends on all ranks and on other jobs, so ordinary
  /// and non-temporal stores are timed, alternating.
  void choose_stores() {
    constexpr double beyond_any_cache = 32 << 20;  // Bytes of one array, for each thread.
    const Communicator& ranks = context_.ranks;
    const auto threads = context_.parameters.find_as<std::int64_t>("threads").value_or(1);
    if (ranks.max(transform_.use_streaming_stores(true) ? 1 : 0) == 0 ||
        ranks.max(static_cast<double>(spectrum_bytes_) / static_cast<double>(threads)) >
            beyond_any_cache)
      return;
    const auto seconds_with = [&](bool streaming) {
      transform_.use_streaming_stores(streaming);
      inverse(forward());  // Fills the caches as that way does.
      ranks.wait();
      const double start = steady_seconds();
      inverse(forward());
      return ranks.max(steady_seconds() - start);
    };
    int lead_of_caching = 0;
    for (int round = 0; round < 5 && std::abs(lead_of_caching) < 2; ++round) {
      const double streaming_s = seconds_with(true);
      lead_of_caching += seconds_with(false) < streaming_s ? 1 : -1;
    }
    transform_.use_streaming_stores(lead_of_caching <= 0);
    stores_ = {{"stores_past_cache", lead_of_caching <= 0}};
  }

  void allocate_work() {
    const auto timed = context_.profile.scope(allocate_);
    transform_.allocate();
  }

  void free_work() {
    device().synchronize();
    const auto timed = context_.profile.resume(allocate_);
    transform_.release();
  }

  std::byte* forward() {
    if (through_host_) transfers_.upload(signal_.get(), host_signal_.get(), signal_bytes_);
    std::byte* spectrum = transform_.forward(signal_.get());
    if (through_host_) transfers_.download(host_result_.get(), spectrum, spectrum_bytes_);
    return spectrum;
  }

  const std::byte* inverse(std::byte* spectrum) {
    if (through_host_) transfers_.upload(spectrum, host_result_.get(), spectrum_bytes_);
    const std::byte* result = transform_.inverse();
    if (through_host_) transfers_.download(host_result_.get(), result, signal_bytes_);
    return result;
  }

  const std::byte* on_host(const std::byte* array, std::size_t bytes) {
    if (!device().is_gpu()) return array;
    if (!through_host_) device().download(host_result_.get(), array, bytes);
    return host_result_.get();
  }

  /// Relative to the typical size of a spectrum's value. NaN gives infinity.
  double spectrum_error(const std::byte* spectrum) const {
    std::vector<double> differences;
    for (const fft::Point& frequency : reference_.sampled_frequencies()) {
      const Complex own =
          reference_.spectrum_at(spectrum, frequency) - reference_.partial_sum(frequency);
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
  bool shared_everywhere_ = false;
  Parameters stores_;  ///< For the record, where there was a choice.
  std::size_t signal_bytes_ = 0, spectrum_bytes_ = 0;
  Buffer signal_ = no_buffer();
  Buffer host_signal_ = no_buffer(), host_result_ = no_buffer();
};

}  // namespace

std::unique_ptr<Workload> make_fft(const Context& context) {
  return std::make_unique<FftWorkload>(context);
}

}  // namespace gpugap
