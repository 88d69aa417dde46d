#include "spool/snapshot.hpp"

#include <fmt/format.h>

#include <cstring>
#include <span>

#include "spool/sample_encoding.hpp"
#include "support/error.hpp"

// A spool file is a heading and then blocks, each a length and its bytes. Version 1 ends after the
// facts, and version 2 after the samples.
namespace gpugap::spool {
namespace {

std::string heading(std::uint64_t version = layout_version) {
  return fmt::format("gpugap spool {} {}\n", version, sizeof(Row));
}

template <class T>
void put(std::string& out, std::span<const T> items) {
  const std::uint64_t size = items.size_bytes();
  out.append(reinterpret_cast<const char*>(&size), sizeof size);
  out.append(reinterpret_cast<const char*>(items.data()), size);
}

template <class Container>
Container take(std::string_view& in) {
  constexpr std::size_t item = sizeof(typename Container::value_type);
  std::uint64_t size = UINT64_MAX;
  if (in.size() >= sizeof size) std::memcpy(&size, in.data(), sizeof size);
  in.remove_prefix(std::min(in.size(), sizeof size));
  if (size > in.size() || size % item != 0) throw FormatError("is truncated or damaged");
  Container items(size / item, typename Container::value_type{});
  if (size > 0) in.copy(reinterpret_cast<char*>(items.data()), size);
  in.remove_prefix(size);
  return items;
}

}  // namespace

std::string Snapshot::fact(const std::string& name) const {
  const auto found = facts.find(name);
  return found == facts.end() ? "" : found->second;
}

std::string encode(const Snapshot& snapshot) {
  std::string out = heading();
  put(out, std::span(&snapshot.head, 1));
  put<LaneState>(out, snapshot.lanes);
  put<Row>(out, snapshot.rows);
  put<char>(out, snapshot.text);
  for (const auto& [name, value] : snapshot.facts) {
    put<char>(out, name);
    put<char>(out, value);
  }
  put<char>(out, {});
  put<Occupancy>(out, snapshot.occupancies);
  put<char>(out, encode_samples(snapshot.samples));
  put<WarpCounters>(out, snapshot.warp_counters);
  return out;
}

Snapshot decode_snapshot(std::string_view bytes, const std::string& file_name) {
  try {
    std::uint64_t version = layout_version;
    while (version > 0 && !bytes.starts_with(heading(version))) --version;
    if (version == 0) throw FormatError("is not a spool file that this release of gpugap can read");
    bytes.remove_prefix(heading().size());
    const auto head = take<std::vector<Snapshot::Head>>(bytes);
    if (head.size() != 1 || head[0].rank < 0 || head[0].rank >= head[0].ranks ||
        !(head[0].wall_s >= 0))
      throw FormatError("is damaged");
    Snapshot snapshot{.head = head[0]};
    snapshot.lanes = take<std::vector<LaneState>>(bytes);
    snapshot.rows = take<std::vector<Row>>(bytes);
    snapshot.text = take<std::string>(bytes);
    for (auto name = take<std::string>(bytes); !name.empty(); name = take<std::string>(bytes))
      snapshot.facts[name] = take<std::string>(bytes);
    if (version >= 2) {
      snapshot.occupancies = take<std::vector<Occupancy>>(bytes);
      snapshot.samples = decode_samples(take<std::string>(bytes));
    }
    if (version >= 3) snapshot.warp_counters = take<std::vector<WarpCounters>>(bytes);
    drop_bad_rows(snapshot);
    return snapshot;
  } catch (const FormatError& error) {
    throw InputError(fmt::format("{}: {}", file_name, error.what()));
  }
}

void drop_bad_rows(Snapshot& snapshot) {
  for (Row& row : snapshot.rows) {
    if (std::max(row.name, row.shape) >= snapshot.text.size() ||
        std::max(row.owner, row.after) >= snapshot.rows.size() ||
        row.lane >= snapshot.lanes.size() || row.group > Group::setup || row.use > Use::compile ||
        row.name == 0) {
      row = {};
    }
  }
}

}  // namespace gpugap::spool
