#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/ladder.hpp"
#include "support/parameters.hpp"

namespace gpugap {

enum class KeyType { flag, integer, number, choice, lengths, names };
/// `launch` is the ranks and threads, and how long the timing goes on.
enum class Defines { work, way, launch };
/// What settles a key's value, where the case leaves it to "auto".
enum class Follows { nothing, launch, ranks };

/// The `source` of a case's runs.
inline constexpr const char* driver_source = "driver";

/// The one declaration of a key. Validation, `--set`, help and matching all come from it.
struct Key {
  std::string name;
  KeyType type = KeyType::integer;
  Defines defines = Defines::way;
  std::optional<Value> fallback;  ///< The default. A key with none is required...
  std::string same_as;            ///< ...unless it defaults to this other key.
  Names words;                    ///< The choices, or what may stand in place of a number.
  double min = 1;
  double max = 2147483647;
  std::size_t min_lengths = 1;
  std::size_t max_lengths = 3;
  std::string help;
  bool takes_units = false;  ///< An integer that may be written as "32 MB".
  /// Replaces the default, from the keys before it. May be null.
  Value (*derive)(const Parameters&) = nullptr;
  Follows follows = Follows::nothing;
  bool is_size = true;  ///< Of a number that defines the work: more of it is more work.
};

/// Why a combination of valid values is impossible, and the key to point at.
struct Objection {
  std::string key;
  std::string reason;
};

/// The peak bytes of one rank.
struct MemoryNeed {
  double host = 0;
  double device = 0;
};

/// What a pass does on all ranks together, roughly.
struct Effort {
  double operations = 0;  ///< In matrix multiplications.
  double bytes = 0;       ///< That other loops move, or could have moved in their time.
};

struct PassEffort {
  Effort host, device;
};

/// What the launch could give a run beyond what it has.
struct Headroom {
  std::int64_t ranks = 1;
  std::int64_t gpus = 0;
  std::int64_t threads = 1;  ///< Per rank, at the run's own rank count.
  std::string fastest_exchange = "alltoall";
  RunDetails details;  ///< What the run recorded of its device and its kernels.
};

/// What the front end knows of a workload.
struct WorkloadSpec {
  std::string name;
  std::string summary;
  std::vector<Key> keys;
  /// `ranks` is a number only once the launch is known.
  std::optional<Objection> (*object)(const Parameters&) = [](const Parameters&) {
    return std::optional<Objection>();
  };
  /// The maximum number of ranks that "auto" should mean. May be null.
  std::int64_t (*max_ranks)(const Parameters&) = nullptr;
  /// Settles the keys that wait for the number of ranks. May be null.
  void (*resolve)(Parameters&) = nullptr;
  /// For resolved parameters.
  MemoryNeed (*memory)(const Parameters&) = [](const Parameters&) { return MemoryNeed(); };
  /// For resolved parameters. Null where a pass goes over its memory just a few times.
  PassEffort (*effort)(const Parameters&) = nullptr;
  /// For a finished run's resolved parameters, in the order to try them.
  std::vector<Remedy> (*remedies)(const Parameters&, const Headroom&) =
      [](const Parameters&, const Headroom&) { return std::vector<Remedy>(); };
  bool remedies_on_cpu = false;
  bool works_in_threads = true;
  /// Both sides need the same ranks, so with GPUs "auto" is one for each, and two for a single one.
  bool ranks_follow_gpus = false;
  /// Whether exchange = "shared" is the fastest within a node. Null if it is not supported.
  bool (*gains_by_sharing)(const Parameters&) = nullptr;
  /// Says in declared facts what a loaded run's keys mean for the rules. May be null.
  void (*describe)(Run&) = nullptr;

  const Key* key(std::string_view wanted) const;
  Names key_names() const;
  Names work_keys() const;
};

/// A workload's own keys, followed by those that every workload has.
std::vector<Key> with_common_keys(std::vector<Key> own);

/// "an integer from 1 to 1024", "one of c2c, r2c".
std::string describe_values(const Key& key);

/// `given` in the key's own type and spelling. Throws FormatError with the cause.
Value validate(const Key& key, const Value& given);

/// Reads a value as typed after `--set KEY=`: 8, fp32, [64,64], 64x64, v_h,v_xc.
Value parse_value(const Key& key, std::string_view text);

}  // namespace gpugap
