// The module `transpose-cuda`.

#include "sparse/transpose/gpu/kernels.hpp"

#include <limits>

#include "device/cuda/status.hpp"
#include "sparse/transpose/cuda/launch.hpp"
#include "sparse/transpose/gpu/layout.hpp"
#include "yoke/export.hpp"

namespace yoke::transpose::cuda {
namespace {

cudaStream_t stream_of(const device::Queue& queue) {
  return static_cast<cudaStream_t>(queue.native_handle());
}

/// Calls `body` with a value of the narrowest type that can count the entries.
template <class Body>
auto with_offset(Index entries, Body body) {
  if (entries <= std::numeric_limits<std::uint32_t>::max()) return body(std::uint32_t{});
  return body(std::uint64_t{});
}

/// A block has at least 128 threads.
constexpr int smallest_merged_tile = 128 * items_per_thread;

class CudaKernels final : public gpu::Kernels {
 public:
  explicit CudaKernels(int multiprocessors) : multiprocessors_(multiprocessors) {
    void* memory = nullptr;
    yoke::cuda::check(cudaMallocHost(&memory, device::queue_count * sizeof(gpu::Reports)),
                      "pin memory for a sort's reports");
    reports_.reset(memory);
  }

  [[nodiscard]] int tile_size() const override { return largest_tile_; }

  [[nodiscard]] gpu::Reports& reports(device::Priority priority) override {
    return static_cast<gpu::Reports*>(reports_.get())[static_cast<int>(priority)];
  }

  void count(device::Queue& queue, const Pass& pass, std::byte* memory) override {
    with_offset(pass.entries, [&]<class Offset>(Offset) {
      launch_count(stream_of(queue), pass, tables_of<Offset>(pass, memory));
    });
  }

  void move(device::Queue& queue, const Pass& pass, std::byte* memory) override {
    with_offset(pass.entries, [&]<class Offset>(Offset) {
      launch_move(stream_of(queue), pass, tables_of<Offset>(pass, memory));
    });
  }

  [[nodiscard]] Index table_bytes(const gpu::PassShape& shape) const override {
    gpu::Arena arena;
    with_offset(shape.entries, [&]<class Offset>(Offset) { lay_out<Offset>(shape, arena); });
    return arena.used();
  }

  void sort_batches(device::Queue& queue, const gpu::BatchSort& sort) override {
    launch_batch_sort(stream_of(queue), sort, tile_size());
  }

  void probe(device::Queue& queue, const Buckets& buckets) override {
    launch_probe(stream_of(queue), buckets);
  }

  void swap_values(device::Queue& queue, const Buckets& buckets) override {
    launch_swap_values(stream_of(queue), buckets);
  }

  void split(device::Queue& queue, const Buckets& buckets) override {
    launch_split(stream_of(queue), buckets);
  }

  void order_pieces(device::Queue& queue, const Buckets& buckets) override {
    launch_order_pieces(stream_of(queue), buckets, multiprocessors_);
  }

  void merge(device::Queue& queue, const Buckets& buckets, const gpu::Tally& tally,
             std::byte* memory) override {
    const int tile_size =
        std::max(static_cast<int>(round_up(tally.longest_short_run, Index{32} * items_per_thread)),
                 smallest_merged_tile);
    Tables<unsigned> tables{.tile_size = tile_size, .max_tiles = static_cast<int>(buckets.count)};
    if (tally.long_runs > 0) {
      // Long buckets take several tiles, which are counted like those of a pass's segments.
      const Segments segments{
          .entries = buckets.entries,
          .segments = {gpu::field_of(buckets.starts, sizeof(Index)), buckets.count},
          .bits = buckets.bits,
          .sorted = buckets.new_lines,
          .fault = buckets.fault};
      gpu::Arena arena(memory);
      tables = lay_out<unsigned>(segments.shape(), arena);
      cut(tables, std::max(tile_size, small_tile), tally.in_long_runs, buckets.count);
      launch_count(stream_of(queue), segments, tables, buckets);
    }
    launch_merge(stream_of(queue), buckets, tables);
  }

  [[nodiscard]] Index table_bytes(const Buckets& buckets) const override {
    return table_bytes(gpu::PassShape{buckets.entries, buckets.count, buckets.bits});
  }

  void survey(device::Queue& queue, const gpu::Survey& survey) override {
    launch_survey(stream_of(queue), survey, multiprocessors_);
  }

  void map(device::Queue& queue, Index count, const gpu::Map& map) override {
    launch_map(stream_of(queue), count, map);
  }

 private:
  /// Groups are as long as they can be while there are so many of them, which fill the GPU.
  [[nodiscard]] Index enough_groups() const { return Index{4} * multiprocessors_; }

  /// With room for any tile size. Each segment may end with a part of a tile, and of a group.
  template <class Offset>
  Tables<Offset> lay_out(const gpu::PassShape& shape, gpu::Arena& arena) const {
    const Index whole_tiles = shape.entries / small_tile;
    const Index tiles = whole_tiles + shape.segments;
    const Index whole_groups =
        std::max(2 * enough_groups(), shape.entries / (max_group - large_tile));
    const Index groups =
        std::min(whole_groups, whole_tiles) + std::min(shape.segments, whole_tiles + 1);
    Tables<Offset> tables{};
    arena.take(tables.firsts, shape.segments + 1);
    arena.take(tables.tiles, tiles);
    arena.take(tables.first_lines, tiles + 1);
    arena.take(tables.in_group, tiles << shape.bits);
    arena.take(tables.before_group, groups << shape.bits);
    return tables;
  }

  /// `entries` include all those of segments that have several tiles.
  template <class Offset>
  void cut(Tables<Offset>& tables, int tile_size, Index entries, Index segments) const {
    const Index whole_tiles = entries / tile_size;
    const Index per_group =
        std::clamp<Index>(whole_tiles / enough_groups(), 1, max_group / tile_size);
    tables.tile_size = tile_size;
    tables.tiles_per_group = static_cast<int>(per_group);
    tables.max_tiles = static_cast<int>(whole_tiles + segments);
    tables.max_groups =
        static_cast<int>(whole_tiles / per_group + std::min(segments, whole_tiles + 1));
  }

  template <class Offset>
  Tables<Offset> tables_of(const Pass& pass, std::byte* memory) const {
    const Index entries = pass.listed != nullptr ? pass.in_listed : pass.entries;
    // Large tiles make longer runs. Small ones are for segments that fit them, and for short work.
    const bool is_small = entries / pass.segments.count <= small_tile * 19 / 20 ||
                          entries < enough_groups() * small_tile;
    gpu::Arena arena(memory);
    Tables<Offset> tables = lay_out<Offset>(pass.shape(), arena);
    cut(tables, is_small ? small_tile : largest_tile_, entries, pass.segments.count);
    return tables;
  }

  /// 16 bits can count the entries of a group's tiles but the last.
  static constexpr int max_group = 1 << 16;

  int multiprocessors_;
  int largest_tile_ = largest_tile();
  std::unique_ptr<void, decltype(&cudaFreeHost)> reports_{nullptr, cudaFreeHost};
};

class CudaModule final : public gpu::KernelModule {
 public:
  std::unique_ptr<gpu::Kernels> make_kernels(device::Device& device) override {
    return std::make_unique<CudaKernels>(device.info().units);
  }
};

}  // namespace
}  // namespace yoke::transpose::cuda

extern "C" YOKE_API yoke::transpose::gpu::KernelModule* yoke_transpose_v2() {
  static yoke::transpose::cuda::CudaModule module;
  return &module;
}
