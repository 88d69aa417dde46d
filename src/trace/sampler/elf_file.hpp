#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpugap::sampler {

/// A program or a library. Addresses are the file's own, before it is loaded.
class ElfFile {
 public:
  /// One that cannot be read has nothing in it.
  explicit ElfFile(const std::string& path);

  bool is_open() const { return elf_ != nullptr; }
  Elf* elf() const { return elf_.get(); }
  /// The file that the system keeps this one's symbols in.
  std::string debug_path() const;

  std::optional<std::uint64_t> address_at(std::uint64_t file_offset) const;
  /// From there to the end of its segment.
  std::span<const unsigned char> bytes_at(std::uint64_t address) const;
  /// Empty if no function's symbol covers the address.
  std::string_view symbol_at(std::uint64_t address);
  /// By the table of unwinding, which stripping leaves.
  std::optional<std::uint64_t> function_start(std::uint64_t address) const;
  Dwarf_CFI* call_frames();

 private:
  struct Symbol {
    std::uint64_t start;
    std::uint64_t size;
    const char* name;
  };

  void read_symbols();

  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf_CFI, decltype(&dwarf_cfi_end)> call_frames_{nullptr, dwarf_cfi_end};
  std::vector<GElf_Phdr> segments_;
  std::span<const unsigned char> image_;
  std::optional<std::vector<Symbol>> symbols_;
};

}  // namespace gpugap::sampler
