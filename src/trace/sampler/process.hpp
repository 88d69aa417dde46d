#pragma once

#include <map>
#include <memory>

#include "sampler/library.hpp"
#include "support/descriptor.hpp"

namespace gpugap::sampler {

/// An open file under /proc. Reading one that could not be opened gives nothing.
class ProcFile {
 public:
  explicit ProcFile(const std::string& path) : descriptor_(path, O_RDONLY) {}

  /// The number of bytes that it gave.
  std::size_t read(std::uint64_t offset, void* to, std::size_t bytes) const;

 private:
  Descriptor descriptor_;
};

/// By path and inode.
using Libraries = std::map<std::string, Library>;

/// One program that a process runs, seen from outside.
class Process {
 public:
  Process(int id, Libraries& libraries);

  struct Instruction {
    Library* library;  ///< Null in code that was made at run time.
    Address address;   ///< In the library.
  };
  /// Absent where there is no code.
  std::optional<Instruction> instruction_at(Address pc);
  /// Reads its mappings again if it has loaded a library since, or runs code that is not known.
  void refresh(std::uint32_t loads, Address pc);

  /// False where its id means another process here, as it may from inside a container.
  bool is_traced() const { return is_traced_; }
  bool has_memory() const { return !mappings_.empty(); }
  bool read(Address address, void* to, std::size_t bytes) const;
  /// False for a pipe, a socket or a device.
  bool may_be_file(std::uint64_t descriptor) const;
  const std::string& folder() const { return folder_; }

 private:
  struct Mapping {
    Address start;
    Address end;
    Address offset;
    std::string inode;
    std::string path;
    Library* library = nullptr;
  };

  void read_mappings();

  std::string folder_;
  std::string program_;
  Libraries& libraries_;
  ProcFile memory_;
  std::vector<Mapping> mappings_;
  std::uint32_t loads_ = 0;
  bool is_traced_ = false;
};

}  // namespace gpugap::sampler
