#include <fmt/format.h>

#include "platform/mpi_session.hpp"
#include "results/facts.hpp"
#include "workloads/collective/contents.hpp"
#include "workloads/collective/probes.hpp"
#include "workloads/common/byte_pattern.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

/// The calls follow one another with nothing between them, as in a program.
class CollectiveWorkload final : public Workload {
 public:
  explicit CollectiveWorkload(const Context& context)
      : context_(context),
        messages_(context.parameters),
        contents_(context.parameters, context.ranks.rank()),
        pattern_(collective::pattern_of(messages_, context.ranks.rank())),
        sent_(messages_.bytes_sent()),
        received_(messages_.bytes_received()),
        from_(context.device.allocate(messages_.calls * sent_)),
        to_(context.device.allocate(messages_.calls * received_)),
        transport_(open_transport(transport_kind(context.parameters, context.device),
                                  {context.device, context.ranks, context.profile})) {
    context.device.upload(from_.get(), contents_.sent().data(), messages_.calls * sent_);
    transport_->prepare(pattern_);
    static const Library mpi{facts::mpi_library.name, mpi_library(), mpi_library()};
    if (!context.parameters.is("transport", "nccl")) context.host.note_use(mpi);
  }

  void pass() override {
    for (Index call = 0; call < messages_.calls; ++call)
      transport_->start(pattern_, from_.get() + call * sent_, to_.get() + call * received_);
  }

  void finish_passes() override { transport_->finish(); }

  Check check() override {
    const std::vector<std::byte> expected = contents_.expected();
    std::vector<std::byte> arrived(expected.size());
    context_.device.fill(to_.get(), 0xff, arrived.size());
    context_.device.synchronize();
    context_.ranks.wait();
    pass();
    finish_passes();
    context_.ranks.wait();
    context_.device.download(arrived.data(), to_.get(), arrived.size());
    const double wrong = context_.ranks.sum(static_cast<double>(
        count_differences(arrived.data(), expected.data(), std::ssize(arrived))));
    return {.fault = wrong > 0 ? fmt::format("{} bytes did not arrive as they should", wrong) : "",
            .details = {{facts::work_kind, name_of(Kind::exchange)}, {facts::work_per_rank, true}}};
  }

  RunDetails explain(double pass_s) override {
    const double call_s = pass_s / static_cast<double>(messages_.calls);
    RunDetails details{{facts::collectives_per_pass, messages_.calls},
                       {facts::call_bytes, static_cast<double>(sent_)},
                       {facts::call_latency_s, call_s},
                       {facts::algorithm_gb_per_s, static_cast<double>(received_) / call_s / 1e9}};
    details.add(collective::find_latency(context_, *transport_, call_s));
    if (messages_.ranks == 1) return details;
    const double bus_bytes = bus_factor() * static_cast<double>(received_);
    details.set(facts::bus_gb_per_s, bus_bytes / call_s / 1e9);
    // A floor that the run beats was measured at a bad moment, or is no true limit.
    if (const auto floor = collective::find_floor(context_, messages_);
        floor && floor->seconds <= call_s)
      details.add({{facts::limit_gb_per_s, bus_bytes / floor->seconds / 1e9},
                   {facts::limit, floor->cause}});
    details.add(collective::find_slow_ranks(context_, *transport_, pass_s));
    return details;
  }

 private:
  /// What must cross a rank's link, for each byte of its result, as nccl-tests defines it.
  double bus_factor() const {
    if (pattern_.operation == Operation::halo) {
      const auto kept =
          std::ranges::count(pattern_.shifts, context_.ranks.rank(), &Pattern::Shift::to);
      return 1 - static_cast<double>(kept) / static_cast<double>(messages_.sent);
    }
    const double others = 1 - 1 / static_cast<double>(messages_.ranks);
    return pattern_.operation == Operation::allreduce ? 2 * others : others;
  }

  Context context_;
  collective::Messages messages_;
  collective::Contents contents_;
  Pattern pattern_;
  Index sent_, received_;  ///< Bytes, in one call.
  Buffer from_, to_;
  std::unique_ptr<Transport> transport_;
};

}  // namespace

std::unique_ptr<Workload> make_collective(const Context& context) {
  return std::make_unique<CollectiveWorkload>(context);
}

}  // namespace gpugap
