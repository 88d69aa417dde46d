#include "workloads/collective/contents.hpp"

#include "workloads/common/byte_pattern.hpp"

namespace gpugap::collective {
namespace {

/// As near to a cube as the factors allow, the longest side first.
std::vector<Index> grid_of_ranks(Index ranks, Index dimensions) {
  std::vector<Index> primes;
  for (Index factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) primes.insert(primes.begin(), factor);
  }
  std::vector<Index> sides(dimensions, 1);
  for (const Index prime : primes) *std::ranges::min_element(sides) *= prime;
  std::ranges::sort(sides, std::greater());
  return sides;
}

}  // namespace

Pattern pattern_of(const Messages& messages, int rank) {
  if (messages.operation == "alltoall") return {Operation::alltoall, messages.bytes};
  if (messages.operation == "allreduce") return {Operation::allreduce, messages.bytes};
  if (messages.operation == "allgather") return {Operation::allgather, messages.bytes};
  Pattern halo{Operation::halo, messages.bytes};
  Index stride = messages.ranks;
  for (const Index side : grid_of_ranks(messages.ranks, messages.sent / 2)) {
    stride /= side;
    const Index place = rank / stride % side;
    const auto moved_by = [&](Index step) {
      return static_cast<int>(rank + ((place + step) % side - place) * stride);
    };
    halo.shifts.push_back({.to = moved_by(1), .from = moved_by(side - 1)});
    halo.shifts.push_back({.to = moved_by(side - 1), .from = moved_by(1)});
  }
  return halo;
}

Contents::Contents(const Parameters& run, int rank)
    : messages_(run), rank_(rank), seed_(scramble(run.integer("seed"))) {}

// Small whole numbers, so that the sum is exact in any order, and known without adding up.
std::vector<std::byte> Contents::summands(Range ranks) const {
  Index of_ranks = 0;
  for (Index rank = ranks.first; rank < ranks.end(); ++rank) of_ranks += 1 + rank % 13;
  std::vector<std::byte> bytes(messages_.calls * messages_.bytes);
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(float)) {
    const auto of_place = static_cast<Index>(scramble(seed_ + at) % 101);
    const auto value = static_cast<float>(of_ranks + ranks.count * of_place);
    std::memcpy(&bytes[at], &value, sizeof value);
  }
  return bytes;
}

void Contents::append(std::vector<std::byte>& to, int sender, Range part) const {
  for_each_chunk(scramble(seed_ + sender), part,
                 [&](Index /*offset*/, const std::byte* bytes, Index count) {
                   to.insert(to.end(), bytes, bytes + count);
                 });
}

std::vector<std::byte> Contents::sent() const {
  if (messages_.operation == "allreduce") return summands({rank_, 1});
  std::vector<std::byte> bytes;
  bytes.reserve(messages_.calls * messages_.bytes_sent());
  append(bytes, rank_, {0, messages_.calls * messages_.bytes_sent()});
  return bytes;
}

std::vector<std::byte> Contents::expected() const {
  if (messages_.operation == "allreduce") return summands({0, messages_.ranks});
  const Pattern pattern = pattern_of(messages_, rank_);
  std::vector<std::byte> bytes;
  bytes.reserve(messages_.calls * messages_.bytes_received());
  for (Index call = 0; call < messages_.calls; ++call) {
    for (int i = 0; i < messages_.received; ++i) {
      const bool is_halo = pattern.operation == Operation::halo;
      Index among_senders = pattern.operation == Operation::alltoall ? rank_ : 0;
      if (is_halo) among_senders = i;
      append(bytes, is_halo ? pattern.shifts[i].from : i,
             {(call * messages_.sent + among_senders) * messages_.bytes, messages_.bytes});
    }
  }
  return bytes;
}

}  // namespace gpugap::collective
