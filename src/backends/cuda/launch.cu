#include <numeric>

#include "backends/cuda/backend.hpp"

namespace gpugap {
namespace {

constexpr int block_size = 256;
constexpr Index enough_blocks = 1 << 15;
constexpr Index max_blocks = 1 << 20;
constexpr Index max_sum_blocks = 2048;

__device__ Index first_index() { return Index{blockIdx.x} * block_size + threadIdx.x; }
__device__ Index index_step() { return Index{gridDim.x} * block_size; }

unsigned blocks_for(Index count, Index most) {
  return static_cast<unsigned>(std::min(divide_up(count, block_size), most));
}

template <class Body>
__global__ void __launch_bounds__(block_size) for_each(Body body, Index rows, Index columns) {
  for (Index row = blockIdx.y; row < rows; row += gridDim.y) {
    for (Index column = first_index(); column < columns; column += index_step()) body(row, column);
  }
}

// One part per block, added up on the host in a fixed order: the same sum on every pass.
template <class Body>
__global__ void __launch_bounds__(block_size) sum_parts(Body body, Index count, double* parts) {
  __shared__ double sums[block_size];
  double own = 0;
  for (Index i = first_index(); i < count; i += index_step()) own += body(i);
  sums[threadIdx.x] = own;
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) parts[blockIdx.x] = sums[0];
}

template <class Word>
__global__ void copy_words(BlockCopy blocks, Index words_per_run, Index words) {
  for (Index i = first_index(); i < words; i += index_step()) {
    const Index run = i / words_per_run;
    const Index row = run / blocks.columns;
    const auto at = [&](const BlockCopy::Side& side) {
      return reinterpret_cast<Word*>(side.start + row * side.row_stride +
                                     (run - row * blocks.columns) * side.column_stride) +
             (i - run * words_per_run);
    };
    *at(blocks.to) = *at(blocks.from);
  }
}

bool has_wide_words(const BlockCopy::Side& side) {
  return (reinterpret_cast<std::intptr_t>(side.start) | side.row_stride | side.column_stride) %
             16 ==
         0;
}

}  // namespace

void CudaBackend::launch(Index rows, Index columns, const Kernel& kernel) {
  if (rows == 0 || columns == 0) return;
  // Past that, a thread takes several rows, and works out what its column means only once.
  const unsigned across = blocks_for(columns, max_blocks);
  const dim3 grid(across, static_cast<unsigned>(std::min(rows, divide_up(enough_blocks, across))));
  std::visit(
      [&](const auto& body) { for_each<<<grid, block_size, 0, stream()>>>(body, rows, columns); },
      kernel);
  cuda::check(cudaGetLastError(), "a kernel launch");
}

double CudaBackend::sum(Index count, const Summand& summand) {
  if (count == 0) return 0;
  const unsigned blocks = blocks_for(count, max_sum_blocks);
  auto* parts = reinterpret_cast<double*>(workspace_.at_least(max_sum_blocks * sizeof(double)));
  std::visit(
      [&](const auto& body) { sum_parts<<<blocks, block_size, 0, stream()>>>(body, count, parts); },
      summand);
  cuda::check(cudaGetLastError(), "a kernel launch");
  std::vector<double> on_host(blocks);
  download(on_host.data(), parts, blocks * sizeof(double));
  return std::accumulate(on_host.begin(), on_host.end(), 0.0);
}

void CudaBackend::copy_blocks(const BlockCopy& blocks) {
  const bool wide =
      blocks.run % 16 == 0 && has_wide_words(blocks.from) && has_wide_words(blocks.to);
  const Index words_per_run = blocks.run / (wide ? 16 : 8);
  const Index words = blocks.rows * blocks.columns * words_per_run;
  if (words == 0) return;
  auto* const kernel = wide ? copy_words<double2> : copy_words<double>;
  kernel<<<blocks_for(words, max_blocks), block_size, 0, stream()>>>(blocks, words_per_run, words);
  cuda::check(cudaGetLastError(), "a kernel launch");
}

}  // namespace gpugap
