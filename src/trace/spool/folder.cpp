#include "spool/folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugap::spool {
namespace {

namespace fs = std::filesystem;

struct Entry {
  fs::path path;
  std::string launch;
  std::int64_t rank;  ///< -1 for a claim.
  bool done;
  bool whole;  ///< Not what a killed writer left.
};

std::vector<Entry> entries_of(const fs::path& folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    const std::string name = at->path().filename();
    const auto parts = split(name, '.');
    if (parts.size() < 3) continue;
    const auto rank = parse_integer(parts[1]);
    if (parts[2] == "claim" || (rank && (parts[2] == "running" || parts[2] == "done")))
      entries.push_back({at->path(), std::string(parts[0]), rank.value_or(-1), parts[2] == "done",
                         parts.size() == 3});
  }
  return entries;
}

bool holds_a_rank(const Entry& entry) { return entry.whole && entry.rank >= 0; }

}  // namespace

std::set<std::string> SpoolFolder::launches_in(const fs::path& folder) {
  std::set<std::string> launches;
  for (const Entry& entry : entries_of(folder)) {
    if (holds_a_rank(entry)) launches.insert(entry.launch);
  }
  return launches;
}

SpoolFolder::RankStates SpoolFolder::rank_states() const {
  RankStates found;
  for (const Entry& entry : entries_of(folder_)) {
    if (entry.launch == launch_ && holds_a_rank(entry))
      (entry.done ? found.done : found.running).insert(entry.rank);
  }
  for (const std::int64_t rank : found.done) found.running.erase(rank);
  return found;
}

fs::path SpoolFolder::file_of(std::int64_t rank, bool done) const {
  return folder_ / fmt::format("{}.{}.{}", launch_, rank, done ? "done" : "running");
}

void SpoolFolder::store(const Snapshot& snapshot) const {
  std::error_code ignored;
  fs::create_directory(folder_, ignored);
  const bool done = snapshot.facts.contains("ending");
  replace_file(file_of(snapshot.head.rank, done), encode(snapshot));
  fs::remove(file_of(snapshot.head.rank, !done), ignored);
}

void SpoolFolder::forget(int rank) const {
  std::error_code ignored;
  fs::remove(file_of(rank, false), ignored);
  fs::remove(folder_, ignored);
}

void SpoolFolder::for_each_snapshot(const std::function<void(const Snapshot&)>& visit) const {
  constexpr std::size_t most_bytes = std::size_t{1} << 28U;
  RankStates found = rank_states();
  found.done.merge(found.running);

  for (const std::int64_t rank : found.done) {
    fs::path file =
        file_of(rank, !fs::exists(file_of(rank, false)) || fs::exists(file_of(rank, true)));
    std::string bytes;
    try {
      bytes = read_file(file, most_bytes);
    } catch (const InputError&) {
      if (fs::exists(file)) throw;
      file = file_of(rank, true);  // The rank has just finished.
      bytes = read_file(file, most_bytes);
    }
    visit(decode_snapshot(bytes, file));
  }
}

bool SpoolFolder::claim(const std::string& what) const {
  std::error_code ignored;
  return fs::create_directory(folder_ / fmt::format("{}.{}.claim", launch_, what), ignored);
}

void SpoolFolder::release(const std::string& what) const {
  std::error_code ignored;
  fs::remove(folder_ / fmt::format("{}.{}.claim", launch_, what), ignored);
  fs::remove(folder_, ignored);
}

void SpoolFolder::clear() const {
  std::error_code ignored;
  std::vector<Entry> entries = entries_of(folder_);
  // Claims last, so that no rank that waits for one merges what is left.
  std::ranges::sort(entries, std::greater(), &Entry::rank);
  for (const Entry& entry : entries) fs::remove(entry.path, ignored);
  fs::remove(folder_, ignored);
}

}  // namespace gpugap::spool
