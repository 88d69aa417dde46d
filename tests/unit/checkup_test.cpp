#include "platform/survey.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "findings/diagnose.hpp"
#include "sensors/nvml.hpp"
#include "timing/fit.hpp"

namespace gpugap {
namespace {

/// Two sockets of two NUMA nodes of two cores of two threads: CPUs 0-7 and 8-15.
class Checkup : public testing::Test {
 protected:
  /// GPUs are named by a letter. a and b are attached to socket 0, c and d on socket 1.
  void add(const std::string& cpus, const std::string& gpus = "", int threads = 1, int node = 0) {
    RankView rank{.host = "n" + std::to_string(node),
                  .node = node,
                  .threads = threads,
                  .cpus = topology_.cpus(cpus),
                  .gpus_in_node = gpus_in_node};
    for (const char gpu : gpus) rank.gpus.push_back({gpu + rank.host, "model", gpu - 'a'});
    locate(rank, topology_);
    ranks.push_back(rank);
  }

  Names found(bool problems = true) {
    choose_gpus(ranks);
    observations = diagnose(LaunchSurvey{.ranks = ranks});
    Names ids;
    for (const LaunchFinding& each : observations) {
      if (each.is_problem == problems) ids.push_back(each.id);
    }
    return ids;
  }

  int gpus_in_node = 0;
  std::vector<RankView> ranks;
  std::vector<LaunchFinding> observations;

 private:
  Topology topology_{"pack:2 numa:2 core:2 pu:2"};
};

TEST_F(Checkup, ARankBesideEachGpuIsLeftInPeace) {
  gpus_in_node = 4;
  for (const int node : {0, 1}) {
    add("0-3", "a", 2, node);
    add("4-7", "b", 2, node);
    add("8-11", "c", 2, node);
    add("12-15", "d", 2, node);
  }
  EXPECT_EQ(found(), Names());
  EXPECT_EQ(found(false), Names());
  EXPECT_EQ(ranks[2].numa_nodes, std::vector{2});
  EXPECT_EQ(ranks[2].sockets, std::vector{1});
}

TEST_F(Checkup, RanksBoundToOneCoreAreNamed) {
  add("0");
  add("0");
  add("4");
  EXPECT_EQ(found(), Names{"cpu_oversubscribed"});
  EXPECT_EQ(observations[0].evidence, "Ranks 0-1 would run 2 threads on 1 core.");
}

TEST_F(Checkup, ThreadsBeyondARanksCoresAreAProblem) {
  add("0-1", "", 8);
  EXPECT_EQ(found(), Names{"cpu_oversubscribed"});
}

TEST_F(Checkup, SiblingThreadsAndSharedSetsAreOnlyNotes) {
  add("0");
  add("1");
  add("0-15", "", 1, 1);
  add("0-15", "", 1, 1);
  EXPECT_EQ(found(), Names());
  EXPECT_EQ(found(false), (Names{"cpu_oversubscribed", "overlapping_cores"}));
}

TEST_F(Checkup, PartlyOverlappingThreadsTakeTurns) {
  add("0,2,4", "", 3);
  add("4,6,8,10", "", 3);
  EXPECT_EQ(found(), Names{"cpu_oversubscribed"});
}

TEST_F(Checkup, RanksOnOneGpuAreAProblemOnlyWhileAnotherIdles) {
  add("0", "a");
  add("2", "a");
  EXPECT_EQ(found(), Names());
  EXPECT_EQ(found(false), Names{"gpu_shared"});
  for (RankView& rank : ranks) rank.gpus_in_node = 2;
  EXPECT_EQ(found(), Names{"gpu_oversubscribed"});
}

TEST_F(Checkup, AGpuThatNoRankTakesIsANote) {
  gpus_in_node = 2;
  add("0", "a");
  EXPECT_EQ(found(), Names());
  EXPECT_EQ(found(false), Names{"gpu_idle"});
}

TEST_F(Checkup, RanksThatSeeAllGpusSpreadOverThem) {
  add("0", "ab");
  add("4", "ab");
  EXPECT_EQ(found(), Names());
  EXPECT_EQ(found(false), Names{"gpus_not_bound"});
  EXPECT_EQ(ranks[1].gpu, "bn0");
}

TEST_F(Checkup, AGpuIsFarOnlyOnTheOtherSocket) {
  add("0", "b");
  add("2", "c");
  add("6-9", "d");
  EXPECT_EQ(found(), Names{"numa_misplaced"});
  EXPECT_NE(observations[0].evidence.find(
                "for rank 1: rank 1 runs on socket 0, and its GPU is attached to socket 1"),
            std::string::npos);
}

TEST_F(Checkup, AGpuOfUnknownPlaceIsNeverFar) {
  add("8", "z");
  EXPECT_EQ(found(), Names());
}

TEST_F(Checkup, ARankThatSeesNoneOfTheNodesGpusIsNamed) {
  add("0", "a");
  add("2");
  EXPECT_EQ(found(), Names{"gpu_not_visible"});
}

std::vector<LaunchFinding> examine_mpi(const MpiFacts& mpi) {
  return diagnose(LaunchSurvey{.mpi = mpi, .links = {{"GPU-1", {}}}});
}

TEST(CudaAwareMpi, CrayNeedsBothItsSwitchAndItsLibrary) {
  const std::string cray = "MPI VERSION    : CRAY MPICH version 8.1.28";
  EXPECT_TRUE(examine_mpi({cray, true, true, true}).empty());
  EXPECT_EQ(examine_mpi({cray, false, true, false}).at(0).id, "mpi_gpu_library_missing");
  EXPECT_TRUE(examine_mpi({cray, false, true, false}).at(0).is_problem);
  EXPECT_EQ(examine_mpi({cray, false, false, true}).at(0).advice.text(),
            "Set MPICH_GPU_SUPPORT_ENABLED=1.");
  EXPECT_TRUE(examine_mpi({"Open MPI v5.0.1", true}).empty());
  EXPECT_EQ(examine_mpi({"Open MPI v4.1.4", false, true}).at(0).id, "mpi_not_cuda_aware");
}

TEST(Devices, TheNumaNodeComesFromTheSystem) {
  const std::filesystem::path root = testing::TempDir() + "gpugap-" + std::to_string(getpid());
  for (const auto& [address, node] : {std::pair{"0000:3b:00.0", 1}, {"0000:5e:00.0", -1}}) {
    std::filesystem::create_directories(root / "sys/bus/pci/devices" / address);
    std::ofstream(root / "sys/bus/pci/devices" / address / "numa_node") << node << '\n';
  }
  EXPECT_EQ(numa_node_of_device("0000:3b:00.0", root), 1);
  EXPECT_EQ(numa_node_of_device("0000:5e:00.0", root), std::nullopt);
  EXPECT_EQ(numa_node_of_device("", root), std::nullopt);
  std::filesystem::remove_all(root);
}

TEST(Devices, LinksHaveThePublishedRates) {
  EXPECT_EQ((nvml::Link{2, 16}.bytes_per_second()), 8e9);
  EXPECT_NEAR((nvml::Link{3, 16}.bytes_per_second()), 15.754e9, 1e6);
  EXPECT_NEAR((nvml::Link{5, 8}.bytes_per_second()), 31.508e9, 1e6);
  EXPECT_EQ((nvml::Link{9, 16}.bytes_per_second()), 0);
}

TEST(Fit, NoiseOnTheLargeCopiesLeavesTheLatency) {
  const std::vector<double> sizes{1, 32e6, 48e6, 64e6};
  std::vector<double> seconds;
  for (const double size : sizes) seconds.push_back(8e-6 + size / 50e9);
  seconds[1] *= 0.95;
  seconds[3] *= 1.05;
  const Line line = fit_line(sizes, seconds);
  EXPECT_NEAR(line.start, 8e-6, 0.01 * 8e-6);
  EXPECT_NEAR(1 / line.slope, 50e9, 0.5e9);
}

}  // namespace
}  // namespace gpugap
