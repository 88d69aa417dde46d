#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "platform/mpi_session.hpp"
#include "platform/team.hpp"
#include "platform/topology.hpp"

namespace {

/// scripts/test --strict holds these against tests/expected_skips.
class SkipLog final : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    const char* log = std::getenv("GPUGAP_SKIP_LOG");
    if (result.skipped() && log != nullptr)
      std::ofstream(log, std::ios::app) << std::string(result.message()) + "\n";
  }
};

}  // namespace

int main(int argc, char** argv) {
  const gpugap::MpiSession mpi(true);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new SkipLog);
  // Two threads where there is one rank, so that both ways of sharing work are tested.
  const gpugap::Topology topology;
  topology.bind(topology.offered_cpus(), gpugap::Team::everyone()->all().size() == 1 ? 2 : 1);
  return RUN_ALL_TESTS();
}
