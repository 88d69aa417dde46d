#pragma once

#include <functional>
#include <span>

#include "exchange/transport.hpp"

namespace gpugap {

/// Timed communication between a workload's own steps. Waiting for the slowest rank is kept apart
/// from moving the data.
class Exchanger {
 public:
  /// `run` gives the transport, in its key `exchange`.
  Exchanger(const Parameters& run, Profile& profile, Role role);

  /// Both buffers lie in `where`.
  void exchange(Backend& where, const Communicator& ranks, const Pattern& pattern, const void* from,
                void* to);
  /// Runs `copy`, which reads or writes the other ranks' shared arrays, while they leave those
  /// alone.
  void in_place(Backend& where, const Communicator& ranks, const std::function<void()>& copy);
  Communicator::Arrived wait(const Communicator& ranks);
  void sum(const Communicator& ranks, std::span<double> values);
  double sum(const Communicator& ranks, double value);
  void broadcast(const Communicator& ranks, std::span<double> values);

  /// From now on, "shared" means "alltoall". That also follows where the system denies it.
  void stop_sharing() { run_["exchange"] = "alltoall"; }
  bool shares_memory() const { return run_.is("exchange", "shared"); }
  /// Collective. No exchange follows it.
  void close();

 private:
  struct Opened {
    Backend* where;
    Communicator ranks;
    std::unique_ptr<Transport> transport;
    TransportKind kind;
  };
  const Opened& open(Backend& where, const Communicator& ranks);

  Parameters run_;
  Profile& profile_;
  Role role_;
  RoutineId wait_, exchange_;
  std::vector<Opened> opened_;
};

}  // namespace gpugap
