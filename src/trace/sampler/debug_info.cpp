#include "sampler/debug_info.hpp"

#include <dwarf.h>

#include <algorithm>
#include <filesystem>

#include "support/function_names.hpp"

namespace gpugap::sampler {
namespace {

const char* text_of(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

bool is_from_header(Dwarf_Die& entry) {
  const char* file = dwarf_decl_file(&entry);
  const std::string ending = std::filesystem::path(file == nullptr ? "" : file).extension();
  return ending.empty() || ending.starts_with(".h") || ending == ".cuh" || ending == ".tcc";
}

}  // namespace

DebugInfo::DebugInfo(Elf* elf)
    : dwarf_(elf == nullptr ? nullptr : dwarf_begin_elf(elf, DWARF_C_READ, nullptr), dwarf_end) {
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr; dwarf_ && dwarf_get_units(dwarf_.get(), unit, &unit, nullptr,
                                                           nullptr, &entry, nullptr) == 0;) {
    add_ranges(entry, units_);
  }
  std::ranges::sort(units_, {}, &Range::end);
}

void DebugInfo::add_ranges(Dwarf_Die entry, std::vector<Range>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    if (start != 0) ranges.push_back({end, start, entry});  // At 0 is what the linker dropped.
  }
}

void DebugInfo::read_scope(Dwarf_Die scope, const std::string& prefix, std::vector<Range>& ranges) {
  Dwarf_Die entry;
  for (int last = dwarf_child(&scope, &entry); last == 0; last = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
        tag == DW_TAG_structure_type) {
      const char* name = dwarf_diename(&entry);
      // The standard library declares thousands of functions, and none is the user's.
      if (name == nullptr || std::string_view(name) != "std")
        read_scope(entry, name == nullptr ? prefix : prefix + name + "::", ranges);
    } else if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
               tag == DW_TAG_lexical_block) {
      if (tag == DW_TAG_subprogram && !prefix.empty() &&
          dwarf_hasattr(&entry, DW_AT_linkage_name) == 0) {
        prefixes_[entry.addr] = prefix;
      }
      if (tag != DW_TAG_lexical_block) add_ranges(entry, ranges);
      read_scope(entry, "", ranges);
    }
  }
}

std::string DebugInfo::name_of(Dwarf_Die entry) const {
  if (const char* symbol = text_of(entry, DW_AT_linkage_name)) return source_name_of(symbol);
  const char* plain = text_of(entry, DW_AT_name);
  const std::string name = plain == nullptr ? "" : plain;
  Dwarf_Attribute link;
  for (const unsigned to : {DW_AT_abstract_origin, DW_AT_specification})
    dwarf_formref_die(dwarf_attr(&entry, to, &link), &entry);
  const auto prefix = prefixes_.find(entry.addr);
  return (prefix == prefixes_.end() ? "" : prefix->second) +
         name.substr(0, name.find_first_of("<."));
}

std::vector<SourceFunction> DebugInfo::functions_at(std::uint64_t address) {
  const auto unit = std::ranges::upper_bound(units_, address, {}, &Range::end);
  if (unit == units_.end() || address < unit->start) return {};
  const auto [ranges, is_new] = functions_.try_emplace(unit->entry.addr);
  if (is_new) read_scope(unit->entry, "", ranges->second);

  std::vector<SourceFunction> found;
  for (Range& range : ranges->second) {
    if (address < range.start || address >= range.end) continue;
    const bool inlined = dwarf_tag(&range.entry) == DW_TAG_inlined_subroutine;
    SourceFunction function{.name = name_of(range.entry)};
    const bool is_lambda = function.name.ends_with("operator()");
    if (inlined && (found.empty() || is_lambda || is_from_header(range.entry))) continue;
    if (const char* file = dwarf_decl_file(&range.entry)) function.file = file;
    dwarf_decl_line(&range.entry, &function.line);
    if (!inlined) found.clear();
    found.push_back(std::move(function));
  }
  return found;
}

}  // namespace gpugap::sampler
