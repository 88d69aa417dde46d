#include "sampler/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/text.hpp"

namespace gpugap::sampler {
namespace {

std::string link_target(const std::string& path) {
  std::error_code gone;
  return std::filesystem::read_symlink(path, gone);
}

}  // namespace

std::size_t ProcFile::read(std::uint64_t offset, void* to, std::size_t bytes) const {
  return std::max<ssize_t>(pread(descriptor_.get(), to, bytes, static_cast<off_t>(offset)), 0);
}

Process::Process(int id, Libraries& libraries)
    : folder_("/proc/" + std::to_string(id)),
      program_(link_target(folder_ + "/exe")),
      libraries_(libraries),
      memory_(folder_ + "/mem") {
  read_mappings();
  is_traced_ = std::ranges::any_of(
      mappings_, [](const Mapping& each) { return contains(each.path, "libgpugap_trace"); });
}

void Process::read_mappings() {
  std::vector<Mapping> mappings;
  std::ifstream file(folder_ + "/maps");
  for (std::string line; std::getline(file, line);) {
    const std::size_t rights = line.find(' ') + 1;
    if (rights + 2 >= line.size() || line[rights + 2] != 'x') continue;
    std::istringstream fields(line);
    Mapping& mapping = mappings.emplace_back();
    std::string unused;
    char dash = 0;
    fields >> std::hex >> mapping.start >> dash >> mapping.end >> unused >> mapping.offset >>
        unused >> mapping.inode >> std::ws;
    std::getline(fields, mapping.path);
  }
  // A process that has just ended may still have a sample to unwind.
  if (!mappings.empty()) mappings_ = std::move(mappings);
}

void Process::refresh(std::uint32_t loads, Address pc) {
  if (loads <= loads_ && instruction_at(pc)) return;
  loads_ = std::max(loads, loads_);
  read_mappings();
}

std::optional<Process::Instruction> Process::instruction_at(Address pc) {
  const auto mapping = std::ranges::upper_bound(mappings_, pc, {}, &Mapping::end);
  if (mapping == mappings_.end() || pc < mapping->start) return std::nullopt;
  if (!mapping->path.starts_with('/') && mapping->path != "[vdso]") return Instruction{};
  if (mapping->library == nullptr) {
    mapping->library = &libraries_
                            .try_emplace(mapping->inode + mapping->path, folder_ + "/root",
                                         mapping->path, mapping->path == program_)
                            .first->second;
  }
  const Address offset = pc - mapping->start + mapping->offset;
  return Instruction{mapping->library,
                     mapping->library->file().address_at(offset).value_or(offset)};
}

bool Process::read(Address address, void* to, std::size_t bytes) const {
  return memory_.read(address, to, bytes) == bytes;
}

bool Process::may_be_file(std::uint64_t descriptor) const {
  const std::string target = link_target(folder_ + "/fd/" + std::to_string(descriptor));
  return target.empty() || target.starts_with("/dev/shm/") ||
         (target.starts_with('/') && !target.starts_with("/dev/"));
}

}  // namespace gpugap::sampler
