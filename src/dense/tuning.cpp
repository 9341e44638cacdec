#include "dense/tuning.hpp"

#include <algorithm>
#include <limits>

namespace yoke::lu {
namespace {

constexpr Index never = std::numeric_limits<Index>::max();

/// With P > 1, each section's row exchange overlaps the other section's update.
constexpr Index split_for_exchanges = 1024;

Tuning for_cpu(const device::DeviceInfo& cpu, int process_rows) {
  // Narrow blocks even out the loads of lone cores, and shorten the solves that every process row
  // repeats. Such a core copies its messages itself, but the split gives it work while it waits for
  // a slower one.
  if (process_rows > 1 && cpu.units == 1) {
    return {
        .stages = {{768, 192}, {0, 64}}, .widest_panel = 768, .split_columns = split_for_exchanges};
  }

  // About the depth to which the product packs its operands.
  const Index depth = cpu.architecture == "AVX-512" ? 384 : 256;
  // One thread's time on a panel must stay below the whole team's time on the update.
  const Index team = std::max(cpu.units, 6);
  // Every thread shares in the swaps and solves, so a split helps only to overlap messages.
  return {.stages = {{depth * team * 5 / 4, depth}, {128 * team, depth / 2}, {0, 64}},
          .widest_panel = 768,
          .split_columns = process_rows > 1 ? split_for_exchanges : never};
}

Tuning for_gpu(Index n, int process_rows) {
  // The host factors these panels. Its time on one grows with the square of the width, and the
  // update that hides it only with the width.
  if (process_rows > 1) {
    return {.stages = {{0, 512}}, .widest_panel = 512, .split_columns = split_for_exchanges};
  }

  // DGEMM gains 4% from a depth of 1024 to one of 2048. The workspace is three panels, and a width
  // of N / 50 keeps it within 6% of the matrix.
  const Index widest = std::clamp<Index>(round_down(n / 50, 256), 1024, 2048);
  return {.stages = {{24'000, widest}, {8192, 1024}, {0, 512}},
          .widest_panel = widest,
          .split_columns = 12'288};
}

}  // namespace

Tuning Tuning::for_device(const device::DeviceInfo& device, Index n, int process_rows) {
  return device.is_host() ? for_cpu(device, process_rows) : for_gpu(n, process_rows);
}

Tuning Tuning::agreed_by(const comm::Grid& grid) const {
  Tuning agreed{grid.all.share(stages), 0, split_columns};
  grid.all.broadcast(std::span(&agreed.split_columns, 1), 0);
  // Each has budgeted its workspace for its own width.
  agreed.widest_panel = static_cast<Index>(grid.all.min(static_cast<double>(widest_panel)));
  agreed.host_column_count =
      static_cast<Index>(grid.all.max(static_cast<double>(host_column_count)));
  agreed.cpu_update_share = grid.all.min(cpu_update_share);
  return agreed;
}

Index Tuning::panel_width(Index columns_left) const {
  const auto stage =
      std::ranges::find_if(stages, [&](const Stage& s) { return columns_left >= s.columns_left; });
  return std::min(stage->width, widest_panel);
}

Index best_block_size(const device::DeviceInfo& device, Index n, int process_rows) {
  return Tuning::for_device(device, n, process_rows).panel_width(n);
}

}  // namespace yoke::lu
