// The kernel for a strip whose rows are spread over several processes. For each column block 0
// sends the card's best row to the host, and passes the host's answer on to the other blocks.
//
// If the answer is late the kernel stores its rows and ends, and the host starts it again from that
// step. So it cannot hang, whatever becomes of the other processes, and they may share its card.

#include "dense/cuda/other_columns.cuh"

namespace yoke::lu::cuda {
namespace {

/// In cycles: about half a millisecond.
constexpr long long patience = 800'000;

/// In place of a winner's row.
constexpr int too_late = -1;

/// For a whole warp. The row is rotated, and the message is not.
template <int Width>
__device__ void post_row(StampedRow& to, const Candidate& row, int step, std::uint32_t message) {
  if (lane() < Width) {
    post(to.entries[column_at<Width>(lane(), step)], __double_as_longlong(row.entry), message);
  }
  if (lane() == 0) post(to.row, row.key.row, message);
}

/// For a whole warp. Says whether the message has arrived, in the first `width` columns.
template <int Width>
__device__ bool try_to_read_row(const StampedRow& from, Candidate& row, int step, int width,
                                std::uint32_t message) {
  const int column = column_at<Width>(lane(), step);
  const StampedValue entry = read(from.entries[column]);
  const StampedValue number = read(from.row);
  row = {{0, static_cast<int>(number.data())},
         column < width ? __longlong_as_double(static_cast<long long>(entry.data())) : 0};
  return __all_sync(whole_warp, number.is(message) && (column >= width || entry.is(message)));
}

/// The first warp of each block calls this with the block's best row.
template <int Width>
__device__ Candidate elect(const Candidate& own, int step, int width, MessageBuffers buffers,
                           ElectionMailbox& host) {
  const PivotReduction reduction(buffers, step);
  const std::uint32_t message = buffers.first_message + step;
  reduction.enter(own);
  Candidate winner{};
  if (blockIdx.x > 0) {
    while (!try_to_read_row<Width>(reduction.result(), winner, step, width, message)) continue;
    return winner;
  }

  post_row<Width>(host.nominee, reduction.winner(own), step, message);
  const long long start = clock64();
  while (!try_to_read_row<Width>(host.winner, winner, step, width, message)) {
    if (__all_sync(whole_warp, clock64() - start < patience)) continue;
    if (lane() == 0) post(host.gave_up, 0, message);
    winner.key.row = too_late;
    break;
  }
  post_row<Width>(reduction.result(), winner, step, message);
  return winner;
}

template <int Width, int Rows>
__global__ void __launch_bounds__(strip_threads)
    eliminate_shared_strip(Strip strip, MessageBuffers buffers, SharedSteps steps) {
  __shared__ Nominees<Width> nominees;
  __shared__ Pivot<Width> pivot;
  __shared__ StripRecord<Width> record;
  const auto width = static_cast<int>(strip.columns.size());
  // Steps that another launch takes interchange nothing in this one.
  if (threadIdx.x < Width) record.pivots[threadIdx.x] = static_cast<int>(threadIdx.x);

  HeldRows<Width, Rows> rows(strip, steps.first);
  int step = steps.first;
  for (; step < width; ++step) {
    rows.nominate(max(step, steps.first_candidate), nominees);
    __syncthreads();
    if (warp() == 0) {
      pivot.set(step, elect<Width>(nominees.best(), step, width, buffers, *steps.mailbox));
    }
    __syncthreads();
    if (pivot.key.row == too_late) break;
    if (warp() == strip_warps - 1) record.keep(step, pivot);
    rows.eliminate(step, pivot);
  }
  if (step == width && blockIdx.x == 0 && warp() == 0) {
    post_row<Width>(steps.mailbox->nominee, {}, step, buffers.first_message + step);
  }
  rows.store(step);
  __syncthreads();
  finish_other_columns(strip, record);
}

struct EliminateSharedStrip {
  template <int Width, int Rows>
  static constexpr auto of = &eliminate_shared_strip<Width, Rows>;
};

}  // namespace

void load_shared_strip_kernels() {
  load_each_shape<EliminateSharedStrip>();
}

void launch_eliminate_shared_strip(cudaStream_t stream, Matrix panel, Range columns, int shape,
                                   MessageBuffers buffers, SharedSteps steps) {
  launch_cooperatively<EliminateSharedStrip>(stream, shape, {panel, columns, columns.end}, buffers,
                                             steps);
}

}  // namespace yoke::lu::cuda
