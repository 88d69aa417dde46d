#include "sampler/elf_file.hpp"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace gpugap::sampler {

ElfFile::ElfFile(const std::string& path) {
  elf_version(EV_CURRENT);
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return;
  elf_.reset(elf_begin(file, ELF_C_READ_MMAP, nullptr));
  elf_cntl(elf(), ELF_C_FDREAD);
  close(file);
  std::size_t count = 0;
  if (gelf_getclass(elf()) != ELFCLASS64 || elf_getphdrnum(elf(), &count) != 0) {
    elf_.reset();
    return;
  }
  segments_.resize(count);
  for (std::size_t i = 0; i < count; ++i) gelf_getphdr(elf(), static_cast<int>(i), &segments_[i]);
  const char* image = elf_rawfile(elf(), &count);
  image_ = {reinterpret_cast<const unsigned char*>(image), count};
}

std::string ElfFile::debug_path() const {
  const void* bytes = nullptr;
  const ssize_t size = is_open() ? dwelf_elf_gnu_build_id(elf(), &bytes) : 0;
  if (size < 2) return "";
  const std::span id(static_cast<const unsigned char*>(bytes), size);
  return fmt::format("/usr/lib/debug/.build-id/{:02x}/{:02x}.debug", id[0],
                     fmt::join(id.subspan(1), ""));
}

std::optional<std::uint64_t> ElfFile::address_at(std::uint64_t file_offset) const {
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz)
      return file_offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

std::span<const unsigned char> ElfFile::bytes_at(std::uint64_t address) const {
  for (const GElf_Phdr& segment : segments_) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz &&
        segment.p_offset + segment.p_filesz <= image_.size()) {
      return image_.subspan(segment.p_offset, segment.p_filesz).subspan(address - segment.p_vaddr);
    }
  }
  return {};
}

void ElfFile::read_symbols() {
  symbols_.emplace();
  std::size_t titles = 0;
  elf_getshdrstrndx(elf(), &titles);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf(), section)) != nullptr;) {
    GElf_Shdr head{};
    gelf_getshdr(section, &head);
    // The stubs that lead to other libraries have no symbols, and would pass for stripped code.
    if (const char* title = elf_strptr(elf(), titles, head.sh_name);
        title != nullptr && std::string_view(title).starts_with(".plt"))
      symbols_->push_back({head.sh_addr, head.sh_size, "PLT"});
    if (head.sh_type != SHT_SYMTAB && head.sh_type != SHT_DYNSYM) continue;
    Elf_Data* table = elf_getdata(section, nullptr);
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      if (const char* name = elf_strptr(elf(), head.sh_link, symbol.st_name))
        symbols_->push_back({symbol.st_value, symbol.st_size, name});
    }
  }
  std::ranges::sort(*symbols_, {}, &Symbol::start);
}

std::string_view ElfFile::symbol_at(std::uint64_t address) {
  if (!symbols_) read_symbols();
  const auto after = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::start);
  if (after == symbols_->begin()) return {};
  // Of a function's aliases, the shortest is the one that people call.
  std::string_view shortest;
  for (const Symbol& alias :
       std::ranges::equal_range(*symbols_, std::prev(after)->start, {}, &Symbol::start)) {
    const std::string_view name = alias.name;
    if (address - alias.start < alias.size &&
        (shortest.empty() || std::pair(name.size(), name) < std::pair(shortest.size(), shortest)))
      shortest = name;
  }
  return shortest;
}

std::optional<std::uint64_t> ElfFile::function_start(std::uint64_t address) const {
  const auto segment = std::ranges::find(segments_, PT_GNU_EH_FRAME, &GElf_Phdr::p_type);
  if (segment == segments_.end()) return std::nullopt;
  struct Entry {
    std::int32_t start;
    std::int32_t description;
  };
  // Every linker writes the table in this encoding.
  constexpr std::size_t head_bytes = 12;
  const std::span<const unsigned char> bytes = bytes_at(segment->p_vaddr);
  if (bytes.size() < head_bytes || bytes[2] != DW_EH_PE_udata4 ||
      bytes[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
    return std::nullopt;
  }
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[head_bytes - sizeof count], sizeof count);
  const std::span table(reinterpret_cast<const Entry*>(bytes.data() + head_bytes),
                        std::min<std::size_t>(count, (bytes.size() - head_bytes) / sizeof(Entry)));
  const auto start_of = [&](const Entry& entry) { return segment->p_vaddr + entry.start; };
  const auto after = std::ranges::upper_bound(table, address, {}, start_of);
  if (after == table.begin()) return std::nullopt;
  return start_of(*std::prev(after));
}

Dwarf_CFI* ElfFile::call_frames() {
  if (!call_frames_ && is_open()) call_frames_.reset(dwarf_getcfi_elf(elf()));
  return call_frames_.get();
}

}  // namespace gpugap::sampler
