#pragma once

#include <string_view>

#include "interpose/binding.hpp"
#include "interpose/kept_errno.hpp"
#include "preload/shape.hpp"
#include "process/launched_as.hpp"

// This process's rows in the spool.
namespace gpugap::preload {

using interpose::KeptErrno;
using interpose::table_lock;
using spool::Group;
using spool::Row;
using spool::Site;
using spool::Use;

struct Call;

/// Null in a process that is not being traced.
extern spool::Region* region;
extern LaunchedAs own_rank;

struct Thread {
  spool::Lane* lane;
  spool::Probe* probe;
  Call* call;              ///< The innermost that is open.
  const Row* last_conv;    ///< A forward convolution that only one kernel has followed.
  std::uint64_t follower;  ///< The key of that kernel's name, or 0 before it.
  bool found_no_lane;
  bool in_tracer;  ///< The tracer is itself calling a library.
};
extern __thread Thread self __attribute__((tls_model("initial-exec")));

/// While it lives, this thread's library calls are the tracer's own, and are not recorded.
class OwnCalls {
 public:
  OwnCalls() : outer_(self.in_tracer) { self.in_tracer = true; }
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { self.in_tracer = outer_; }

 private:
  bool outer_;
};

/// Maps the spool, if it is not mapped yet. Libraries may call before this one's constructor.
void attach();
bool claim_lane();

/// Whether this thread's calls are recorded.
inline bool recording() { return !self.in_tracer && (self.lane != nullptr || claim_lane()); }

inline std::uint16_t own_lane() {
  return static_cast<std::uint16_t>(self.lane - region->lanes.data());
}

inline std::uint64_t now() { return spool::ticks(region->settings); }
inline double seconds_of(std::uint64_t ticks) {
  return static_cast<double>(ticks) * region->settings.seconds_per_tick;
}

/// All of a row but its shape.
struct Label {
  const char* name;
  std::uint64_t name_key;
  Group group;
  Use use = Use::work;
  Site site = Site::host;
  const Row* owner = nullptr;
  const Row* after = nullptr;
};

inline std::uint32_t index_of(const Row* row) {
  return row == nullptr ? 0 : static_cast<std::uint32_t>(row - region->rows.data());
}

Row* find_row(const Label& label, std::uint64_t shape_key);
/// The row that counts the calls of this size whose shapes there is no room for. Null if the spool
/// is full.
Row* rest_row(const Label& label, const Shape& shape);
/// Whether `rest` lets one more shape have a row.
bool admits_shape(Row& rest);
Row* add_row(const Label& label, std::uint64_t shape_key, std::string_view shape_text);

/// This thread's row for a call. `describe` gave `shape`, and gives its text if that is needed.
template <class Describe>
Row* row_for(const Label& label, const Shape& shape, const Describe& describe) {
  if (Row* row = find_row(label, shape.key)) return row;
  if (shape.key == 0) return add_row(label, 0, "");
  Row* rest = rest_row(label, shape);
  if (rest == nullptr || !admits_shape(*rest)) return rest;
  std::string text;
  Shape written(&text);
  describe(written);
  return add_row(label, shape.key, text);
}

/// Tells the merge something about this rank. It is stored once however often it is told.
void record_fact(const char* name, std::string_view value);

}  // namespace gpugap::preload
