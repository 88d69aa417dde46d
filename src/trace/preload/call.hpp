#pragma once

#include "preload/recorder.hpp"

// The calls that a thread is in. They are kept apart from the program's stack, since it may leave
// them by an exception, a jump or a switch of stacks.
namespace gpugap::preload {

/// A call that its own family makes, as LAPACK calls BLAS or Fortran's MPI calls C's, is part of
/// the outer call. So each is counted once.
enum class Family : std::uint8_t { mpi, fft, blas, kokkos, cuda_library, cuda_driver, compiler };

/// 0 is none.
using CallId = std::uint64_t;

struct Call {
  CallId id;
  Row* row;  ///< Null if the call is not timed, or the spool is full.
  Family family;
  bool repeat;
  const void* frame;  ///< Of the hook that waits for it. Null if a callback will end it.
  std::uint64_t start;
  std::uint64_t inner;
};

/// Counts it at once, so that a call that never returns is counted too.
CallId begin_call(Row* row, Family family, bool repeat = false, const void* frame = nullptr);
/// Also ends those inside it. False if it had been ended already.
bool end_call(CallId id);
/// Ends the hooks' calls that the program must have left, if it is now in `frame`.
void end_calls_left_for(const void* frame);
/// Ends the innermost call that a hook waits for.
void end_hooked_call();

/// The time since then was the tracer's, and not the open call's.
void charge_to_tracer(std::uint64_t since);

}  // namespace gpugap::preload
