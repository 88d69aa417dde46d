#pragma once

#include "spool/snapshot.hpp"

namespace gpugap::trace {

/// The memory that the program counts in. It is no file's, so that neither a full file system
/// nor a limit on the size of files can touch the program, and it goes when the last process does.
class SharedRegion {
 public:
  explicit SharedRegion(const spool::Settings& settings);
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion();

  /// The value of spool::variable.
  std::string address() const;

  spool::Region& memory() const { return *region_; }

  /// The counts so far. With `open_calls`, calls that have not returned count up to now.
  spool::Snapshot snapshot(bool open_calls) const;

 private:
  int id_;
  spool::Region* region_;
  spool::Settings settings_;
  std::uint64_t start_ticks_;
  std::uint64_t start_ns_;
};

}  // namespace gpugap::trace
