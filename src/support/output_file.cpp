#include "support/output_file.hpp"

#include <fmt/format.h>

#include "support/error.hpp"
#include "support/file_lock.hpp"
#include "support/files.hpp"

namespace gpugap {
namespace {

namespace fs = std::filesystem;

fs::path target_of(const std::string& name) {
  return name == "-" ? fs::path("/proc/self/fd/1") : follow_links(name);
}

bool names_a_stream(const fs::path& target) {
  std::error_code absent;
  return descriptor_named(target) || fs::is_other(target, absent);
}

/// Also where the file is yet to be made.
bool is_same_place(const fs::path& a, const fs::path& b) {
  const auto folder = [](const fs::path& path) { return path.parent_path() / "."; };
  return is_same_file(a, b) || (a.filename() == b.filename() && is_same_file(folder(a), folder(b)));
}

void check_target(const OutputRequest& request, const fs::path& target) {
  if (request.name.empty()) throw InputError("-o: the name is empty");
  std::error_code absent;
  for (const std::string& input : request.inputs) {
    if (!fs::is_other(target, absent) &&
        is_same_place(target, input == "-" ? "/proc/self/fd/0" : find_input(input)))
      throw InputError(request.name + ": is also an input; name another file with -o");
  }
  if (fs::is_directory(target, absent))
    throw InputError(request.name + ": is a directory; name a file with -o");
  if (!names_a_stream(target)) return check_can_replace(target);
  if (!request.why_no_stream.empty())
    throw InputError(fmt::format("{}: is not a plain file, and {}; name one with -o", request.name,
                                 request.why_no_stream));
}

}  // namespace

void refuse_to_replace(const fs::path& path) {
  std::error_code absent;
  if (!fs::exists(path, absent)) return;
  throw InputError(path.string() +
                   ": already exists; name another file with -o, or replace it with --force");
}

void OutputFile::check(const OutputRequest& request) {
  const fs::path target = target_of(request.name);
  check_target(request, target);
  if (!request.may_replace && !names_a_stream(target)) refuse_to_replace(request.name);
}

OutputFile::OutputFile(const OutputRequest& request)
    : name_(request.name), path_(target_of(request.name)) {
  check_target(request, path_);
  if (names_a_stream(path_)) return;
  lock_ = std::make_shared<FileLock>(path_, request.writers);
  // Only now, since the lock's last holder may just have made it.
  if (!request.may_replace) refuse_to_replace(name_);
  if (request.writers.empty()) remove_leftovers_of(path_);
}

void OutputFile::write(std::string_view content) const {
  if (!is_stream()) return replace_file(path_, content);
  // Opening a descriptor's name again would lose its place in a file.
  const auto descriptor = descriptor_named(path_);
  if (descriptor ? write_all(*descriptor, content) : Descriptor(path_, O_WRONLY).write(content))
    return;
  throw SystemError(name_ == "-" ? "cannot write to standard output"
                                 : file_failure(name_, "write it"));
}

bool OutputFile::is_terminal() const { return isatty(descriptor_named(path_).value_or(-1)) == 1; }

}  // namespace gpugap
