#include "workloads/planewave/sphere_fft.hpp"

#include "workloads/planewave/spec/routines.hpp"

namespace gpugap::planewave {
namespace {

Complex* values_of(const Buffer& buffer) { return reinterpret_cast<Complex*>(buffer.get()); }

void transform(const std::unique_ptr<FftPlan>& plan, Direction direction, Complex* values) {
  if (plan) plan->execute(direction, values, values);
}

/// The highest frequency along y that any stick has.
Index band_of(const Sphere& sphere) {
  Index band = 0;
  for (const kernels::StickHome& home : sphere.homes) {
    const Index y = home.column / sphere.grid[2];
    band = std::max(band, std::min(y, sphere.grid[1] - y));
  }
  return band;
}

}  // namespace

SphereFft::SphereFft(Stage& stage, const Sphere& sphere, const std::string& clock, bool batched)
    : stage_(stage),
      sphere_(sphere),
      clock_(stage.context.profile.declare({clock, Kind::fft, "", Role::total})),
      batched_(batched),
      planes_(share_of(sphere.grid[0], stage.pool.size(), stage.pool.rank())),
      columns_(sphere.grid[1] * sphere.grid[2]),
      own_sticks_(sphere.sticks_of_rank[stage.pool.rank()]),
      slots_(stage.transfers, sphere.slots),
      mirrors_(stage.transfers, sphere.mirrors),
      sources_(stage.transfers, sphere.sources),
      stick_of_column_(stage.transfers, sphere.stick_of_column),
      homes_(stage.transfers, sphere.homes) {}

Index SphereFft::transforms_for(Index functions) const {
  return divide_up(functions, sphere_.half ? 2 : 1);
}

Index SphereFft::capacity(Backend& on) const {
  if (!batched_) return 1;
  return std::min(transforms_per_call(on.is_gpu()),
                  transforms_for(stage_.context.parameters.integer("bands")));
}

Index SphereFft::functions_per_call(Backend& on) const {
  return capacity(on) * (sphere_.half ? 2 : 1);
}

SphereFft::Workspace& SphereFft::workspace(Backend& on) {
  if (const auto found = workspaces_.find(&on); found != workspaces_.end()) return found->second;
  const auto room = [&](Index count) {
    return on.allocate(count * capacity(on) * sizeof(Complex));
  };
  Workspace made{room(stick_values()),
                 room(stage_.pool.size() > 1 ? planes_.count * homes_.size() : 0), room(points())};
  return workspaces_.emplace(&on, std::move(made)).first->second;
}

SphereFft::Plans& SphereFft::plans(Backend& on, Index transforms) {
  auto& known = workspace(on).plans;
  if (const auto found = known.find(transforms); found != known.end()) return found->second;
  const auto plan = [&](FftShape shape) {
    shape.library = fft_library_of(stage_.context);
    return shape.batch == 0 ? nullptr : on.plan_fft(shape, Direction::both);
  };
  const Grid& grid = sphere_.grid;
  Plans made{.sticks = plan({.lengths = {grid[0]},
                             .batch = transforms * own_sticks_,
                             .in_place = true,
                             .interleaved = true}),
             .planes = plan({.lengths = {grid[1], grid[2]},
                             .batch = transforms * planes_.count,
                             .in_place = true,
                             .band = band_of(sphere_)}),
             .outward = {Operation::alltoallv, sizeof(Complex)}};
  for (int peer = 0; peer < stage_.pool.size(); ++peer) {
    made.outward.send.push_back(share_of(grid[0], stage_.pool.size(), peer).count * transforms *
                                own_sticks_);
    made.outward.receive.push_back(planes_.count * transforms * sphere_.sticks_of_rank[peer]);
  }
  made.inward = made.outward.reversed();
  return known.emplace(transforms, std::move(made)).first->second;
}

Complex* SphereFft::grid(Backend& on) { return values_of(workspace(on).planes); }

Complex* SphereFft::sticks(Backend& on) { return values_of(workspace(on).sticks); }

void SphereFft::sticks_to_planes(Backend& on, Complex* planes, Index transforms) {
  const Index rows = planes_.count * transforms;
  const Plans& plan = plans(on, transforms);
  Complex* exchanged = stage_.pool.size() > 1 ? values_of(workspace(on).exchanged) : sticks(on);

  transform(plan.sticks, Direction::inverse, sticks(on));
  if (exchanged != sticks(on))
    stage_.exchanger.exchange(on, stage_.pool, plan.outward, sticks(on), exchanged);
  on.loops().launch(rows, columns_,
                    kernels::FillPlanes{planes, exchanged, stick_of_column_.read(on),
                                        homes_.read(on), rows, columns_});
  transform(plan.planes, Direction::inverse, planes);
}

void SphereFft::planes_to_sticks(Backend& on, Complex* planes, Index transforms) {
  const Index rows = planes_.count * transforms;
  const Plans& plan = plans(on, transforms);
  Complex* exchanged = stage_.pool.size() > 1 ? values_of(workspace(on).exchanged) : sticks(on);

  transform(plan.planes, Direction::forward, planes);
  on.loops().launch(rows, homes_.size(),
                    kernels::ReadPlanes{exchanged, planes, homes_.read(on), rows, columns_});
  if (exchanged != sticks(on))
    stage_.exchanger.exchange(on, stage_.pool, plan.inward, exchanged, sticks(on));
  transform(plan.sticks, Direction::forward, sticks(on));
}

Complex* SphereFft::to_grid(Backend& on, const Complex* coefficients, Index functions) {
  const auto timed = stage_.context.profile.scope(clock_, on.clock());
  const Index transforms = transforms_for(functions);
  on.loops().launch(
      sphere_.grid[0], own_sticks_,
      kernels::FillSticks{sticks(on), coefficients, sources_.read(on), own_sticks_, sphere_.size(),
                          transforms, functions, sphere_.origin, sphere_.half});
  sticks_to_planes(on, grid(on), transforms);
  return grid(on);
}

void SphereFft::to_sphere(Backend& on, Complex* coefficients, Index functions, bool add) {
  const auto timed = stage_.context.profile.scope(clock_, on.clock());
  const Index transforms = transforms_for(functions);
  planes_to_sticks(on, grid(on), transforms);
  on.loops().launch(
      transforms, sphere_.size(),
      kernels::ReadSticks{coefficients, sticks(on), slots_.read(on),
                          sphere_.half ? mirrors_.read(on) : nullptr, own_sticks_, sphere_.size(),
                          transforms, functions, sphere_.origin, normalisation(), add});
}

void SphereFft::to_sticks_in_place(Backend& on, Complex* values) {
  const auto timed = stage_.context.profile.scope(clock_, on.clock());
  planes_to_sticks(on, values, 1);
  on.loops().launch(1, stick_values(), kernels::Assign{values, sticks(on), normalisation(), false});
}

void SphereFft::to_grid_in_place(Backend& on, Complex* values) {
  const auto timed = stage_.context.profile.scope(clock_, on.clock());
  on.copy(sticks(on), values, stick_values() * sizeof(Complex));
  sticks_to_planes(on, values, 1);
}

}  // namespace gpugap::planewave
