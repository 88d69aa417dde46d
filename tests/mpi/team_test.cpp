#include "platform/team.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "support/error.hpp"

namespace gpugap {
namespace {

TEST(Team, AFailureAtAnyStepOnAnyRankReachesAll) {
  constexpr int steps = 5;
  const auto team = Team::everyone()->part(true);
  const Communicator all = team->all();
  for (int culprit = 0; culprit < all.size(); ++culprit) {
    for (int fatal_step = 0; fatal_step < steps; ++fatal_step) {
      const auto failure = team->attempt([&] {
        int step = 0;
        const auto maybe_fail = [&] {
          if (step++ == fatal_step && all.rank() == culprit) throw std::runtime_error("planted");
        };
        maybe_fail();
        const Communicator rows = all.split(all.rank() / 2);
        maybe_fail();
        const Communicator columns = all.split(all.rank() % 2);
        maybe_fail();
        rows.sum(1.0);
        maybe_fail();
        columns.sum(1.0);
        maybe_fail();
      });
      EXPECT_EQ(failure.value_or(Failure{}).message, "planted");
      EXPECT_EQ(failure.value_or(Failure{}).rank, culprit);
      EXPECT_EQ(all.sum(1.0), all.size()) << "the team must still work";
    }
  }
}

/// While it lives, this process can take only that much more memory.
class MemoryCap {
 public:
  explicit MemoryCap(std::size_t bytes) {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit lower{pages * sysconf(_SC_PAGESIZE) + bytes, before_.rlim_max};
    setrlimit(RLIMIT_AS, &lower);
  }
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
  ~MemoryCap() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

TEST(Team, ARankWithNoRoomForTheOthersRecordsFailsThemAll) {
  constexpr std::size_t bytes = 128 << 20;
  const auto team = Team::everyone();
  const Communicator all = team->all();
  if (all.size() != 2) GTEST_SKIP() << "it takes two ranks";
  if (std::getenv("ASAN_OPTIONS") != nullptr) GTEST_SKIP() << "ASan aborts for want of memory";
  const std::string text(all.rank() == 1 ? bytes : 0, 'x');
  for (const bool gathers : {true, false}) {
    const auto failure = team->attempt([&] {
      std::optional<MemoryCap> cap;
      if (all.rank() == 0) cap.emplace(bytes / 4);
      if (gathers) all.gather(text);
      if (!gathers) all.broadcast(text, 1);
    });
    EXPECT_EQ(failure.value_or(Failure{}).message, "out of host memory");
    EXPECT_EQ(all.broadcast(text, 1).size(), bytes);
  }
}

TEST(Team, SaysWhetherAllRanksMetTheSameInputError) {
  const Failure failure =
      Team::everyone()->attempt([] { throw InputError("bad"); }).value_or(Failure{});
  EXPECT_TRUE(failure.on_all_ranks);
  EXPECT_TRUE(failure.is_input_error);
}

TEST(Team, BlamesTheCauseAndNotARankThatLostItsPeer) {
  const auto team = Team::everyone();
  const int last = team->all().size() - 1;
  const auto failure = team->attempt([&] {
    if (team->all().rank() == last) throw std::runtime_error("planted");
    throw RemoteError("receive", "the peer is gone");
  });
  EXPECT_EQ(failure.value_or(Failure{}).rank, last);
}

TEST(Team, ARankThatWaitsOutsideMpiHearsOfAFailure) {
  const auto team = Team::everyone()->part(true);
  const Communicator all = team->all();
  for (int culprit = 0; culprit < all.size(); ++culprit) {
    const auto failure = team->attempt([&] {
      const Communicator pair = all.split(all.rank() / 2);
      for (int polls = 0; polls < 100 * all.rank(); ++polls) pair.poll_for_failure();
      EXPECT_EQ(pair.sum(1.0), pair.size()) << "heeding must leave the ranks in step";
      all.wait();
      if (all.rank() == culprit) throw std::runtime_error("planted");
      while (all.rank() % 2 == 0) all.poll_for_failure();
    });
    EXPECT_EQ(failure.value_or(Failure{}).rank, culprit);
    EXPECT_EQ(all.sum(1.0), all.size());
  }
}

}  // namespace
}  // namespace gpugap
