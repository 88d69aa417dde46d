#include "preload/gpu/occupancy.hpp"

namespace gpugap::preload {

spool::Occupancy occupancy_of(const Request& launch) {
  constexpr int warp = 32;
  const auto threads = static_cast<int>(launch.block[0] * launch.block[1] * launch.block[2]);
  CUdevice device = 0;
  int processors = 0;
  int room = 0;
  int resident = 0;
  GPUGAP_CUDA(cuCtxGetDevice, &device);
  GPUGAP_CUDA(cuDeviceGetAttribute, &processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  GPUGAP_CUDA(cuDeviceGetAttribute, &room, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
              device);
  GPUGAP_CUDA(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, launch.function, threads,
              std::size_t{launch.shared_bytes});
  if (processors <= 0 || room <= 0 || resident <= 0) return {};
  const int warps = (threads + warp - 1) / warp;
  const double limit = static_cast<double>(resident * warps * warp) / room;
  const auto blocks = static_cast<double>(launch.grid[0] * launch.grid[1] * launch.grid[2]);
  return {static_cast<float>(limit),
          static_cast<float>(limit * std::min(blocks / (resident * processors), 1.0))};
}

}  // namespace gpugap::preload
