#pragma once

#include <vector>

#include "comm/grid.hpp"
#include "device/device.hpp"

namespace yoke::lu {

/// Which updates are emulated on the INT8 tensor cores, and in what pieces.
struct Emulation {
  int moduli = 0;         ///< 0 for none
  Index fewest_rows = 0;  ///< of a process's update
  Index tile_rows = 0;
  Index tile_cols = 0;
};

/// How the schedule cuts up the work on one kind of device. None of it changes the pivoting.
struct Tuning {
  /// Panels are `width` wide while at least `columns_left` remain.
  struct Stage {
    Index columns_left;
    Index width;
  };

  /// From the widest down to one whose `columns_left` is 0. A wide panel makes the update
  /// efficient, but near the end there is too little update left to hide it behind.
  std::vector<Stage> stages;

  /// No panel is wider, whatever the block size; this bounds the workspace.
  Index widest_panel = 0;

  /// The update is cut in two, so that each part hides the row swaps and triangular solve of the
  /// other, while it has at least this many columns.
  Index split_columns = 0;

  /// So many of each process's leading columns stay in the host's memory.
  Index host_column_count = 0;

  /// Beside a GPU, the CPU's share of the update and of its triangular solves.
  double cpu_update_share = 0;

  Emulation emulation = {};

  /// For a matrix of order `n`, on a grid of so many process rows. Emulation is asked for by its
  /// `moduli`.
  static Tuning for_device(const device::DeviceInfo& device, Index n, int process_rows = 1,
                           int moduli = 0);

  /// The same on all of a grid's processes: the first one's, but with the maximum of the host
  /// columns, and the minima of the widest panel and of the CPU's share. Each keeps its own
  /// `emulation`.
  [[nodiscard]] Tuning agreed_by(const comm::Grid& grid) const;

  /// Gives up some of the emulation's speed for memory. Returns false if there is no more to give.
  bool shrink_emulation();

  [[nodiscard]] Index panel_width(Index columns_left) const;
};

/// The block size, NB, that is fastest for a matrix of order `n`.
Index best_block_size(const device::DeviceInfo& device, Index n, int process_rows = 1);

}  // namespace yoke::lu
