#include "tune/scratch.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpugap::tune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries = 100'000;

/// A relative path that stays inside does so in a copy too, whatever links it passes.
fs::path relative_to(const fs::path& folder, const fs::path& path) {
  fs::path plain = path.lexically_normal();
  if (plain.is_relative() && (plain.empty() || *plain.begin() != "..")) return plain;
  std::error_code ignored;
  const fs::path parent = fs::weakly_canonical((folder / path).parent_path(), ignored);
  return (parent / path.filename()).lexically_normal().lexically_relative(folder);
}

bool is_unchanged(const fs::directory_entry& copy, const Contents::Entry& entry) {
  if (copy.symlink_status().type() != entry.type) return false;
  if (entry.type == fs::file_type::symlink) return fs::read_symlink(copy) == entry.link;
  return entry.type == fs::file_type::directory ||
         (copy.file_size() == entry.bytes && copy.last_write_time() == entry.written);
}

Contents::Entry entry_for(const fs::directory_entry& file, const Folder& folder) {
  std::error_code ignored;
  Contents::Entry entry{file.status(ignored).type()};
  if (file.is_symlink() && file.exists(ignored) && !folder.is_outside(fs::canonical(file))) {
    entry = {fs::file_type::symlink,
             fs::canonical(file).lexically_relative(file.path().parent_path())};
  } else if (entry.type == fs::file_type::regular) {
    entry.bytes = file.file_size();
    entry.written = file.last_write_time();
  }
  return entry;
}

}  // namespace

bool Folder::is_outside(const std::string& path) const {
  const fs::path relative = relative_to(path_, path);
  return !relative.empty() && *relative.begin() == "..";
}

std::string Folder::from_a_copy(const std::string& path) const {
  if (is_outside(path)) return path_ / path;
  return fs::path(path).is_absolute() || contains(path, "..")
             ? ("." / relative_to(path_, path)).string()
             : path;
}

Contents list_contents(const Folder& folder, const fs::path& results, std::uintmax_t most_bytes) {
  Contents contents;
  for (fs::recursive_directory_iterator file(folder.path(),
                                             fs::directory_options::follow_directory_symlink);
       file != fs::end(file); ++file) {
    const Contents::Entry entry = entry_for(*file, folder);
    const bool is_own =
        file->path().filename().string().starts_with(scratch_prefix) || file->path() == results;
    if (is_own || entry.type != fs::file_type::directory) file.disable_recursion_pending();
    if (is_own || (entry.type != fs::file_type::directory && entry.type != fs::file_type::regular &&
                   entry.type != fs::file_type::symlink))
      continue;
    contents.entries[file->path().lexically_relative(folder.path())] = entry;
    contents.bytes += entry.bytes;
    if (contents.bytes > most_bytes || contents.entries.size() > most_entries) {
      throw InputError(fmt::format(
          "{}: with its symlink targets, it holds more than the {} or {} files that tune copies "
          "(limit reached at {}). Start from a directory with only the inputs, or give --max-copy "
          "or --in-place",
          folder.path().string(), format_bytes(static_cast<double>(most_bytes)), most_entries,
          file->path().lexically_relative(folder.path()).string()));
    }
  }
  return contents;
}

Scratch::Scratch(const fs::path& parent) {
  std::string name = fs::absolute(parent) / (scratch_prefix + std::string("XXXXXX"));
  if (mkdtemp(name.data()) == nullptr)
    throw InputError(file_failure(parent, "hold a scratch directory") +
                     "; give another to --scratch");
  root_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

fs::path Scratch::fresh_copy(const Folder& folder, const Contents& contents,
                             const std::function<void()>& between_files) const {
  // Deep down, so that a program that writes to ../.. stays in the scratch folder.
  const fs::path top = root_ / "in/a/copy/of";
  fs::path copy = top / folder.path().filename();
  fs::create_directories(copy);
  std::vector<fs::path> changed;
  for (fs::recursive_directory_iterator file(root_ / "in"); file != fs::end(file); ++file) {
    if ((copy.string() + "/").starts_with(file->path().string() + "/")) continue;
    const auto entry = contents.entries.find(file->path().lexically_relative(copy));
    if (entry != contents.entries.end() && is_unchanged(*file, entry->second)) continue;
    changed.push_back(*file);
    file.disable_recursion_pending();
  }
  for (const fs::path& path : changed) fs::remove_all(path);
  for (const auto& [name, entry] : contents.entries) {
    if (fs::exists(fs::symlink_status(copy / name))) continue;
    between_files();
    if (entry.type == fs::file_type::directory) {
      fs::create_directory(copy / name);
    } else if (entry.type == fs::file_type::symlink) {
      fs::create_symlink(entry.link, copy / name);
    } else if (fs::exists(folder.path() / name)) {
      fs::copy_file(folder.path() / name, copy / name);
      fs::last_write_time(copy / name, entry.written);
    }
  }
  return copy;
}

}  // namespace gpugap::tune
