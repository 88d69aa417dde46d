#pragma once

#include <cstdint>
#include <string>

// What `trace` and `fix` need to put a library into a program, and to hear from it.
namespace gpugap {

/// Sets this process's variables so that the programs that it starts load that library of gpugap's.
/// Returns the path that they get. Throws InputError.
std::string preload_library(const std::string& file_name);

/// Zeroed memory that a program counts in. No file backs it, so that neither a full file system nor
/// a limit on the size of files can touch the program, and it goes when the last process does.
class SharedMemory {
 public:
  explicit SharedMemory(std::size_t bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void* data() const { return data_; }
  /// To be stored in it, so that the program can tell it from other memory with the same id.
  std::uint64_t nonce() const { return nonce_; }
  /// "ID NONCE", for a variable.
  std::string address() const;

 private:
  int id_;
  void* data_;
  std::uint64_t nonce_;
};

}  // namespace gpugap
