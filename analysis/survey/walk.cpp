#include "survey/walk.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace gpugap::survey {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

class Walker {
 public:
  void visit_named(const std::string& path);
  Walk finish();

 private:
  void visit_directory(const fs::path& path, const fs::path& real);
  void visit_entry(const fs::path& path, const fs::path& real);
  void visit_link(const fs::path& path);
  void add(const fs::path& path, const fs::path& real, const struct stat& status, bool was_named);
  void skip(const fs::path& path, std::string reason) {
    walk_.skipped.push_back({path, std::move(reason)});
  }

  Walk walk_;
  std::set<std::string> seen_;
  std::vector<fs::path> links_;
};

bool is_spool(const fs::path& real) { return real.extension() == ".spool"; }

void Walker::add(const fs::path& path, const fs::path& real, const struct stat& status,
                 bool was_named) {
  // Opening a pipe would wait for its writer.
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    return skip(path, "it is not a plain file");
  if (seen_.insert(real).second)
    walk_.files.push_back({path, real.parent_path(), status.st_mtime, status.st_size, was_named});
}

void Walker::visit_named(const std::string& path) {
  const std::string found = find_input(path);
  struct stat status {};
  if (stat(found.c_str(), &status) != 0) throw InputError(file_failure(path, "read it"));
  if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    throw InputError(
        path + ": is neither a directory nor a plain file, and a survey may read a file twice");
  const fs::path real = fs::canonical(found);
  if (S_ISDIR(status.st_mode) && !is_spool(real)) return visit_directory(found, real);
  add(found, real, status, true);
}

void Walker::visit_directory(const fs::path& path, const fs::path& real) {
  if (!seen_.insert(real).second) return;
  Names names;
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error))
    names.push_back(entry->path().filename());
  if (error) skip(path, "cannot list it: " + error.message());
  std::ranges::sort(names);
  constexpr std::string_view journal = ".journal";
  for (const std::string& name : names) {
    const bool is_read_with_another =
        name.ends_with(journal) &&
        std::ranges::binary_search(names, name.substr(0, name.size() - journal.size()));
    if (!is_read_with_another) visit_entry(path / name, real / name);
  }
}

void Walker::visit_entry(const fs::path& path, const fs::path& real) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return skip(path, "cannot read it: " + last_error());
  if (S_ISLNK(status.st_mode)) return links_.push_back(path);
  if (!S_ISDIR(status.st_mode) || is_spool(real)) return add(path, real, status, false);
  // A file system's .snapshot would count every job several times.
  if (path.filename().string().starts_with('.'))
    return skip(path, "it is a hidden directory; name it to have it read");
  visit_directory(path, real);
}

void Walker::visit_link(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return skip(path, "cannot read it: " + last_error());
  std::error_code ignored;
  const fs::path real = fs::canonical(path, ignored);
  if (seen_.contains(real)) return;
  if (S_ISDIR(status.st_mode))
    return skip(path, "it is a link to a directory; name it to have it read");
  add(path, real, status, false);
}

Walk Walker::finish() {
  // Last, so that a file goes by its own name.
  for (const fs::path& link : links_) visit_link(link);
  std::ranges::stable_sort(walk_.files, {}, &FoundFile::directory);
  return std::move(walk_);
}

}  // namespace

std::string FoundFile::name() const { return fs::path(path).filename(); }

Names FoundFile::directory_and_above() const {
  const fs::path parent = fs::path(directory).parent_path();
  return {directory, parent, parent.parent_path()};
}

Walk walk(const Names& paths) {
  Walker walker;
  for (const std::string& path : paths) walker.visit_named(path);
  return walker.finish();
}

}  // namespace gpugap::survey
