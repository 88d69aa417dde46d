#pragma once

#include <map>
#include <string>
#include <vector>

#include "cases/spec.hpp"

namespace gpugap {

inline constexpr std::size_t max_case_bytes = 1 << 20;

/// A valid value, and where the user gave it: "case.toml:4" or "--set batch=8".
struct GivenValue {
  Value value;
  std::string origin;
};
using GivenValues = std::map<std::string, GivenValue>;

struct Variant {
  std::string name;
  std::string note;
  std::string origin;
  GivenValues settings;
};

struct SweepAxis {
  std::string key;
  std::vector<GivenValue> values;
};

/// A case file whose keys and values are each valid.
struct CaseFile {
  std::string name;
  const WorkloadSpec* spec = nullptr;
  GivenValues shared;
  std::vector<SweepAxis> sweep;
  std::vector<Variant> variants;
};

/// Throws InputError with the file, the line and the nearest valid name.
CaseFile parse_case(std::string_view content, const std::string& file_name,
                    const std::vector<WorkloadSpec>& workloads);

/// Applies each KEY=VALUE to every variant, in place of what the file says or sweeps.
void apply_overrides(CaseFile& file, const Names& assignments);

/// Keeps the variants named, or all if none is.
void keep_variants(CaseFile& file, const Names& names);

}  // namespace gpugap
