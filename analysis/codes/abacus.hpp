#pragma once

#include "results/facts.hpp"
#include "results/run.hpp"
#include "support/text.hpp"

namespace gpugap::abacus {

inline constexpr const char* code_name = "ABACUS";
inline constexpr const char* plane_waves = "pw";
inline constexpr const char* atomic_orbitals = "lcao";

inline constexpr Parameter<std::string> basis{"basis", "INPUT's basis_type"};
inline constexpr Parameter<std::string> solver{"ks_solver", "the eigensolver"};
inline constexpr Parameter<std::int64_t> kpoints{"kpoints", "the irreducible ones, for one spin"};
inline constexpr Parameter<std::int64_t> spin{"spin", "INPUT's nspin"};

inline constexpr RunFact<std::string> device_key{"device_key", "", "INPUT's device"};
inline constexpr RunFact<std::int64_t> local_ranks{"local_ranks", "", "the ranks on a node"};
inline constexpr RunFact<std::int64_t> hardware_threads{
    "hardware_threads", "", "those of a whole node, whether or not the job has them"};

inline constexpr RunFact<bool> table_is_partial{"table_is_partial", "",
                                                "only some rows of the table were given"};

/// False if the log gives no version.
inline bool is_before(const Run& run, std::int64_t major, std::int64_t minor) {
  const auto own = major_minor(run.version);
  return own && *own < MajorMinor(major, minor);
}

}  // namespace gpugap::abacus
