#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace gpugap::tune {

/// The names of tune's own folders begin so.
inline constexpr const char* scratch_prefix = ".gpugap-tune-";

/// The user's folder, and the paths that lead into it or out of it.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& path) : path_(std::filesystem::canonical(path)) {}

  const std::filesystem::path& path() const { return path_; }
  /// Whether a copy of the folder lacks it.
  bool is_outside(const std::string& path) const;
  /// The path for a program that runs in a copy: into the copy, or absolute if it lies outside.
  std::string from_a_copy(const std::string& path) const;

 private:
  std::filesystem::path path_;
};

/// What a copy of the folder holds. No link in it leads out: what lies there is copied too.
struct Contents {
  struct Entry {
    std::filesystem::file_type type;
    std::filesystem::path link;
    std::uintmax_t bytes = 0;
    std::filesystem::file_time_type written;
  };
  std::map<std::filesystem::path, Entry> entries;  ///< A folder comes before what is in it.
  std::uintmax_t bytes = 0;
};

/// Without the results file. Throws InputError past a limit.
Contents list_contents(const Folder& folder, const std::filesystem::path& results,
                       std::uintmax_t most_bytes);

/// A folder of tune's own, which lasts as long as this.
class Scratch {
 public:
  explicit Scratch(const std::filesystem::path& parent);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path file(const std::string& name) const { return root_ / name; }
  /// A copy of the folder, with whatever the last trial did to it undone.
  std::filesystem::path fresh_copy(const Folder& folder, const Contents& contents,
                                   const std::function<void()>& between_files) const;

 private:
  std::filesystem::path root_;
};

}  // namespace gpugap::tune
