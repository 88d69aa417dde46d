#pragma once

#include <string>

#include "exchange/exchanger.hpp"
#include "workloads/common/field.hpp"

namespace gpugap::planewave {

/// A timed routine, and the processor that it runs on.
struct Site {
  Profile& profile;
  RoutineId id;
  Backend& on;

  Profile::Scope enter() const { return profile.scope(id, on.clock()); }
};

/// What every part of the calculation works through: its ranks, its processors and its timers.
class Stage {
 public:
  explicit Stage(const Context& run);

  /// A routine of routine_tree(), placed as `on_host` says.
  Site site(const std::string& name) const;

  template <class T>
  void sum_over(const Communicator& ranks, Field<T>& field) {
    if (ranks.size() > 1) exchanger.sum(ranks, field.doubles_on_host());
  }

  Context context;
  Transfers transfers;
  Exchanger exchanger;
  int pool_index;
  Communicator pool;          ///< The ranks that share a grid.
  Communicator across_pools;  ///< The ranks that hold the same part of it.
};

}  // namespace gpugap::planewave
