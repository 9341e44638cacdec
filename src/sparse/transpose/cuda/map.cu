#include "device/cuda/map.cuh"
#include "sparse/transpose/cuda/launch.hpp"

namespace yoke::transpose::cuda {

void launch_map(cudaStream_t stream, Index count, const gpu::Map& map) {
  std::visit([&](const auto& body) { yoke::cuda::map_items(stream, count, body); }, map);
}

}  // namespace yoke::transpose::cuda
