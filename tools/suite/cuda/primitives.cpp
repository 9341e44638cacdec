// The module `cub`.

#include "device/cuda/status.hpp"
#include "suite/cuda/cub.hpp"
#include "suite/vendor.hpp"

namespace yoke::suite::cuda {
namespace {

using yoke::cuda::check;

template <class Call, class... Arguments>
void with_scratch(Primitives::Place at, Call call, Arguments... arguments) {
  const device::Current current(at.device);
  auto* const stream = static_cast<cudaStream_t>(at.queue.native_handle());
  std::size_t bytes = 0;
  check(call(nullptr, bytes, stream, arguments...), "size CUB's scratch");
  check(call(at.device.workspace(bytes + 1), bytes, stream, arguments...), "run CUB");
}

class Cub final : public Primitives {
 public:
  void sum(Place at, const float* values, float* total, Index count) override {
    with_scratch(at, cub_sum<float>, values, total, count);
  }
  void sum(Place at, const double* values, double* total, Index count) override {
    with_scratch(at, cub_sum<double>, values, total, count);
  }
  void scan(Place at, const float* values, float* sums, Index count) override {
    with_scratch(at, cub_scan<float>, values, sums, count);
  }
  void scan(Place at, const double* values, double* sums, Index count) override {
    with_scratch(at, cub_scan<double>, values, sums, count);
  }
  void sort(Place at, const std::uint32_t* keys, const std::uint32_t* values,
            std::uint32_t* sorted_keys, std::uint32_t* sorted_values, Index count) override {
    with_scratch(at, cub_sort, keys, values, sorted_keys, sorted_values, count);
  }

  bool link(device::Device& device, int peer) override {
    if (peer == device.info().index) return false;
    const device::Current current(device);
    const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    cudaGetLastError();
    return status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
  }
};

}  // namespace
}  // namespace yoke::suite::cuda

extern "C" YOKE_API yoke::suite::Primitives* yoke_primitives_v1() {
  static yoke::suite::cuda::Cub cub;
  return &cub;
}
