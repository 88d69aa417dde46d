#pragma once

#include <list>

#include "fixer/hook.hpp"
#include "fixer/reuse_cache.hpp"

namespace gpugap::fix {

/// A planner's arguments, read by the letters of its hook:
///   i, l   an int, a 64-bit integer          x, X   the same, of a length or a batch
///   r      the rank, which counts the arrays that follow
///   n, L   an array of i or of l, or null    N, M   an array of x or of X
///   d, D   FFTW's triples of ints, and of 64-bit integers
///   I, O   the input and the output          w      where the size of the work area goes
///   -      no part of the problem
class PlanRequest {
 public:
  /// Fortran passes the plan first, and all else by reference.
  explicit PlanRequest(const Call& call, bool is_fortran = false);
  PlanRequest(PlanRequest&&) = default;

  bool is_readable = true;
  Key key;
  Word input = 0, output = 0;
  std::size_t* work_bytes = nullptr;
  std::int64_t longest = 0;
  double points = 1;
  /// The same call, for when the program's own arrays of lengths are gone.
  Call again;

 private:
  void add_length(std::int64_t length);
  template <class T>
  void read_array(std::size_t at, int count, bool holds_lengths);

  std::list<std::vector<std::byte>> arrays_;
};

}  // namespace gpugap::fix
