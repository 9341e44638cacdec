// The module `transpose-cuda`.

#include "sparse/transpose/gpu/kernels.hpp"

#include <limits>

#include "sparse/transpose/cuda/launch.hpp"
#include "sparse/transpose/cuda/tables.hpp"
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

class CudaKernels final : public gpu::Kernels {
 public:
  explicit CudaKernels(int multiprocessors) : multiprocessors_(multiprocessors) {}

  [[nodiscard]] Index table_bytes(const gpu::PassShape& shape) const override {
    gpu::Arena arena;
    with_offset(shape.entries, [&]<class Offset>(Offset) { lay_out<Offset>(shape, arena); });
    return arena.used();
  }

  void sort(device::Queue& queue, const Pass& pass, std::byte* memory) override {
    gpu::Arena arena(memory);
    with_offset(pass.entries, [&]<class Offset>(Offset) {
      const Tables<Offset> tables = lay_out<Offset>(pass.shape(), arena);
      launch_count(stream_of(queue), pass, tables);
      launch_move(stream_of(queue), pass, tables);
    });
  }

  void survey(device::Queue& queue, const gpu::Survey& survey) override {
    launch_survey(stream_of(queue), survey, multiprocessors_);
  }

  void map(device::Queue& queue, Index count, const gpu::Map& map) override {
    launch_map(stream_of(queue), count, map);
  }

 private:
  template <class Offset>
  Tables<Offset> lay_out(const gpu::PassShape& shape, gpu::Arena& arena) const {
    // Small tiles are for segments that would leave half of a large one empty, and for short work.
    const bool is_small = shape.entries / shape.segments <= largest_tile_ / 2 ||
                          shape.entries < 8 * Index{multiprocessors_} * largest_tile_;
    const int tile_size = is_small ? smallest_tile : largest_tile_;
    // Groups are as long as they can be while there are enough of them to fill the GPU.
    const Index whole_tiles = shape.entries / tile_size;
    const Index per_group =
        std::clamp<Index>(whole_tiles / (Index{4} * multiprocessors_), 1, (1 << 16) / tile_size);
    // Each segment may end with a part of a tile, and of a group.
    const Index tiles = whole_tiles + shape.segments;
    const Index groups = whole_tiles / per_group + std::min(shape.segments, whole_tiles + 1);
    const auto take = [&]<class Item>(Item*& array, Index count) {
      array = reinterpret_cast<Item*>(arena.take_bytes(count * Index{sizeof(Item)}));
    };
    Tables<Offset> tables{tile_size, static_cast<int>(per_group), static_cast<int>(tiles),
                          static_cast<int>(groups)};
    take(tables.firsts, shape.segments + 1);
    take(tables.tiles, tiles);
    take(tables.windows, groups);
    take(tables.first_lines, tiles + 1);
    take(tables.in_group, tiles << shape.bits);
    take(tables.before_group, groups << shape.bits);
    return tables;
  }

  int multiprocessors_;
  int largest_tile_ = largest_tile();
};

class CudaModule final : public gpu::KernelModule {
 public:
  std::unique_ptr<gpu::Kernels> make_kernels(device::Device& device) override {
    return std::make_unique<CudaKernels>(device.info().units);
  }
};

}  // namespace
}  // namespace yoke::transpose::cuda

extern "C" YOKE_API yoke::transpose::gpu::KernelModule* yoke_transpose_v1() {
  static yoke::transpose::cuda::CudaModule module;
  return &module;
}
