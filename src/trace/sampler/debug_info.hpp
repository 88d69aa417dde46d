#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpugap::sampler {

struct SourceFunction {
  std::string name;
  std::string file;
  int line = 0;
};

/// A file's DWARF, of which only the units that are asked about are read.
class DebugInfo {
 public:
  explicit DebugInfo(Elf* elf);

  bool is_empty() const { return units_.empty(); }
  /// The function that holds the address, and then those inlined into it. Those from headers are
  /// left out, as small helpers whose time is their caller's.
  std::vector<SourceFunction> functions_at(std::uint64_t address);

 private:
  struct Range {
    std::uint64_t end;
    std::uint64_t start;
    Dwarf_Die entry;
  };

  static void add_ranges(Dwarf_Die entry, std::vector<Range>& ranges);
  void read_scope(Dwarf_Die scope, const std::string& prefix, std::vector<Range>& ranges);
  std::string name_of(Dwarf_Die entry) const;

  std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf_;
  std::vector<Range> units_;                             ///< Sorted by their ends.
  std::map<const void*, std::vector<Range>> functions_;  ///< By unit, the outer ones first.
  std::map<const void*, std::string> prefixes_;  ///< "module::", for functions with no symbol.
};

}  // namespace gpugap::sampler
