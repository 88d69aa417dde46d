#include "exchange/exchanger.hpp"

namespace gpugap {

Exchanger::Exchanger(const Parameters& run, Profile& profile, Role role)
    : run_(run.only({"exchange"})),
      profile_(profile),
      role_(role),
      wait_(profile.declare({"wait", Kind::sync, "", role})),
      exchange_(profile.declare({"exchange", Kind::exchange, "", role})) {}

const Exchanger::Opened& Exchanger::open(Backend& where, const Communicator& ranks) {
  for (const Opened& each : opened_) {
    if (each.where == &where && each.ranks == ranks) return each;
  }
  const TransportKind kind = transport_kind(run_, where);
  if (auto transport = open_transport(kind, {where, ranks, profile_, role_}))
    return opened_.emplace_back(Opened{&where, ranks, std::move(transport), kind});
  stop_sharing();
  return open(where, ranks);
}

void Exchanger::close() {
  for (const Opened& each : opened_) each.transport->close();
}

Communicator::Arrived Exchanger::wait(const Communicator& ranks) {
  const auto timed = profile_.scope(wait_);
  return ranks.wait();
}

void Exchanger::exchange(Backend& where, const Communicator& ranks, const Pattern& pattern,
                         const void* from, void* to) {
  where.synchronize();
  const Opened& opened = open(where, ranks);
  {
    const auto timed = profile_.scope(wait_);
    opened.transport->prepare(pattern);
    ranks.wait();
  }
  {
    const auto timed = profile_.scope(exchange_);
    opened.transport->start(pattern, static_cast<const std::byte*>(from),
                            static_cast<std::byte*>(to));
    opened.transport->finish();
  }
  // Only NCCL can leave a rank waiting for one that has gone on to meet other ranks.
  if (opened.kind == TransportKind::nccl) wait(ranks);
}

void Exchanger::in_place(Backend& where, const Communicator& ranks,
                         const std::function<void()>& copy) {
  where.synchronize();
  wait(ranks);
  {
    const auto timed = profile_.scope(exchange_, where.clock());
    copy();
    where.synchronize();
  }
  wait(ranks);
}

void Exchanger::sum(const Communicator& ranks, std::span<double> values) {
  if (ranks.size() == 1) return;
  const auto arrived = wait(ranks);
  const auto timed = profile_.scope(exchange_);
  ranks.sum(values, arrived);
}

double Exchanger::sum(const Communicator& ranks, double value) {
  sum(ranks, {&value, 1});
  return value;
}

void Exchanger::broadcast(const Communicator& ranks, std::span<double> values) {
  const auto arrived = wait(ranks);
  const auto timed = profile_.scope(exchange_);
  ranks.broadcast(values, 0, arrived);
}

}  // namespace gpugap
