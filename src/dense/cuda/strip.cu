// The kernel for a strip of any height, whose blocks agree on each pivot through the L2 cache.

#include "dense/cuda/other_columns.cuh"

namespace yoke::lu::cuda {
namespace {

template <int Width, int Rows>
__global__ void __launch_bounds__(strip_threads) factor_strip(Strip strip, MessageBuffers buffers) {
  __shared__ Nominees<Width> nominees;
  __shared__ Pivot<Width> pivot;
  __shared__ StripRecord<Width> record;
  const auto width = static_cast<int>(strip.columns.size());

  HeldRows<Width, Rows> rows(strip);
  for (int step = 0; step < width; ++step) {
    rows.nominate(step, nominees);
    __syncthreads();
    if (warp() == 0) {
      const PivotReduction reduction(buffers, step);
      const Candidate own = nominees.best();
      reduction.enter(own);
      pivot.set(step, reduction.winner(own));
    }
    __syncthreads();
    if (warp() == strip_warps - 1) record.keep(step, pivot);
    rows.eliminate(step, pivot);
  }
  rows.store(width);
  __syncthreads();
  finish_other_columns(strip, record);
  record.store_pivots(strip);
}

struct FactorStrip {
  template <int Width, int Rows>
  static constexpr auto of = &factor_strip<Width, Rows>;
};

}  // namespace

void load_strip_kernels() {
  load_each_shape<FactorStrip>();
}

void launch_factor_strip(cudaStream_t stream, const Strip& strip, int shape,
                         MessageBuffers buffers) {
  launch_cooperatively<FactorStrip>(stream, shape, strip, buffers);
}

}  // namespace yoke::lu::cuda
