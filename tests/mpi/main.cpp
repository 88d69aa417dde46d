#include <gtest/gtest.h>

#include "platform/mpi_session.hpp"
#include "platform/team.hpp"
#include "platform/topology.hpp"

int main(int argc, char** argv) {
  const gpugap::MpiSession mpi;
  testing::InitGoogleTest(&argc, argv);
  // Two threads where there is one rank, so that both ways of sharing work are tested.
  const gpugap::Topology topology;
  topology.bind(topology.offered_cpus(), gpugap::Team::everyone()->all().size() == 1 ? 2 : 1);
  return RUN_ALL_TESTS();
}
