// The kernel for a short strip, from sm_90 on. Its blocks form a cluster, and write their best rows
// straight into each other's shared memory.

#include <cooperative_groups.h>

#include "dense/cuda/cluster_inbox.cuh"
#include "dense/cuda/other_columns.cuh"

namespace yoke::lu::cuda {
namespace {

constexpr int cluster_blocks = strip_warps;  // warp k of each block writes to block k

/// A warp's share of a step is mostly its traffic in shared memory, so the rows are spread evenly
/// over the blocks, and held by as few warps as can be: by `holders` threads of each.
template <int Rows>
__global__ void __launch_bounds__(strip_threads)
    factor_strip_in_cluster([[maybe_unused]] Strip strip, [[maybe_unused]] unsigned holders) {
#if __CUDA_ARCH__ >= 900
  constexpr int Width = cluster_strip_width;
  using Inbox = ClusterInbox<Pivot<Width>, cluster_blocks>;
  // Two of each take turns, since a warp may be one step ahead of another.
  __shared__ Nominees<Width> nominees[2];
  __shared__ Inbox inboxes[2];
  __shared__ StripRecord<Width> record;
  const auto width = static_cast<int>(strip.columns.size());
  const bool holds_rows = threadIdx.x < holders;
  const bool keeps_record = warp() == strip_warps - 1;

  if (threadIdx.x < 2) inboxes[threadIdx.x].open();
  if (lane() < 2 && !holds_rows) nominees[lane()].keys[warp()] = PivotKey::none();
  cooperative_groups::cluster_group::barrier_arrive();
  HeldRows<Width, Rows> rows(strip, 0, holders);
  cooperative_groups::cluster_group::barrier_wait();
  for (int step = 0; step < width; ++step) {
    Inbox& inbox = inboxes[step & 1];
    if (threadIdx.x == 0) inbox.expect(Pivot<Width>::bytes_set);
    if (holds_rows) rows.nominate(step, nominees[step & 1]);
    __syncthreads();
    inbox.from(blockIdx.x).set(step, nominees[step & 1].best(), Inbox::Sender(inbox, warp()));
    if (!holds_rows && !keeps_record) continue;
    inbox.await(step / 2);
    const Pivot<Width>& pivot =
        inbox.from(best_lane(lane() < cluster_blocks ? inbox.from(lane()).key : PivotKey::none()));
    if (keeps_record) record.keep(step, pivot);
    if (holds_rows) rows.eliminate(step, pivot);
  }
  rows.store(width);
  __syncthreads();
  finish_other_columns(strip, record);
  record.store_pivots(strip);
#endif
}

class ClusterLaunch {
 public:
  explicit ClusterLaunch(cudaStream_t stream)
      : config_{cluster_blocks, strip_threads, 0, stream, &size_, 1} {
    size_.id = cudaLaunchAttributeClusterDimension;
    size_.val.clusterDim = {cluster_blocks, 1, 1};
  }
  ClusterLaunch(const ClusterLaunch&) = delete;
  ClusterLaunch& operator=(const ClusterLaunch&) = delete;

  [[nodiscard]] const cudaLaunchConfig_t* config() const { return &config_; }

 private:
  cudaLaunchAttribute size_{};
  cudaLaunchConfig_t config_;
};

}  // namespace

Index load_cluster_strip_kernels() {
  for (const auto kernel : {factor_strip_in_cluster<1>, factor_strip_in_cluster<2>}) {
    cudaFuncAttributes compiled{};
    yoke::cuda::check(cudaFuncGetAttributes(&compiled, kernel), "load the panel kernel");
    if (compiled.ptxVersion < 90) return 0;
    int clusters = 0;
    yoke::cuda::check(
        cudaOccupancyMaxActiveClusters(&clusters, kernel, ClusterLaunch(nullptr).config()),
        "load the panel kernel");
    if (clusters == 0) return 0;
  }
  return Index{2} * cluster_blocks * strip_threads;
}

void launch_factor_strip_in_cluster(cudaStream_t stream, const Strip& strip) {
  const Index rows_per_block = ceil_div(strip.panel.rows - strip.columns.begin, cluster_blocks);
  const bool takes_two = rows_per_block > strip_threads / 2;
  const auto holders =
      static_cast<unsigned>(round_up(ceil_div(rows_per_block, takes_two ? 2 : 1), warp_size));
  yoke::cuda::check(
      cudaLaunchKernelEx(ClusterLaunch(stream).config(),
                         takes_two ? factor_strip_in_cluster<2> : factor_strip_in_cluster<1>, strip,
                         holders),
      "launch the panel kernel");
}

}  // namespace yoke::lu::cuda
