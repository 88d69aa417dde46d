#include "results/energy.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "compare/comparison.hpp"
#include "results/tuning_facts.hpp"
#include "rules/made_up.hpp"
#include "sensors/energy_meter.hpp"

namespace gpugap {
namespace {

class HostEnergy : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::filesystem::path& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text << "\n";
  }
  void zone(const std::string& folder, const std::string& name,
            const std::string& microjoules) const {
    write("sys/class/powercap/" + folder + "/name", name);
    write("sys/class/powercap/" + folder + "/max_energy_range_uj", "262143328850");
    write("sys/class/powercap/" + folder + "/energy_uj", microjoules);
  }
  void two_sockets(const std::string& first, const std::string& rest) const {
    zone("intel-rapl:0", "package-0", first);
    for (const auto& [folder, name] :
         std::map<std::string, std::string>{{"intel-rapl:1", "package-1"},
                                            {"intel-rapl:0:0", "core"},
                                            {"intel-rapl:0:1", "dram"},
                                            {"intel-rapl:2", "psys"},
                                            {"intel-rapl-mmio:0", "package-0"}})
      zone(folder, name, rest);
  }

  std::filesystem::path root = testing::TempDir() + "energy-" + std::to_string(getpid());
};

TEST_F(HostEnergy, SocketsAndMemoryCountOnceAndMayWrap) {
  two_sockets("262133328850", "5000000");
  EnergyMeter meter({}, root);
  meter.start();
  usleep(100'000);  // Its own thread reads once as it starts.
  two_sockets("90000000", "25000000");
  const RunDetails energy = energy_of(meter.stop(), {.seconds = 2});
  EXPECT_NEAR(energy.get(facts::energy_j).value_or(0), 100 + 20 + 20, 1e-6);
  EXPECT_EQ(energy.get(facts::energy_parts), (Names{"cpu", "memory"}));
}

TEST_F(HostEnergy, OneSocketOfTwoIsNotCounted) {
  two_sockets("", "5000000");
  EXPECT_EQ(find_host_counters(root).size(), 1U) << "the memory's";
  two_sockets("7", "5000000");
  EnergyMeter meter({}, root);
  meter.start();
  zone("intel-rapl:1", "package-1", "9000000");
  EXPECT_TRUE(meter.stop().empty());
}

TEST_F(HostEnergy, CraysCounterHoldsTheGpus) {
  two_sockets("1", "1");
  write("sys/cray/pm_counters/energy", "1000 J 1700000000000000 us");
  EnergyMeter meter({}, root);
  meter.start();
  write("sys/cray/pm_counters/energy", "4000 J 1700000002000000 us");
  EnergyReadings readings = meter.stop();
  readings.push_back({"n", "gpu", "a", 2000});
  const RunDetails energy = energy_of(readings, {.gpus = {"a"}, .seconds = 2, .passes = 10});
  EXPECT_EQ(energy.get(facts::energy_j), 300);
  EXPECT_EQ(energy.get(facts::gpu_energy_j), 200);
  EXPECT_EQ(energy.get(facts::mean_power_w), 1500);
}

TEST(Energy, APartCountsOnlyIfItWasReadEverywhere) {
  const EnergyReadings readings = energy_readings_in(to_lines({{"n1", "cpu", "0", 10},
                                                               {"n1", "cpu", "0", 9},
                                                               {"n2", "cpu", "0", 20},
                                                               {"n1", "memory", "1", 5},
                                                               {"n1", "gpu", "a", 100, true},
                                                               {"n1", "gpu", "a", 101, false},
                                                               {"n2", "gpu", "idle", 50, true}}) +
                                                     "cut\tshort");
  const RunDetails energy = energy_of(readings, {2, {"a"}, 1});
  EXPECT_EQ(energy.get(facts::energy_j), 131);
  EXPECT_FALSE(energy.has(facts::gpu_was_shared));
  EXPECT_EQ(energy_of(readings, {2, {"a", "unread"}, 1}).get(facts::energy_parts), Names{"cpu"});
  EXPECT_FALSE(energy_of(readings, {2, {"a"}, 0.99}).has(facts::energy_j));
}

TEST(Energy, IsComparedOnlyWhereBothCountTheSame) {
  const auto run = [](Device device, const Names& parts) {
    auto made = with(a_case({}, device), {{facts::energy_j, device == Device::gpu ? 30.0 : 10.0},
                                          {facts::energy_parts, parts}});
    if (parts.back() == "gpu") made.details.set(facts::gpu_energy_j, 1);
    return made;
  };
  const auto ratio = [](const gpugap::Run& a, const gpugap::Run& b) {
    return compare(a, b).energy_ratio;
  };
  const auto cpu = run(Device::cpu, {"cpu"});
  EXPECT_EQ(ratio(cpu, run(Device::gpu, {"cpu", "gpu"})), 3);
  EXPECT_EQ(ratio(run(Device::cpu, {"node"}), run(Device::gpu, {"node"})), 3);
  EXPECT_EQ(ratio(run(Device::gpu, {"gpu"}), run(Device::gpu, {"gpu"})), 1);
  for (const Names& parts :
       {Names{"gpu"}, Names{"cpu"}, Names{"node"}, Names{"cpu", "memory", "gpu"}})
    EXPECT_FALSE(ratio(cpu, run(Device::gpu, parts))) << parts[0];
  EXPECT_FALSE(ratio(run(Device::cpu, {"gpu"}), run(Device::gpu, {"gpu"})));
  EXPECT_FALSE(ratio(cpu, with(cpu, {{facts::cut_to, "100 steps"}})));
}

}  // namespace
}  // namespace gpugap
