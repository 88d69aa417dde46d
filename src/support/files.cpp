#include "support/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap {
namespace {

namespace fs = std::filesystem;

fs::path scratch_beside(const fs::path& path) {
  return fmt::format("{}.{}.tmp", path.string(), getpid());
}

/// Only root may give a file away, so the owner and the group are copied where that is allowed.
void copy_permissions(const struct stat& from, const Descriptor& to, mode_t added) {
  const bool same_group = fchown(to.get(), from.st_uid, from.st_gid) == 0 ||
                          fchown(to.get(), static_cast<uid_t>(-1), from.st_gid) == 0;
  fchmod(to.get(), (from.st_mode & (same_group ? 0777U : 0707U)) | added);
}

}  // namespace

std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code ignored;
  const auto number = parse_integer(path.filename().string());
  if (!number || !fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  return static_cast<int>(*number);
}

fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // As the system has it.
  std::error_code ignored;
  for (int links = 0; fs::is_symlink(path, ignored) && !descriptor_named(path); ++links) {
    if (links == most_links) throw InputError(path.string() + ": its symbolic links form a loop");
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

std::size_t stored_bytes(const fs::path& path) {
  std::error_code no_plain_file;
  const std::size_t bytes = fs::file_size(path, no_plain_file);
  return no_plain_file ? 0 : bytes;
}

std::string read_file(const fs::path& path, std::size_t limit) {
  const Descriptor file(path, O_RDONLY);
  if (!file.is_open()) throw InputError(file_failure(path, "read it"));
  const auto refuse_past_limit = [&](std::size_t bytes) {
    if (bytes > limit) {
      throw InputError(fmt::format("{}: larger than the limit of {}", path.string(),
                                   format_bytes(static_cast<double>(limit))));
    }
  };
  const std::size_t expected = stored_bytes(path);
  refuse_past_limit(expected);
  std::string content;
  content.reserve(expected);
  std::array<char, 1 << 16> chunk{};
  while (const ssize_t count = read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno != EINTR) throw InputError(file_failure(path, "read it"));
    if (count > 0) content.append(chunk.data(), count);
    refuse_past_limit(content.size());
  }
  return content;
}

void replace_file(const fs::path& path, std::string_view content) {
  const fs::path scratch = scratch_beside(path);
  struct stat old {};
  const bool existed = stat(path.c_str(), &old) == 0;
  const Descriptor file(scratch, O_WRONLY | O_CREAT | O_TRUNC, existed ? 0600 : 0666);
  if (existed) copy_permissions(old, file, 0);
  if (!file.write(content) || fsync(file.get()) != 0 ||
      rename(scratch.c_str(), path.c_str()) != 0) {
    const std::string message = file_failure(path, "write it");
    unlink(scratch.c_str());
    throw SystemError(message);
  }
}

void remove_leftovers_of(const fs::path& path) {
  const std::string start = path.filename().string() + ".";
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), ignored)) {
    const std::string stem = entry.path().stem();
    if (entry.path().extension() == ".tmp" && stem.starts_with(start) &&
        parse_integer(stem.substr(start.size())))
      fs::remove(entry.path(), ignored);
  }
}

void append_to_file(const fs::path& path, std::string_view content, const fs::path& like) {
  const Descriptor file(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
  if (struct stat model{}; file.is_open() && stat(like.c_str(), &model) == 0)
    copy_permissions(model, file, 0600);
  if (!file.write(content)) throw SystemError(file_failure(path, "write it"));
}

void check_can_replace(const fs::path& path) {
  const fs::path scratch = scratch_beside(path);
  if (!Descriptor(scratch, O_WRONLY | O_CREAT).is_open())
    throw InputError(file_failure(path, "write there"));
  unlink(scratch.c_str());
}

fs::path private_folder() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  return folder.filename() == "bin" ? folder.parent_path() / "libexec" / "gpugap" : folder;
}

fs::path shared_folder() { return private_folder().parent_path().parent_path() / "share/gpugap"; }

std::string find_input(const std::string& path) {
  std::error_code ignored;
  if (!path.starts_with("inputs/") || fs::exists(fs::symlink_status(path, ignored))) return path;
  const fs::path shipped = shared_folder() / path;
  return fs::is_regular_file(shipped, ignored) ? shipped.string() : path;
}

}  // namespace gpugap
