#include "workloads/fft/spec/layout.hpp"

#include <algorithm>

namespace gpugap::fft {
namespace {

enum Axis : std::uint8_t { b, x, y, z };

/// `order` lists the axes from outermost to innermost.
Box box_of(const std::array<Range, 4>& ranges, const std::array<Axis, 4>& order) {
  Box box{.ranges = ranges};
  Index stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    box.strides.at(*axis) = stride;
    stride *= ranges.at(*axis).count;
  }
  return box;
}

/// What the decompositions share: the pool's batch, the grid, and this rank's place in the pool.
struct Part {
  Range batch;
  Index nx, ny, nz;
  Index spectrum_z;
  Index ranks, rank;
};

void lay_out_whole(const Part& p, const Integers& lengths, Layout& layout) {
  layout.signal = box_of({p.batch, {0, p.nx}, {0, p.ny}, {0, p.nz}}, {b, x, y, z});
  layout.spectrum = box_of({p.batch, {0, p.nx}, {0, p.ny}, {0, p.spectrum_z}}, {b, x, y, z});
  layout.stages = {{"fft_" + std::string("xyz").substr(0, lengths.size()), lengths, p.batch.count}};
}

// With x outermost and the batch inside it, what arrives needs no unpacking.
void lay_out_slabs(const Part& p, Layout& layout) {
  const Range xs = share_of(p.nx, p.ranks, p.rank);
  const Range ys = share_of(p.ny, p.ranks, p.rank);
  layout.signal = box_of({p.batch, xs, {0, p.ny}, {0, p.nz}}, {x, b, y, z});
  layout.spectrum = box_of({p.batch, {0, p.nx}, ys, {0, p.spectrum_z}}, {x, b, y, z});
  layout.stages = {{"fft_yz", {p.ny, p.nz}, xs.count * p.batch.count},
                   {"fft_x",
                    {p.nx},
                    p.batch.count * ys.count * p.spectrum_z,
                    Transpose{.parts = p.ranks,
                              .part = p.rank,
                              .gathered_length = p.nx,
                              .rows_per_gathered = p.batch.count,
                              .split_length = p.ny,
                              .run = p.spectrum_z}}};
}

void lay_out_pencils(const Part& p, Layout& layout) {
  Index columns = 1;
  for (Index factor = 1; factor * factor <= p.ranks; ++factor) {
    if (p.ranks % factor == 0) columns = factor;
  }
  const Index rows = p.ranks / columns;
  const Index row = p.rank / columns;
  const Index column = p.rank % columns;
  const Range xs = share_of(p.nx, rows, row);
  const Range ys = share_of(p.ny, columns, column);
  const Range last_ys = share_of(p.ny, rows, row);
  const Range zs = share_of(p.spectrum_z, columns, column);
  const Index inner = p.batch.count * zs.count;
  layout.signal = box_of({p.batch, xs, ys, {0, p.nz}}, {y, x, b, z});
  layout.spectrum = box_of({p.batch, {0, p.nx}, last_ys, zs}, {x, y, b, z});
  layout.stages = {{"fft_z", {p.nz}, ys.count * xs.count * p.batch.count},
                   {"fft_y",
                    {p.ny},
                    xs.count * inner,
                    Transpose{.group = static_cast<int>(row),
                              .parts = columns,
                              .part = column,
                              .gathered_length = p.ny,
                              .rows_per_gathered = xs.count * p.batch.count,
                              .split_length = p.spectrum_z}},
                   {"fft_x",
                    {p.nx},
                    last_ys.count * inner,
                    Transpose{.group = static_cast<int>(column),
                              .parts = rows,
                              .part = row,
                              .rank_step = columns,
                              .gathered_length = p.nx,
                              .split_length = p.ny,
                              .run = inner,
                              .split_outermost = true}}};
}

}  // namespace

Index Box::size() const {
  Index product = 1;
  for (const Range& range : ranges) product *= range.count;
  return product;
}

bool Box::holds(const std::array<Index, 4>& point) const {
  return std::ranges::equal(ranges, point, [](Range range, Index i) { return range.holds(i); });
}

Index Box::offset(const std::array<Index, 4>& point) const {
  Index sum = 0;
  for (std::size_t i = 0; i < 4; ++i) sum += (point.at(i) - ranges.at(i).first) * strides.at(i);
  return sum;
}

Layout lay_out(const Parameters& parameters, Index rank) {
  const Integers& lengths = parameters.integers("grid");
  const Index ranks = parameters.integer("ranks");
  const Index pools = lengths.size() == 3 ? parameters.integer("pools") : ranks;

  Layout layout{.grid = {1, 1, 1}, .decomposition = parameters.text("decomposition")};
  std::ranges::copy_backward(lengths, layout.grid.end());
  while (!share_of(ranks, pools, layout.pool).holds(rank)) ++layout.pool;
  const Range members = share_of(ranks, pools, layout.pool);
  const auto [nx, ny, nz] = layout.grid;
  const Part part{.batch = share_of(parameters.integer("batch"), pools, layout.pool),
                  .nx = nx,
                  .ny = ny,
                  .nz = nz,
                  .spectrum_z = parameters.is("transform", "r2c") ? nz / 2 + 1 : nz,
                  .ranks = members.count,
                  .rank = rank - members.first};

  if (layout.decomposition == "auto") {
    layout.decomposition = divide_up(ranks, pools) <= std::min(nx, ny) ? "slab" : "pencil";
  }
  if (part.ranks == 1) {
    lay_out_whole(part, lengths, layout);
  } else if (layout.decomposition == "slab") {
    lay_out_slabs(part, layout);
  } else {
    lay_out_pencils(part, layout);
  }

  layout.work_elements = layout.signal.size() / nz * part.spectrum_z;
  for (const Stage& stage : layout.stages) {
    if (stage.before) {
      layout.work_elements = std::max(layout.work_elements, stage.lengths[0] * stage.batch);
    }
  }
  return layout;
}

}  // namespace gpugap::fft
