#include "interpose/relocations.hpp"

#include <elf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <span>

#include "interpose/binding.hpp"
#include "interpose/kept_errno.hpp"
#include "interpose/symbol.hpp"

// Puts thunks into the slots through which each object calls other libraries. None of their
// names is exported here, so the loader alone decides what a name means, and whether it is there.
namespace gpugap::interpose {
namespace {

#if defined(__x86_64__)
constexpr unsigned call_slot = R_X86_64_JUMP_SLOT;
constexpr std::array<unsigned, 2> pointer_slots{R_X86_64_GLOB_DAT, R_X86_64_64};
#elif defined(__aarch64__)
constexpr unsigned call_slot = R_AARCH64_JUMP_SLOT;
constexpr std::array<unsigned, 2> pointer_slots{R_AARCH64_GLOB_DAT, R_AARCH64_ABS64};
#endif

class LoadedObject {
 public:
  explicit LoadedObject(const dl_phdr_info& info)
      : base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  bool holds(const void* address) const { return segment_at(address, PT_LOAD) != nullptr; }

  void put_in_thunks() const {
    for_each_named([this](Elf64_Rela& each) { redirect(each); });
  }

  bool has_slot_without_thunk(bool (*is_wanted)(std::string_view)) const {
    bool has = false;
    for_each_named([&](const Elf64_Rela& each) {
      if (!is_wanted(names_ + symbols_[ELF64_R_SYM(each.r_info)].st_name)) return;
      // A lazy slot with a thunk has had its relocation pointed elsewhere.
      auto* const* slot = std::bit_cast<void**>(base_ + each.r_offset);
      if (holds(slot) && *slot != nullptr && !is_thunk(*slot)) has = true;
    });
    return has;
  }

 private:
  template <class Visit>
  void for_each_named(const Visit& visit) const {
    for (Elf64_Rela& each : relocations(DT_JMPREL, DT_PLTRELSZ)) visit(each);
    // The relative ones come first, and have no names.
    const std::span<Elf64_Rela> others = relocations(DT_RELA, DT_RELASZ);
    for (Elf64_Rela& each : others.subspan(std::min(dynamic(DT_RELACOUNT), others.size())))
      visit(each);
  }

  const Elf64_Phdr* segment_at(const void* address, unsigned type) const {
    const auto found = std::ranges::find_if(segments_, [&](const Elf64_Phdr& each) {
      return each.p_type == type &&
             reinterpret_cast<Word>(address) - base_ - each.p_vaddr < each.p_memsz;
    });
    return found == segments_.end() ? nullptr : &*found;
  }

  /// 0 if it is absent.
  Word dynamic(Elf64_Sxword tag) const {
    const auto segment = std::ranges::find(segments_, PT_DYNAMIC, &Elf64_Phdr::p_type);
    if (segment == segments_.end()) return 0;
    const auto* entry = std::bit_cast<const Elf64_Dyn*>(base_ + segment->p_vaddr);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
  }

  /// The loader has added the base to these, unless the section is read-only.
  template <class T>
  T* table(Elf64_Sxword tag) const {
    const Word address = dynamic(tag);
    return std::bit_cast<T*>(address < base_ ? address + base_ : address);
  }

  std::span<Elf64_Rela> relocations(Elf64_Sxword start, Elf64_Sxword bytes) const {
    return {table<Elf64_Rela>(start), dynamic(bytes) / sizeof(Elf64_Rela)};
  }

  /// False if the system forbids it.
  bool overwrite(void* place, Word value) const {
    const Word page_bytes = getauxval(AT_PAGESZ);
    const Word page = reinterpret_cast<Word>(place) & -page_bytes;
    const unsigned flags = segment_at(place, PT_LOAD)->p_flags;
    const Elf64_Phdr* relro = segment_at(place, PT_GNU_RELRO);
    const bool sealed =
        (flags & PF_W) == 0 ||
        (relro != nullptr && page + page_bytes <= base_ + relro->p_vaddr + relro->p_memsz);
    const int rights = PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0);
    if (sealed && mprotect(std::bit_cast<void*>(page), page_bytes, rights | PROT_WRITE) != 0)
      return false;
    std::atomic_ref(*static_cast<Word*>(place)) = value;
    if (sealed) mprotect(std::bit_cast<void*>(page), page_bytes, rights);
    return true;
  }

  void redirect(Elf64_Rela& relocation) const {
    const auto type = static_cast<unsigned>(ELF64_R_TYPE(relocation.r_info));
    if (type != call_slot && std::ranges::count(pointer_slots, type) == 0) return;
    const Elf64_Sym& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT || relocation.r_addend != 0) return;
    const std::optional<StandIn> hook = stand_in_for(names_ + symbol.st_name);
    auto** slot = std::bit_cast<void**>(base_ + relocation.r_offset);
    if (!hook || !holds(slot) || reinterpret_cast<Word>(slot) % sizeof slot != 0) return;
    void* target = *slot;
    if (target == nullptr || is_thunk(target)) return;

    const bool defines_it =
        symbol.st_shndx != SHN_UNDEF && reinterpret_cast<Word>(target) == base_ + symbol.st_value;
    const bool lazy = type == call_slot && holds(target) && !defines_it;
    const std::optional<Thunk> thunk = thunk_for(*hook, target, lazy ? slot : nullptr);
    if (!thunk) return;
    // At the first call the loader looks for the function as it would have, and tells the binding.
    const Word answer_at = reinterpret_cast<Word>(&thunk->binding->target) - base_;
    if (lazy && !overwrite(&relocation.r_offset, answer_at)) return;
    overwrite(static_cast<void*>(slot), reinterpret_cast<Word>(thunk->code));
  }

  Word base_;
  std::span<const Elf64_Phdr> segments_;
  const Elf64_Sym* symbols_ = table<Elf64_Sym>(DT_SYMTAB);
  const char* names_ = table<char>(DT_STRTAB);
};

/// In the object that holds `code`, or with null in all but this one.
void put_in_thunks(void* code) {
  const KeptErrno kept;
  ++loads;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* wanted) {
        const LoadedObject object(*info);
        if (object.holds(&loads) || (wanted != nullptr && !object.holds(wanted))) return 0;
        const std::lock_guard lock(table_lock());
        object.put_in_thunks();
        return 0;
      },
      code);
}

[[gnu::constructor]] void put_thunks_into_all() { put_in_thunks(nullptr); }

}  // namespace

std::uint64_t objects_loaded() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* answer) {
        *static_cast<std::uint64_t*>(answer) = info->dlpi_adds;
        return 1;
      },
      &count);
  return count + loads;
}

bool has_slot_without_thunk(bool (*is_wanted)(std::string_view)) {
  return dl_iterate_phdr(
             [](dl_phdr_info* info, std::size_t /*size*/, void* test) {
               const auto wanted = reinterpret_cast<decltype(is_wanted)>(test);
               return LoadedObject(*info).has_slot_without_thunk(wanted) ? 1 : 0;
             },
             reinterpret_cast<void*>(is_wanted)) != 0;
}

/// Each object calls this, for gprof's sake, after it is relocated and before its constructors run.
/// Wrapping dlopen instead would change whose search path it uses.
[[gnu::visibility("default")]] void on_load() asm("__gmon_start__");
void on_load() { put_in_thunks(__builtin_return_address(0)); }

}  // namespace gpugap::interpose
