#include <fmt/format.h>

#include "results/facts.hpp"
#include "workloads/common/limits.hpp"
#include "workloads/common/operands.hpp"
#include "workloads/transfer/block.hpp"
#include "workloads/transfer/probes.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

using transfer::Block;

class TransferWorkload final : public Workload {
 public:
  explicit TransferWorkload(const Context& context)
      : context_(context),
        route_(context.parameters),
        copier_(context, route_),
        kind_(route_.peer == "self" ? Kind::copy : Kind::exchange),
        calls_(context.parameters.flag("merge") ? 1 : route_.count),
        call_bytes_(route_.bytes * route_.count / calls_),
        allocate_(context.profile.declare({"allocate", Kind::alloc})),
        touch_(context.profile.declare({"first_touch", Kind::setup})),
        register_(context.profile.declare({"register", Kind::alloc})),
        copy_(context.profile.declare({"copy", kind_})),
        free_(context.profile.declare({"free", Kind::alloc})),
        from_(context.device, route_.from, calls_ * call_bytes_) {
    from_.touch();
    from_.register_pages();
    from_.write_pattern(seed_of(context.ranks.rank()));
    if (context.parameters.is("allocate", "once")) make_destination(calls_ * call_bytes_);
  }

  void pass() override { to_ ? copy_into_kept() : copy_into_new(); }

  Check check() override {
    wrong_bytes_ = 0;
    if (to_) {
      to_->clear();
      copy_into_kept();
      *wrong_bytes_ = to_->count_mismatches(seed_of(copier_.sender()), 0);
    } else {
      copy_into_new();
    }
    const double wrong = context_.ranks.sum(static_cast<double>(*wrong_bytes_));
    Check check;
    if (wrong > 0) check.fault = fmt::format("{} bytes did not arrive as they were sent", wrong);

    RunDetails& details = check.details;
    details = {{facts::work_kind, name_of(kind_)},
               {facts::work_per_rank, true},
               {facts::call_bytes, static_cast<double>(call_bytes_)},
               {facts::bytes, static_cast<double>(calls_ * call_bytes_ * context_.ranks.size())}};
    record_rate_alone(details);
    to_.reset();
    details.add(time_first_copy(context_, route_, copier_, from_.data(), call_bytes_));
    details.add(fit_route(context_, route_, copier_));
    details.add(find_limit(context_, route_, call_bytes_));
    return check;
  }

  Parameters choices() const override { return {{"method", route_.method}}; }

 private:
  std::uint64_t seed_of(int rank) const { return scramble(stream_of(context_.parameters, rank)); }

  void make_destination(Index bytes) {
    {
      const auto timed = context_.profile.scope(allocate_);
      to_.emplace(context_.device, route_.to, bytes);
    }
    if (to_->is_lazy()) {
      const auto timed = context_.profile.scope(touch_);
      to_->touch();
    }
    if (to_->is_registered()) {
      const auto timed = context_.profile.scope(register_);
      to_->register_pages();
    }
  }

  void copy_into_kept() {
    const auto timed = context_.profile.scope(copy_, nullptr, calls_);
    for (Index at = 0; at < calls_ * call_bytes_; at += call_bytes_)
      copier_.copy(to_->data() + at, from_.data() + at, call_bytes_);
  }

  void copy_into_new() {
    for (Index at = 0; at < calls_ * call_bytes_; at += call_bytes_) {
      make_destination(call_bytes_);
      if (wrong_bytes_) to_->clear();  // A new block may be the last one again.
      {
        const auto timed = context_.profile.scope(copy_);
        copier_.copy(to_->data(), from_.data() + at, call_bytes_);
      }
      if (wrong_bytes_) *wrong_bytes_ += to_->count_mismatches(seed_of(copier_.sender()), at);
      const auto timed = context_.profile.scope(free_);
      to_.reset();
    }
  }

  /// One rank's rate while the others wait, against which theirs together shows the contention.
  void record_rate_alone(RunDetails& details) {
    wrong_bytes_.reset();
    if (context_.ranks.size() == 1 || route_.peer != "self") return;
    const double seconds = context_.ranks.max(
        context_.ranks.rank() == 0 ? best_seconds(context_.device, [&] { pass(); }) : 0);
    details.set(facts::alone_gb_per_s, static_cast<double>(calls_ * call_bytes_) / seconds / 1e9);
  }

  Context context_;
  transfer::Route route_;
  transfer::Copier copier_;
  Kind kind_;
  Index calls_, call_bytes_;
  RoutineId allocate_, touch_, register_, copy_, free_;
  Block from_;
  std::optional<Block> to_;           ///< Between passes, only if it is allocated once.
  std::optional<Index> wrong_bytes_;  ///< Only while checking.
};

}  // namespace

std::unique_ptr<Workload> make_transfer(const Context& context) {
  return std::make_unique<TransferWorkload>(context);
}

}  // namespace gpugap
