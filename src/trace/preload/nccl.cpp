#include "preload/hook.hpp"

// NCCL's calls only queue their work, and those in a group leave even that to its end.
namespace gpugap::preload {
namespace {

/// The peers of this thread's sends since its last group ended.
struct Sends {
  std::int64_t count, sum_of_peers, ranks;
};
__thread Sends grouped __attribute__((tls_model("initial-exec"))){};

std::int64_t ranks_of(const Arguments& call, std::size_t communicator) {
  static constinit Symbol count("ncclCommCount");
  int ranks = 0;
  const OwnCalls own;
  if (call.words[communicator] != 0)
    call.ask<int(Word, int*)>(count, call.words[communicator], &ranks);
  return ranks;
}

/// By the positions of its count, which its type follows, and of its communicator.
template <std::size_t Count, std::size_t Communicator, bool ForEachRank>
Moved moved_by(const Arguments& call) {
  constexpr std::array<std::uint64_t, 12> sizes{1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  const auto type = static_cast<unsigned>(call.integer(Count + 1));
  const std::int64_t ranks = ranks_of(call, Communicator);
  if (type >= sizes.size()) return {};
  return {call.words[Count] * sizes[type] * (ForEachRank ? ranks : 1), ranks};
}

template <std::size_t Count, std::size_t Communicator, bool ForEachRank = false>
constexpr Treatment sized{.family = Family::cuda_library,
                          .group = Group::mpi,
                          .describe =
                              [](const Arguments& call, Shape& shape) {
                                moved_by<Count, Communicator, ForEachRank>(call).describe(shape);
                              },
                          .moved =
                              [](const Arguments& call, Word result) {
                                return static_cast<int>(result) == 0
                                           ? moved_by<Count, Communicator, ForEachRank>(call)
                                           : Moved{};
                              }};

constexpr Treatment sending = [] {
  Treatment how = sized<1, 4>;
  how.after = [](const Arguments& call, Word /*result*/) {
    grouped = {grouped.count + 1, grouped.sum_of_peers + call.integer(3), ranks_of(call, 4)};
  };
  return how;
}();

/// Before NCCL 2.28, an all-to-all is a group with one send to each rank.
void describe_group(const Arguments& /*call*/, Shape& shape) {
  const auto [count, sum_of_peers, ranks] = grouped;
  if (ranks > 1 && count == ranks && sum_of_peers == ranks * (ranks - 1) / 2)
    shape.number("sends_to_all", ranks);
}

constexpr Treatment ending_group{Family::cuda_library, Group::mpi, Use::work, describe_group,
                                 [](const Arguments& /*call*/, Word /*result*/) { grouped = {}; }};
constexpr Treatment receiving{Family::cuda_library, Group::mpi};
constexpr Treatment setup{Family::cuda_library, Group::setup, Use::setup};

}  // namespace

// clang-format off
GPUGAP_HOOK(26, ncclCommInitRank, setup) GPUGAP_HOOK(26, ncclCommInitRankConfig, setup)
GPUGAP_HOOK(6, ncclCommInitAll, setup) GPUGAP_HOOK(6, ncclCommDestroy, setup)
GPUGAP_HOOK(6, ncclCommAbort, setup)
GPUGAP_HOOK(16, ncclAllReduce, (sized<2, 5>)) GPUGAP_HOOK(16, ncclReduce, (sized<2, 6>))
GPUGAP_HOOK(16, ncclBroadcast, (sized<2, 5>)) GPUGAP_HOOK(16, ncclBcast, (sized<1, 4>))
GPUGAP_HOOK(16, ncclAllGather, (sized<2, 4, true>)) GPUGAP_HOOK(16, ncclAlltoAll, (sized<2, 4, true>))
GPUGAP_HOOK(16, ncclReduceScatter, (sized<2, 5, true>))
GPUGAP_HOOK(16, ncclGather, (sized<2, 5>)) GPUGAP_HOOK(16, ncclScatter, (sized<2, 5>))
GPUGAP_HOOK(6, ncclSend, sending) GPUGAP_HOOK(6, ncclRecv, receiving)
GPUGAP_HOOK(6, ncclGroupEnd, ending_group)
// clang-format on

}  // namespace gpugap::preload
