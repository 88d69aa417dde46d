#pragma once

#include <filesystem>
#include <functional>
#include <set>

#include "spool/snapshot.hpp"

namespace gpugap::spool {

/// FILE.h5.spool, through which the ranks of a launch coordinate without MPI. Each keeps a file
/// there, LAUNCH.RANK.running or LAUNCH.RANK.done, and the last to finish merges them.
class SpoolFolder {
 public:
  SpoolFolder(std::filesystem::path folder, std::string launch)
      : folder_(std::move(folder)), launch_(std::move(launch)) {}

  /// Those that have left files in `folder`.
  static std::set<std::string> launches_in(const std::filesystem::path& folder);

  struct RankStates {
    std::set<std::int64_t> running;
    std::set<std::int64_t> done;

    bool has(std::int64_t rank) const { return running.contains(rank) || done.contains(rank); }
    std::size_t size() const { return running.size() + done.size(); }
  };
  RankStates rank_states() const;

  void store(const Snapshot& snapshot) const;
  void forget(int rank) const;
  /// What the ranks have stored so far, in their order. Throws InputError.
  void for_each_snapshot(const std::function<void(const Snapshot&)>& visit) const;

  /// True for the first rank to ask.
  bool claim(const std::string& what) const;
  void release(const std::string& what) const;
  /// Removes the spool files of every launch, and the folder if that empties it.
  void clear() const;

  const std::filesystem::path& path() const { return folder_; }

 private:
  std::filesystem::path file_of(std::int64_t rank, bool done) const;

  std::filesystem::path folder_;
  std::string launch_;
};

}  // namespace gpugap::spool
