#include "preload/recorder.hpp"

#include <unistd.h>

#include <climits>
#include <cstring>

#include "interpose/attach.hpp"

namespace gpugap::preload {

spool::Region* region = nullptr;
LaunchedAs own_rank;
__thread Thread self;

namespace {

std::string link_target(const char* path) {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max<ssize_t>(readlink(path, target.data(), target.size()), 0));
  return target;
}

void map_region() {
  auto* memory = interpose::attach_to<spool::Region>(spool::variable);
  if (memory == nullptr) return;
  own_rank = launched_as();
  pthread_atfork([] { table_lock().lock(); }, [] { table_lock().unlock(); },
                 [] {
                   table_lock().unlock();
                   self = {};
                 });
  region = memory;
}

bool take(spool::Lane& lane) {
  if (lane.ranks != 0 && lane.rank != own_rank.rank) return false;
  if (!spool::try_to_hold(lane.held)) return false;
  if (lane.ranks != 0 && lane.rank != own_rank.rank) {
    pthread_mutex_unlock(&lane.held);
    return false;
  }
  lane.rank = own_rank.rank;
  lane.ranks = std::max(lane.ranks, own_rank.ranks);
  lane.open_row = 0;
  return true;
}

std::uint64_t row_key(const Label& label, std::uint64_t shape_key) {
  const std::uint64_t place = std::uint64_t{own_lane()} << 48U |
                              static_cast<std::uint64_t>(label.group) << 44U |
                              static_cast<std::uint64_t>(label.use) << 40U |
                              std::uint64_t{index_of(label.owner)} << 20U | index_of(label.after);
  return mix(mix(label.name_key, place), shape_key);
}

/// Takes `count` of a store's `size` places, and returns the first, or 0 if they are not there.
std::uint32_t reserve(std::uint32_t& used, std::size_t count, std::size_t size) {
  const std::atomic_ref counter(used);
  std::uint32_t first = counter;
  while (first + count <= size) {
    if (counter.compare_exchange_weak(first, static_cast<std::uint32_t>(first + count)))
      return first;
  }
  return 0;
}

std::uint32_t store_text(std::string_view text) {
  text = text.substr(0, spool::max_name);
  const std::uint32_t at = reserve(region->text_used, text.size() + 1, spool::max_text);
  if (at != 0) text.copy(&region->text[at], text.size());
  return at;
}

[[gnu::constructor]] void announce() {
  const KeptErrno kept;
  record_fact("program", link_target("/proc/self/exe"));
}

}  // namespace

void attach() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, map_region);
}

bool claim_lane() {
  const KeptErrno kept;
  attach();
  if (region == nullptr) return false;
  for (std::size_t i = 0; i < spool::max_lanes && !self.found_no_lane; ++i) {
    if (!take(region->lanes[i])) continue;
    self.lane = &region->lanes[i];
    if (self.probe != nullptr) self.probe->lane = own_lane();
    return true;
  }
  self.found_no_lane = true;
  ++std::atomic_ref(region->calls_lost);
  return false;
}

Row* find_row(const Label& label, std::uint64_t shape_key) {
  const std::uint64_t key = row_key(label, shape_key);
  for (std::uint64_t slot = key;; ++slot) {
    const std::uint32_t index = std::atomic_ref(region->index[slot % region->index.size()]);
    if (index == 0) return nullptr;
    if (region->rows[index].key == key) return &region->rows[index];
  }
}

// Each power of two has its own quota, so many small shapes cannot crowd out a late large one.
Row* rest_row(const Label& label, const Shape& shape) {
  const std::uint64_t key = 1 + std::ilogb(std::max(shape.size, 1.0));
  Row* row = find_row(label, key);
  return row != nullptr ? row : add_row(label, key, "");
}

bool admits_shape(Row& rest) {
  constexpr int shapes_of_a_size = 32;
  if (rest.shapes >= shapes_of_a_size || region->rows_used >= spool::max_rows / 2 ||
      region->text_used >= spool::max_text / 2) {
    return false;
  }
  ++rest.shapes;
  return true;
}

Row* add_row(const Label& label, std::uint64_t shape_key, std::string_view shape_text) {
  const std::uint32_t name = store_text(label.name);
  const std::uint32_t index = name == 0 ? 0 : reserve(region->rows_used, 1, spool::max_rows);
  if (index == 0) {
    ++std::atomic_ref(region->calls_lost);
    return nullptr;
  }
  Row& row = region->rows[index];
  row.key = row_key(label, shape_key);
  row.shape = shape_text.empty() ? 0 : store_text(shape_text);
  row.owner = index_of(label.owner);
  row.after = index_of(label.after);
  row.lane = own_lane();
  row.group = label.group;
  row.use = label.use;
  row.site = label.site;
  std::atomic_ref(row.name).store(name);
  for (std::uint64_t slot = row.key;; ++slot) {
    std::uint32_t empty = 0;
    if (std::atomic_ref(region->index[slot % region->index.size()])
            .compare_exchange_strong(empty, index))
      return &row;
  }
}

void record_fact(const char* name, std::string_view value) {
  if (self.lane == nullptr && !claim_lane()) return;
  const Label label{name, key_of(name), Group::other, Use::fact};
  if (find_row(label, key_of(value)) == nullptr) add_row(label, key_of(value), value);
}

}  // namespace gpugap::preload
