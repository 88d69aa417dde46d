#pragma once

#include <filesystem>

#include "spool/snapshot.hpp"

namespace gpugap::trace {

/// The memory that the program counts in. It is no file's, so that a slow or full file system
/// cannot touch the program, and it goes when the last process does.
class SharedRegion {
 public:
  explicit SharedRegion(const spool::Settings& settings);
  SharedRegion(const SharedRegion&) = delete;
  SharedRegion& operator=(const SharedRegion&) = delete;
  ~SharedRegion();

  /// The value of spool::variable.
  std::string address() const;

  /// The counts so far. With `open_calls`, calls that have not returned count up to now.
  spool::Snapshot snapshot(bool open_calls) const;

 private:
  std::string name_;
  int file_;
  spool::Region* region_;
  spool::Settings settings_;
  std::uint64_t start_ticks_;
  std::uint64_t start_ns_;
};

/// A path by which other processes reach one of this one's open files.
std::string path_of_descriptor(int file);

}  // namespace gpugap::trace
