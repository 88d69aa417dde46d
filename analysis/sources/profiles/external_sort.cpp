#include "sources/profiles/external_sort.hpp"

#include <cstdlib>

#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace gpugap::profiles {
namespace {

[[noreturn]] void fail_in_scratch(const std::string& action) {
  throw SystemError(file_failure(std::filesystem::temp_directory_path(), action) +
                    ". A large profile is sorted there; set TMPDIR to use another directory");
}

}  // namespace

ScratchFile::ScratchFile() {
  std::string name = std::filesystem::temp_directory_path() / "gpugap-XXXXXX";
  file_ = mkostemp(name.data(), O_CLOEXEC);
  if (file_ < 0) fail_in_scratch("make a file");
  unlink(name.c_str());
}

ScratchFile::~ScratchFile() { close(file_); }

void ScratchFile::append(std::span<const std::byte> bytes) const {
  if (!write_all(file_, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}))
    fail_in_scratch("write");
}

void ScratchFile::read(std::size_t offset, std::span<std::byte> bytes) const {
  if (pread(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
    fail_in_scratch("read");
}

}  // namespace gpugap::profiles
