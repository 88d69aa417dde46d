#include <mpi.h>

#include <thread>

#include "exchange/pair_timing.hpp"
#include "on_each_backend.hpp"
#include "results/facts.hpp"
#include "results/outliers.hpp"
#include "workloads/collective/contents.hpp"
#include "workloads/collective/probes.hpp"
#include "workloads/workloads.hpp"

namespace gpugap {
namespace {

using Collective = OnEachBackend;

TEST_P(Collective, EveryOperationDeliversOddSizes) {
  for (const char* operation : {"alltoall", "allreduce", "allgather", "halo"}) {
    for (const Index bytes : {1, 70'001}) {
      const Parameters keys{{"operation", operation},
                            {"bytes", bytes},
                            {"count", Index{3}},
                            {"merge", bytes == 1},
                            {"dimensions", Index{bytes == 1 ? 3 : 2}}};
      EXPECT_EQ(make_workload("collective", context("collective", keys))->check().fault, "")
          << keys.label();
    }
  }
}

TEST_P(Collective, BlocksOfAnySizeArriveByEachWay) {
  const int own = ranks().rank();
  const auto length = [](int from, int to, int turn) {
    return Index{(from + 2 * to + turn) % 3} * (1 + 500 * turn);
  };
  for (const char* way : {"alltoall", "shared"}) {
    const auto transport = open_transport(transport_kind({{"exchange", way}}, device()),
                                          {device(), ranks(), profile()});
    for (const int turn : {0, 2, 1}) {
      Pattern pattern{Operation::alltoallv, sizeof(double)};
      std::vector<double> sent;
      std::vector<double> expected;
      for (int peer = 0; peer < ranks().size(); ++peer) {
        pattern.send.push_back(length(own, peer, turn));
        pattern.receive.push_back(length(peer, own, turn));
        for (int i = 0; i < pattern.send.back(); ++i) sent.push_back(100 * i + 10 * own + peer);
        for (int i = 0; i < pattern.receive.back(); ++i)
          expected.push_back(100 * i + 10 * peer + own);
      }
      const Buffer from = device().allocate(8 * sent.size());
      const Buffer to = device().allocate(8 * expected.size());
      device().upload(from.get(), sent.data(), 8 * sent.size());
      transport->prepare(pattern);
      ranks().wait();
      transport->start(pattern, from.get(), to.get());
      transport->finish();
      std::vector<double> arrived(expected.size());
      device().download(arrived.data(), to.get(), 8 * arrived.size());
      EXPECT_EQ(arrived, expected) << way << " " << turn;
    }
    transport->close();
  }
}

TEST_P(Collective, RefusesAnExchangePastTheCountsOfMpi) {
  const auto transport = open_transport(TransportKind::mpi, {device(), ranks(), profile()});
  EXPECT_NO_THROW(transport->prepare({Operation::alltoallv, 8, {1 << 30, (1 << 30) - 1}, {0, 0}}));
  EXPECT_THROW(transport->prepare({Operation::alltoallv, 8, {0, 0}, {1 << 30, 1 << 30}}),
               UnavailableError);
}

TEST_P(Collective, LatencyIsNoShareOfCallsThatTakeAFasterPath) {
  struct SlowWhenSmall : Transport {
    void start(const Pattern& pattern, const std::byte* /*from*/, std::byte* /*to*/) override {
      if (pattern.bytes < 1000) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  } transport;
  const auto share = [&](Index bytes, double call_s) {
    const Parameters keys{{"operation", "allgather"}, {"dimensions", Index{3}}, {"bytes", bytes}};
    return collective::find_latency(context("collective", keys), transport, call_s)
        .get(facts::latency_share);
  };
  EXPECT_GE(share(8, 0.5), 0.1);
  EXPECT_EQ(share(64'000, 0.01), std::nullopt);
  EXPECT_EQ(share(1'000'000, 0.5), std::nullopt);
}

INSTANTIATE_TEST_SUITE_P(Each, Collective, each_backend(), backend_name);

TEST(Pairs, ASlowSenderIsFoundThoughOnlyItsPartnersWait) {
  struct SlowFromRankOne : Transport {
    void start(const Pattern& pattern, const std::byte* /*from*/, std::byte* /*to*/) override {
      const bool is_slow = pattern.shifts[0].from == 1;
      std::this_thread::sleep_for(std::chrono::milliseconds(is_slow ? 25 : 1));
    }
  } transport;
  const auto team = Team::everyone()->part(true);
  const Communicator ranks = team->all();
  if (ranks.size() < 3) GTEST_SKIP() << "it takes three ranks";
  CpuBackend host;
  std::vector<int> all(ranks.size());
  std::iota(all.begin(), all.end(), 0);
  ExchangeTimer timer(transport, ranks, host, 8);
  const std::vector<double> seconds = timer.best_of_each_rank(all, 8);
  EXPECT_GE(seconds[1], 0.025);
  EXPECT_LT(seconds[0], seconds[1]);
  EXPECT_EQ(std::ranges::count(Outliers(seconds).slow, 1), 1);
}

TEST(Halo, HasTheNeighboursOfMpisOwnGrid) {
  int size = 0;
  int rank = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (const int dimensions : {1, 2, 3}) {
    std::vector<int> sides(dimensions);
    const std::vector<int> periodic(dimensions, 1);
    MPI_Comm grid = MPI_COMM_NULL;
    MPI_Dims_create(size, dimensions, sides.data());
    MPI_Cart_create(MPI_COMM_WORLD, dimensions, sides.data(), periodic.data(), 0, &grid);
    const collective::Messages messages({{"operation", "halo"},
                                         {"ranks", Index{size}},
                                         {"merge", false},
                                         {"count", Index{1}},
                                         {"bytes", Index{60}},
                                         {"dimensions", Index{dimensions}}});
    const Pattern halo = collective::pattern_of(messages, rank);
    EXPECT_EQ(halo.bytes_sent(size), 60);
    for (int i = 0; i < 2 * dimensions; ++i) {
      int from = 0;
      int to = 0;
      MPI_Cart_shift(grid, i / 2, i % 2 == 0 ? 1 : -1, &from, &to);
      EXPECT_EQ(std::pair(halo.shifts.at(i).from, halo.shifts.at(i).to), std::pair(from, to));
    }
    MPI_Comm_free(&grid);
  }
}

}  // namespace
}  // namespace gpugap
