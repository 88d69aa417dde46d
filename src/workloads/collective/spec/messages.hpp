#pragma once

#include <string>

#include "support/parameters.hpp"
#include "support/partition.hpp"

namespace gpugap::collective {

/// What a pass sends, by the keys. Sizes are rounded up to whole bytes, or to whole floats.
struct Messages {
  explicit Messages(const Parameters& run)
      : operation(run.text("operation")),
        ranks(run.find_as<std::int64_t>("ranks").value_or(1)),
        calls(run.flag("merge") ? 1 : run.integer("count")) {
    if (operation == "alltoall") sent = received = ranks;
    if (operation == "halo") sent = received = 2 * run.integer("dimensions");
    if (operation == "allgather") received = ranks;
    bytes = round_up(divide_up(run.integer("bytes"), sent), operation == "allreduce" ? 4 : 1) *
            (run.integer("count") / calls);
  }

  /// By each rank, in one call.
  Index bytes_sent() const { return sent * bytes; }
  Index bytes_received() const { return received * bytes; }

  std::string operation;
  Index ranks, calls;
  Index sent = 1, received = 1;  ///< The messages of each rank, in one call.
  Index bytes = 0;               ///< Of one message.
};

}  // namespace gpugap::collective
