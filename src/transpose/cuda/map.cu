#include "device/cuda/status.hpp"
#include "transpose/cuda/launch.hpp"

namespace yoke::transpose::cuda {
namespace {

constexpr int threads = 256;

template <class Body>
__global__ void __launch_bounds__(threads) map_items(Index count, Body body) {
  const Index k = Index{blockIdx.x} * threads + threadIdx.x;
  if (k < count) body(k);
}

}  // namespace

void launch_map(cudaStream_t stream, Index count, const gpu::Map& map) {
  std::visit(
      [&](auto body) { map_items<<<ceil_div(count, threads), threads, 0, stream>>>(count, body); },
      map);
  yoke::cuda::check(cudaGetLastError(), "launch a step of a transposition");
}

}  // namespace yoke::transpose::cuda
