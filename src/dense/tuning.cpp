#include "dense/tuning.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "dense/emulation/moduli.hpp"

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
  // A process also holds the rows that it exchanges, so these panels are no wider.
  if (process_rows > 1) {
    return {.stages = {{8192, 1024}, {0, 512}},
            .widest_panel = 1024,
            .split_columns = split_for_exchanges};
  }

  // DGEMM gains 4% from a depth of 1024 to one of 2048. The workspace is three panels, and a width
  // of N / 50 keeps it within 6% of the matrix.
  const Index widest = std::clamp<Index>(round_down(n / 50, 256), 1024, 2048);
  return {.stages = {{24'000, widest}, {8192, 1024}, {0, 512}},
          .widest_panel = widest,
          .split_columns = 12'288};
}

/// An entry of an emulated update costs 4 bytes of traffic for each modulus, whatever the depth. So
/// on a card that is strong in FP64 only wide panels gain, and the last third of the columns, which
/// has 4% of the flops, is left as it was.
void add_emulation(Tuning& tuning, const device::DeviceInfo& device, Index n, int process_rows,
                   int moduli) {
  if (device.is_host()) {
    tuning.emulation = {.moduli = moduli, .tile_rows = 512, .tile_cols = 256};
    return;
  }
  // Each section would convert all of L again.
  if (process_rows == 1) tuning.split_columns = never;
  // There any depth gains, and memory is scarce.
  if (device.is_weak_in_fp64()) {
    tuning.emulation = {.moduli = moduli, .tile_rows = 4096, .tile_cols = 2048};
    return;
  }
  const Index native_columns = n / 3;
  tuning.emulation = {moduli, native_columns / process_rows, 16'384, 2048};

  // The panels and solves are native, and have 1.5 NB / N of the flops. A shared panel's top passes
  // through the host.
  const Index deepest = process_rows > 1 ? deepest_emulation / 2 : deepest_emulation;
  const auto width_for = [&](Index columns_left) {
    const auto wanted = static_cast<std::uint64_t>(columns_left / process_rows / 8);
    return std::clamp(static_cast<Index>(std::bit_floor(wanted)), Index{512}, deepest);
  };
  std::erase_if(tuning.stages,
                [&](const Tuning::Stage& stage) { return stage.columns_left > native_columns; });
  const Index widest = width_for(n);
  const Index later = width_for(n / 2);
  tuning.stages.insert(tuning.stages.begin(), {{std::max(n / 2, native_columns + later), widest},
                                               {native_columns + later, later}});
  tuning.widest_panel = std::max(tuning.widest_panel, widest);
}

}  // namespace

Tuning Tuning::for_device(const device::DeviceInfo& device, Index n, int process_rows, int moduli) {
  Tuning tuning = device.is_host() ? for_cpu(device, process_rows) : for_gpu(n, process_rows);
  if (moduli > 0) add_emulation(tuning, device, n, process_rows, moduli);
  return tuning;
}

Tuning Tuning::agreed_by(const comm::Grid& grid) const {
  Tuning agreed{grid.all.share(stages), 0, split_columns};
  grid.all.broadcast(std::span(&agreed.split_columns, 1), 0);
  // Each has budgeted its workspace for its own width.
  agreed.widest_panel = static_cast<Index>(grid.all.min(static_cast<double>(widest_panel)));
  agreed.host_column_count =
      static_cast<Index>(grid.all.max(static_cast<double>(host_column_count)));
  agreed.cpu_update_share = grid.all.min(cpu_update_share);
  agreed.emulation = emulation;
  return agreed;
}

bool Tuning::shrink_emulation() {
  if (emulation.moduli == 0) return false;
  if (widest_panel <= 4096 && emulation.tile_rows > 1024) {
    emulation.tile_rows /= 2;
    emulation.tile_cols = std::min(emulation.tile_cols, emulation.tile_rows);
    return true;
  }
  if (widest_panel <= 2048) return false;
  widest_panel /= 2;
  return true;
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
