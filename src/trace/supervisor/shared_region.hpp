#pragma once

#include "process/preloading.hpp"
#include "spool/snapshot.hpp"

namespace gpugap::trace {

/// The memory that the tracer counts in.
class SharedRegion {
 public:
  explicit SharedRegion(const spool::Settings& settings);

  /// The value of spool::variable.
  std::string address() const { return shared_.address(); }

  spool::Region& memory() const { return *region_; }

  /// The counts so far. With `open_calls`, calls that have not returned count up to now.
  spool::Snapshot snapshot(bool open_calls) const;

 private:
  SharedMemory shared_;
  spool::Region* region_;
  spool::Settings settings_;
  std::uint64_t start_ticks_;
  std::uint64_t start_ns_;
};

}  // namespace gpugap::trace
