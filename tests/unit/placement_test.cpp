#include "platform/placement.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "platform/host.hpp"
#include "platform/topology.hpp"

namespace gpugap {
namespace {

using Gpus = std::vector<std::string>;

/// Cores with two hardware threads each.
std::vector<Cpu> cores(int first, int count) {
  std::vector<Cpu> cpus;
  for (int core = first; core < first + count; ++core)
    cpus.insert(cpus.end(), {{core, core}, {core, core + 64}});
  return cpus;
}

/// Two nodes of four ranks, each bound to two cores and seeing both of its node's GPUs.
std::vector<RankResources> two_nodes() {
  std::vector<RankResources> resources;
  for (int rank = 0; rank < 8; ++rank) {
    resources.push_back(
        {rank / 4 * 4, cores(rank % 4 * 2, 2), rank < 4 ? Gpus{"a", "b"} : Gpus{"c", "d"}});
  }
  return resources;
}

std::string seating(const Placement& placement) {
  std::string text;
  for (const Assignment& worker : placement.workers)
    text += std::to_string(worker.rank) + worker.gpu + " ";
  return text;
}

TEST(Placement, RanksPickTheirGpuByLocalRank) {
  EXPECT_EQ(seating(place(two_nodes(), {.gpu = true})), "0a 1b 2a 3b 4c 5d 6c 7d ");
}

TEST(Placement, OneRankPerGpuTakesOverTheSleepersCores) {
  const Placement placement = place(two_nodes(), {.gpu = true, .per_gpu = 1});
  EXPECT_EQ(seating(placement), "0a 1b 4c 5d ");
  EXPECT_EQ(placement.workers[1].cpus, cores(4, 4));
  EXPECT_EQ(placement.threads, 4);
  EXPECT_EQ(placement.cores, 16);
  EXPECT_EQ(placement.nodes, 2);
  EXPECT_EQ(placement.gpus, 4);
}

TEST(Placement, ANumberOfRanksUsesEveryGpuBeforeSharingOne) {
  EXPECT_EQ(seating(place(two_nodes(), {.gpu = true, .ranks = 5})), "0a 1b 2a 4c 5d ");
}

TEST(Placement, RanksThatSeeOnlyTheirOwnGpuOrNoneAreToldApart) {
  const std::vector<RankResources> resources{{0, cores(0, 1), {"b"}},
                                             {0, cores(1, 1), {"b"}},
                                             {0, cores(2, 1), {}},
                                             {0, cores(3, 1), {"a"}}};
  EXPECT_EQ(seating(place(resources, {.gpu = true, .per_gpu = 1})), "0b 3a ");
  EXPECT_EQ(seating(place(resources, {.gpu = true, .per_gpu = 2})), "");
  EXPECT_EQ(seating(place(resources, {.gpu = true, .ranks = 4})), "");
}

TEST(Placement, KeepsTheLaunchersBindingAndSplitsAnOverlappingOne) {
  const std::vector<RankResources> bound{{0, cores(2, 2)}, {0, cores(0, 2)}};
  EXPECT_EQ(place(bound, {}).workers[0].cpus, cores(2, 2));
  const std::vector<RankResources> unbound{{0, cores(0, 4)}, {0, cores(0, 4)}};
  EXPECT_EQ(place(unbound, {}).workers[1].cpus, cores(2, 2));
}

TEST(Placement, CountsOnlyCoresThatExistAndAreUsed) {
  const std::vector<RankResources> crowded(4, {0, cores(0, 2)});
  EXPECT_EQ(place(crowded, {}).threads, 1);
  EXPECT_EQ(place(crowded, {.threads = 3}).cores, 2);
  EXPECT_EQ(place(two_nodes(), {.ranks = 1, .threads = 3}).cores, 3);
}

TEST(Placement, ARankWithAChoiceLeavesTheOthersTheirOnlyGpu) {
  const std::vector<RankResources> resources{{0, cores(0, 1), {"a", "b"}}, {0, cores(1, 1), {"a"}}};
  EXPECT_EQ(seating(place(resources, {.gpu = true, .per_gpu = 1})), "0b 1a ");
}

TEST(Placement, ARankStaysOnTheSocketThatItsGpuWasBoundTo) {
  const std::vector<RankResources> resources{{0, cores(2, 1), {"far"}},
                                             {0, cores(0, 1), {"near"}},
                                             {0, cores(3, 1), {"far"}},
                                             {0, cores(1, 1), {"near"}}};
  const Placement placement = place(resources, {.gpu = true, .per_gpu = 1});
  EXPECT_EQ(placement.workers[0].cpus, cores(2, 2));
  EXPECT_EQ(placement.workers[1].cpus, cores(0, 2));
}

TEST(Placement, RanksThatSeeEveryGpuEndUpBesideTheirOwn) {
  // As on nodes whose GPUs are numbered against the order of their NUMA nodes.
  const Topology node("pack:2 numa:1 core:2 pu:1");
  const auto launch = [&](std::initializer_list<const char*> bindings) {
    std::vector<RankResources> resources;
    for (const char* cpus : bindings) {
      RankResources& given = resources.emplace_back(RankResources{.cpus = node.cpus(cpus)});
      add_gpu(given, "a", 1, node);
      add_gpu(given, "b", 0, node);
    }
    return place(resources, {.gpu = true, .per_gpu = 1});
  };
  EXPECT_EQ(seating(launch({"0-1", "2-3"})), "0b 1a ");
  const Placement one_a_core = launch({"0", "1", "2", "3"});
  EXPECT_EQ(seating(one_a_core), "0b 1a ");
  EXPECT_EQ(one_a_core.workers[1].cpus, node.cpus("2-3"));
  const Placement reversed = launch({"3", "2", "1", "0"});
  EXPECT_EQ(seating(reversed), "0a 1b ");
  EXPECT_EQ(reversed.workers[1].cpus, node.cpus("0-1"));
}

TEST(Placement, HalfTheRanksCanKeepAllTheNodes) {
  EXPECT_EQ(seating(place(two_nodes(), {.ranks = 4})), "0 1 2 3 ");
  const Placement half = place(two_nodes(), {.ranks = 4, .on_all_nodes = true});
  EXPECT_EQ(seating(half), "0 1 4 5 ");
  EXPECT_EQ(half.cores, 16);
}

TEST(Placement, UnconfinedRanksUseOnlyAsManyCoresAsSlurmAllotted) {
  const std::vector<RankResources> resources(2, {.cpus = cores(0, 32), .allotted = 6});
  const Placement placement = place(resources, {});
  EXPECT_EQ(placement.threads, 3);
  EXPECT_EQ(placement.cores, 6);
  EXPECT_EQ(placement.workers[1].cpus, cores(0, 32));
  EXPECT_EQ(place(resources, {.ranks = 1}).threads, 6);
}

TEST(HostMemory, HonoursTheLimitOfTheJobsCgroup) {
  const std::filesystem::path root = testing::TempDir() + "gpugap-root-" + std::to_string(getpid());
  std::filesystem::create_directories(root / "proc/self");
  std::filesystem::create_directories(root / "sys/fs/cgroup/job/task");
  std::ofstream(root / "proc/meminfo") << "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n";
  std::ofstream(root / "proc/self/cgroup") << "0::/job/task\n";
  std::ofstream(root / "sys/fs/cgroup/job/task/memory.max") << "max\n";
  EXPECT_EQ(available_host_memory(root), 8000 * 1024);
  std::ofstream(root / "sys/fs/cgroup/job/memory.max") << "5000\n";
  EXPECT_EQ(available_host_memory(root), 5000);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace gpugap
