#pragma once

#include "findings/evidence/gpu_work.hpp"
#include "findings/evidence/overhead.hpp"

// Whether the host of a traced run keeps the GPU's queue filled.
namespace gpugap {

inline constexpr Limit short_kernel_s{
    5e-6, Unit::seconds, "maximum time of a kernel that is too short to hide its launch"};
inline constexpr Limit paced_share{0.7, Unit::share,
                                   "a longer kernel also counts as short if its GPU time is under "
                                   "this share of the host's time per call"};
inline constexpr CountLimit mixed_kinds{
    5, Unit::count,
    "minimum number of different short kernels and calls for them to be reported together"};
inline constexpr Limit tiny_result_bytes{
    1024, Unit::bytes, "maximum size of a copy to the host that counts as a wait for a result"};
inline constexpr CountLimit few_launches{
    12, Unit::count,
    "with at most this many calls per wait, the launch overhead between waits counts too"};

class Pacing {
 public:
  explicit Pacing(const Subject& subject);

  /// The kernels that are over before the host has issued the next.
  Routines short_kernels() const;
  /// Likewise, the calls of libraries.
  Routines short_library_calls() const;
  /// Whether the short work is of many kinds, so that no one kernel is to blame.
  bool is_mixed() const;
  /// What `calls` cost with their issuing, if that is much. `what` is continued "12% of the time".
  std::optional<Symptom> cost_of(Routines calls, std::string_view what) const;

  /// Synchronisations, copies of tiny results, and library calls that return one.
  const Routines& waiting() const { return waiting_; }
  std::int64_t waits() const { return waits_; }
  std::int64_t calls() const { return calls_in(work_); }
  bool waits_expose_launches() const { return waits_ > 0 && calls() <= few_launches * waits_; }
  /// The time of launching and issuing in which the GPU had nothing to do.
  double exposed_launches_s() const;

 private:
  bool is_short(const Routine& call, double longest_s) const;

  const Subject& subject_;
  Routines work_;
  Routines waiting_;
  Routines issuers_;  ///< The program's functions, by their time of issuing.
  std::int64_t waits_ = 0;
  double calls_ = 0;  ///< That share the time of issuing.
  double idle_issuing_s_ = 0;
};

/// For its mean size. Where that is not known, a copy's time on the GPU bounds it.
bool copies_at_most(const Routine& call, double most_bytes);
bool copies_tiny_result(const Routine& call);

}  // namespace gpugap
