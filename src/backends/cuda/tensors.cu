#include "backends/cuda/backend.hpp"

namespace gpugap {
namespace {

constexpr int tile = 64;
constexpr int tile_rows = 4;
constexpr int sum_threads = 512;
constexpr Index max_sum_blocks = 528;  // Four for each multiprocessor of an H100.

/// A thread's elements of a tile: one position on the tensor's fast axis, and every fourth on the
/// slow.
struct TileColumn {
  __device__ TileColumn(const Tensor& side, Index first_channel, Index first_point) {
    const bool last = side.channels_last;
    const Index fast = (last ? first_channel : first_point) + threadIdx.x;
    const Index slow = (last ? first_point : first_channel) + threadIdx.y;
    const Index fast_length = last ? side.channels : side.points;
    const Index left = (last ? side.points : side.channels) - slow;
    start = slow * fast_length + fast;
    step = tile_rows * fast_length;
    rows = fast < fast_length ? static_cast<int>(left < tile ? left : tile) : 0;
    cell = last ? threadIdx.x * (tile + 1) + threadIdx.y : threadIdx.y * (tile + 1) + threadIdx.x;
    cell_step = last ? tile_rows : tile_rows * (tile + 1);
  }

  Index start, step;
  int rows, cell, cell_step;
};

// Through a tile in shared memory, so that both sides are read and written along their fast axis.
template <class Bits>
__global__ void copy_tiles(Tensor to, Tensor from, unsigned point_tiles) {
  constexpr int each = tile / tile_rows;
  __shared__ Bits cells[tile * (tile + 1)];
  const Index first_channel = Index{blockIdx.x / point_tiles} * tile;
  const Index first_point = Index{blockIdx.x % point_tiles} * tile;
  const TileColumn in(from, first_channel, first_point);
  const TileColumn out(to, first_channel, first_point);
  for (Index item = blockIdx.y; item < to.items; item += gridDim.y) {
    const Bits* source =
        reinterpret_cast<const Bits*>(from.array.data) + item * from.item_size() + in.start;
    Bits* target = reinterpret_cast<Bits*>(to.array.data) + item * to.item_size() + out.start;
    const int rows = item < from.items ? in.rows : 0;
    Bits values[each];  // All loads are in flight before the first is needed.
#pragma unroll
    for (int i = 0; i < each; ++i) values[i] = i * tile_rows < rows ? source[i * in.step] : 0;
#pragma unroll
    for (int i = 0; i < each; ++i) cells[in.cell + i * in.cell_step] = values[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < each; ++i) {
      if (i * tile_rows < out.rows) target[i * out.step] = cells[out.cell + i * out.cell_step];
    }
    __syncthreads();
  }
}

// With few channels a tile would be mostly empty.
template <class Bits>
__global__ void copy_points(Tensor to, Tensor from) {
  const Index point = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  for (Index item = blockIdx.y; item < to.items && point < to.points; item += gridDim.y) {
    for (Index channel = 0; channel < to.channels; ++channel) {
      const bool inside = from.holds(item, channel, point);
      reinterpret_cast<Bits*>(to.array.data)[to.at(item, channel, point)] =
          inside ? reinterpret_cast<const Bits*>(from.array.data)[from.at(item, channel, point)]
                 : 0;
    }
  }
}

template <class Bits>
void copy_as(const Tensor& to, const Tensor& from, cudaStream_t stream) {
  const auto items = static_cast<unsigned>(std::min<Index>(to.items, 65535));
  if (to.channels <= 8) {
    copy_points<Bits><<<dim3(narrow(divide_up(to.points, 256)), items), 256, 0, stream>>>(to, from);
  } else {
    const int point_tiles = narrow(divide_up(to.points, tile));
    const dim3 grid(narrow(point_tiles * divide_up(to.channels, tile)), items);
    copy_tiles<Bits><<<grid, dim3(tile, tile_rows), 0, stream>>>(to, from, point_tiles);
  }
}

__device__ void store_block_sum(double own, double* result) {
  __shared__ double warps[sum_threads / 32];
  for (int distance = 16; distance > 0; distance /= 2) own += __shfl_down_sync(~0U, own, distance);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < sum_threads / 32; ++warp) own += warps[warp];
  *result = own;
}

template <Precision precision>
__global__ void __launch_bounds__(sum_threads)
    sum_blocks(const uint4* words, Index count, double* parts) {
  const Index per_word = sizeof(uint4) / bytes_of(precision);
  const Index first = Index{blockIdx.x} * sum_threads + threadIdx.x;
  double own = 0;
#pragma unroll 4
  for (Index i = first; i < count / per_word; i += Index{gridDim.x} * sum_threads) {
    const uint4 word = words[i];
    if (precision == Precision::fp64) {
      own += __hiloint2double(word.y, word.x) + __hiloint2double(word.w, word.z);
    } else {
      const auto add = [](unsigned bits) {
        return precision == Precision::fp32
                   ? __uint_as_float(bits)
                   : from_half(bits & 0xffff, precision) + from_half(bits >> 16, precision);
      };
      own += add(word.x) + add(word.y) + add(word.z) + add(word.w);
    }
  }
  if (first < count % per_word) {
    own += Array{reinterpret_cast<std::byte*>(const_cast<uint4*>(words)), precision}.get(count - 1 -
                                                                                         first);
  }
  store_block_sum(own, parts + blockIdx.x);
}

}  // namespace

void CudaBackend::copy_tensor(const Tensor& to, const Tensor& from) {
  if (to.size() == 0) return;
  const Index bytes = bytes_of(to.array.precision);
  (bytes == 2   ? copy_as<std::uint16_t>
   : bytes == 4 ? copy_as<std::uint32_t>
                : copy_as<std::uint64_t>)(to, from, stream());
  cuda::check(cudaGetLastError(), "a kernel launch");
}

void CudaBackend::reduce(Array values, Index count, double* result) {
  auto* kernel = sum_blocks<Precision::fp32>;
  if (values.precision == Precision::fp64) kernel = sum_blocks<Precision::fp64>;
  if (values.precision == Precision::fp16) kernel = sum_blocks<Precision::fp16>;
  if (values.precision == Precision::bf16) kernel = sum_blocks<Precision::bf16>;
  const int blocks = narrow(std::clamp<Index>(count / (16 * sum_threads), 1, max_sum_blocks));
  auto* parts =
      blocks == 1 ? result
                  : reinterpret_cast<double*>(workspace_.at_least(max_sum_blocks * sizeof(double)));
  kernel<<<blocks, sum_threads, 0, stream()>>>(reinterpret_cast<const uint4*>(values.data), count,
                                               parts);
  if (blocks > 1) {
    sum_blocks<Precision::fp64>
        <<<1, sum_threads, 0, stream()>>>(reinterpret_cast<const uint4*>(parts), blocks, result);
  }
  cuda::check(cudaGetLastError(), "a kernel launch");
}

}  // namespace gpugap
