#include "device/cuda/status.hpp"
#include "hpl/cuda/launch.hpp"

namespace yoke::hpl::cuda {
namespace {

constexpr int threads = 256;
constexpr int pairs_per_thread = 4;  // whose loads are in flight together
constexpr Index run_length = Index{2} * threads * pairs_per_thread;

/// A block takes a run of one line. A line of odd length gets a zero in its padding.
__global__ void __launch_bounds__(threads)
    round_to_halves(MatrixView<const float> from, MatrixView<__half> to) {
  const Index runs = ceil_div(from.line_length(), run_length);
  const Index line = blockIdx.x / runs;
  const Index first = blockIdx.x % runs * run_length + Index{2} * threadIdx.x;
  const auto entry = [&](Index k) {
    return k < from.line_length() ? from.data[line * from.stride + k] : 0;
  };
  float2 pairs[pairs_per_thread];
#pragma unroll
  for (int p = 0; p < pairs_per_thread; ++p) {
    const Index k = first + Index{2} * threads * p;
    pairs[p] = {entry(k), entry(k + 1)};
  }
#pragma unroll
  for (int p = 0; p < pairs_per_thread; ++p) {
    const Index k = first + Index{2} * threads * p;
    if (k >= from.line_length()) return;
    *reinterpret_cast<__half2*>(to.data + line * to.stride + k) = __float22half2_rn(pairs[p]);
  }
}

}  // namespace

void launch_round_to_halves(cudaStream_t stream, MatrixView<const float> from,
                            MatrixView<__half> to) {
  const auto blocks =
      static_cast<unsigned>(from.lines() * ceil_div(from.line_length(), run_length));
  round_to_halves<<<blocks, threads, 0, stream>>>(from, to);
  yoke::cuda::check(cudaGetLastError(), "launch the rounding to FP16");
}

}  // namespace yoke::hpl::cuda
