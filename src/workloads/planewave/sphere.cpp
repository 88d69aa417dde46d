#include "workloads/planewave/sphere.hpp"

#include <algorithm>

#include "backends/backend.hpp"

namespace gpugap::planewave {
namespace {

struct Stick {
  Index my = 0, mz = 0;
  int owner = 0;
};

Index wrap(Index m, Index length) { return m < 0 ? m + length : m; }

/// Distributes the sticks from the longest down, in zigzag order over the ranks, each with its
/// mirror image.
std::vector<Stick> distribute_sticks(const Cell& cell, int ranks) {
  std::vector<Stick> half;
  for (Index my = 0; my <= cell.dense[1] / 2; ++my) {
    for (Index mz = my == 0 ? 0 : -cell.dense[2] / 2; mz <= cell.dense[2] / 2; ++mz) {
      if (cell.reach(cell.dense_cutoff, my, mz) >= 0) half.push_back({my, mz});
    }
  }
  std::ranges::stable_sort(half, {}, [&](const Stick& s) {
    return Vector{0, cell.g(1, s.my), cell.g(2, s.mz)}.norm();
  });
  std::vector<Stick> all;
  for (std::size_t i = 0; i < half.size(); ++i) {
    const auto turn = static_cast<int>(i % (std::size_t{2} * ranks));
    const int owner = turn < ranks ? turn : 2 * ranks - 1 - turn;
    all.push_back({half[i].my, half[i].mz, owner});
    if (i > 0) all.push_back({-half[i].my, -half[i].mz, owner});
  }
  std::ranges::sort(all, {}, [](const Stick& s) {
    return std::array<Index, 3>{s.owner, s.my, s.mz};
  });
  return all;
}

class SphereBuilder {
 public:
  SphereBuilder(const Cell& cell, const Grid& grid, double cutoff, std::vector<Stick> sticks,
                int ranks, int rank)
      : cell_(cell), sphere_{.grid = grid} {
    std::erase_if(sticks, [&](const Stick& s) { return cell.reach(cutoff, s.my, s.mz) < 0; });
    sphere_.stick_of_column.assign(grid[1] * grid[2], -1);
    sphere_.sticks_of_rank.assign(ranks, 0);
    for (const Stick& stick : sticks) ++sphere_.sticks_of_rank[stick.owner];
    std::int32_t first = 0;
    for (std::int32_t i = 0; i < std::ssize(sticks); ++i) {
      if (sticks[i].owner != sticks[first].owner) first = i;
      const auto column = narrow(column_of(sticks[i].my, sticks[i].mz));
      sphere_.stick_of_column[column] = i;
      sphere_.homes.push_back({column, first, narrow(sphere_.sticks_of_rank[sticks[i].owner])});
      if (sticks[i].owner == rank) own_.push_back(sticks[i]);
    }
    sphere_.sources.assign(grid[0] * own_.size(), 0);
  }

  /// Lists this rank's G-vectors with `inner` < |G|^2 <= `outer`.
  SphereBuilder& add_shell(double inner, double outer, bool half = false) {
    sphere_.half = half;
    for (Index mx = -sphere_.grid[0] / 2; mx <= sphere_.grid[0] / 2; ++mx) {
      for (const Stick& stick : own_) {
        const bool inside = std::abs(mx) <= cell_.reach(outer, stick.my, stick.mz) &&
                            std::abs(mx) > cell_.reach(inner, stick.my, stick.mz);
        if (inside && (!half || Grid{mx, stick.my, stick.mz} >= Grid{}))
          add(mx, stick.my, stick.mz);
      }
    }
    return *this;
  }

  Sphere finish() { return std::move(sphere_); }

 private:
  Index column_of(Index my, Index mz) const {
    return wrap(my, sphere_.grid[1]) * sphere_.grid[2] + wrap(mz, sphere_.grid[2]);
  }

  kernels::Slot claim(Index mx, Index my, Index mz, std::int32_t source) {
    const std::int32_t stick = sphere_.stick_of_column[column_of(my, mz)];
    const kernels::Slot slot{narrow(wrap(mx, sphere_.grid[0])), stick - sphere_.homes[stick].first};
    sphere_.sources[slot.x * own_.size() + slot.stick] = source;
    return slot;
  }

  void add(Index mx, Index my, Index mz) {
    const Grid& grid = sphere_.grid;
    const std::int32_t code = narrow(sphere_.size() + 1);
    if (mx == 0 && my == 0 && mz == 0) sphere_.origin = sphere_.size();
    if (sphere_.half) sphere_.mirrors.push_back(claim(-mx, -my, -mz, -code));
    sphere_.slots.push_back(claim(mx, my, mz, code));
    sphere_.g_vectors.push_back({cell_.g(0, mx), cell_.g(1, my), cell_.g(2, mz)});
    sphere_.labels.push_back(wrap(mx, grid[0]) * grid[1] * grid[2] + column_of(my, mz));
  }

  const Cell& cell_;
  Sphere sphere_;
  std::vector<Stick> own_;
};

}  // namespace

Spheres::Spheres(const Cell& cell, bool gamma, int ranks, int rank) {
  const std::vector<Stick> sticks = distribute_sticks(cell, ranks);
  const auto on = [&](const Grid& grid, double cutoff) {
    return SphereBuilder(cell, grid, cutoff, sticks, ranks, rank);
  };
  dense = on(cell.dense, cell.dense_cutoff)
              .add_shell(-1, cell.smooth_cutoff)
              .add_shell(cell.smooth_cutoff, cell.dense_cutoff)
              .finish();
  smooth = on(cell.smooth, cell.smooth_cutoff).add_shell(-1, cell.smooth_cutoff).finish();
  wave = on(cell.smooth, cell.wave_cutoff).add_shell(-1, cell.wave_cutoff, gamma).finish();
}

}  // namespace gpugap::planewave
