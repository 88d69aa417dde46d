#include "supervisor/static_links.hpp"

#include <elf.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "support/parameters.hpp"
#include "support/text.hpp"

namespace gpugap::trace {
namespace {

/// Empty unless all of them are there.
template <class T>
std::vector<T> read_items(std::ifstream& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t most_bytes = 1 << 28;
  std::vector<T> items(bytes > most_bytes ? 0 : bytes / sizeof(T));
  file.seekg(static_cast<std::streamoff>(offset));
  file.read(reinterpret_cast<char*>(items.data()),
            static_cast<std::streamsize>(items.size() * sizeof(T)));
  return file ? items : std::vector<T>();
}

const char* group_of(std::string_view symbol) {
  for (const auto& [start, group] :
       std::initializer_list<std::pair<const char*, const char*>>{{"fftw_execute", "fft"},
                                                                  {"fftwf_execute", "fft"},
                                                                  {"dfftw_execute", "fft"},
                                                                  {"sfftw_execute", "fft"},
                                                                  {"cufftExec", "fft"},
                                                                  {"cblas_", "blas"},
                                                                  {"cublasCreate", "blas"},
                                                                  {"PMPI_Init", "mpi"},
                                                                  {"cudnnCreate", "conv"}}) {
    if (symbol.starts_with(start)) return group;
  }
  return symbol.size() == 6 && symbol.ends_with("gemm_") ? "blas" : nullptr;
}

/// Stripping leaves the heading that FFTW gives its wisdom.
bool holds_fftw(std::ifstream& file, const std::vector<Elf64_Shdr>& sections) {
  return std::ranges::any_of(sections, [&](const Elf64_Shdr& section) {
    if (section.sh_type != SHT_PROGBITS || section.sh_flags != SHF_ALLOC) return false;
    const auto constants = read_items<char>(file, section.sh_offset, section.sh_size);
    return contains({constants.data(), constants.size()}, "(fftw-3.");
  });
}

void add_groups(const std::string& program, std::set<std::string>& groups) {
  std::ifstream file(program, std::ios::binary);
  const auto head = read_items<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr));
  if (head.empty() || head[0].e_ident[EI_CLASS] != ELFCLASS64) return;
  const auto sections =
      read_items<Elf64_Shdr>(file, head[0].e_shoff, head[0].e_shnum * sizeof(Elf64_Shdr));
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &Elf64_Shdr::sh_type);
  if (table == sections.end() && holds_fftw(file, sections)) groups.insert("fft");
  if (table == sections.end() || table->sh_link >= sections.size()) return;
  std::vector<char> names =
      read_items<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  names.push_back('\0');
  for (const Elf64_Sym& symbol : read_items<Elf64_Sym>(file, table->sh_offset, table->sh_size)) {
    if (symbol.st_shndx == SHN_UNDEF || symbol.st_name >= names.size()) continue;
    if (const char* group = group_of(&names[symbol.st_name])) groups.insert(group);
  }
}

}  // namespace

std::string static_groups_in(const spool::Snapshot& snapshot) {
  if (snapshot.head.rank != 0) return "";  // Thousands of ranks need not all read the same file.
  std::set<std::string> programs;
  for (const spool::Row& row : snapshot.rows) {
    if (row.use == spool::Use::fact && snapshot.text_at(row.name) == "program")
      programs.emplace(snapshot.text_at(row.shape));
  }
  std::set<std::string> groups;
  for (const std::string& program : programs) add_groups(program, groups);
  return join({groups.begin(), groups.end()}, ",");
}

}  // namespace gpugap::trace
