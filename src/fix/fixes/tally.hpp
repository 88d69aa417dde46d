#pragma once

#include <atomic>

#include "fixes/fixes.hpp"

namespace gpugap::fix {

inline constexpr const char* names_variable = "GPUGAP_FIXES";  ///< With commas between them.
inline constexpr const char* tally_variable = "GPUGAP_FIX_TALLY";

/// What became of a call. All but the first two are reasons to pass it through.
enum class Outcome : std::uint8_t {
  changed,
  made_new,
  exported,
  capturing,
  peer_access,
  several_contexts,
  no_context,
  context_ended,
  unknown_options,
  unknown_origin,
  over_the_limit,
  short_of_memory,
  no_ledger,
  other_memory,
  too_few_so_far,
  one_core,
  buffers_in_use,
  small_workspace,
  other_interface,
  refused,
  count
};

/// Of all the processes of one command.
struct Tally {
  std::uint64_t nonce;
  std::array<std::array<std::atomic<std::int64_t>, static_cast<std::size_t>(Outcome::count)>,
             fixes.size()>
      calls;

  std::atomic<std::int64_t>& of(Fix fix, Outcome outcome) {
    return calls[static_cast<std::size_t>(fix)][static_cast<std::size_t>(outcome)];
  }
};

}  // namespace gpugap::fix
