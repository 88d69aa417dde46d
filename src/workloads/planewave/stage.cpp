#include "workloads/planewave/stage.hpp"

#include "workloads/planewave/spec/routines.hpp"

namespace gpugap::planewave {

Stage::Stage(const Context& run)
    : context(run),
      transfers(run, Role::total),
      exchanger(run.parameters, run.profile, Role::total),
      pool_index(run.ranks.rank() / (run.ranks.size() / narrow(run.parameters.integer("pools")))),
      pool(run.ranks.split(pool_index)),
      across_pools(run.ranks.split(pool.rank())) {
  for (Routine& routine : routine_tree(run.parameters.flag("gamma"))) {
    run.profile.declare(std::move(routine));
  }
}

Site Stage::site(const std::string& name) const {
  return {context.profile, context.profile.declare({name}),
          is_on_host(context.parameters, name) ? context.host : context.device};
}

}  // namespace gpugap::planewave
