#pragma once

// A pass counts, sums and then moves. A segment is cut into tiles, which a block sorts on chip, and
// a few tiles make a group. The entries of a tile that have one digit go to
//
//   the start of the digit's run + its count in earlier groups + its count in the group's earlier
//   tiles.
//
// No block waits for another, and tiles that run at the same time write side by side, so that the
// cache joins their short runs into whole lines.

#include <cuda_runtime_api.h>

#include <cstdint>

#include "sparse/transpose/gpu/pass.hpp"

namespace yoke::transpose::cuda {

using gpu::Field;
using gpu::Fields;
using gpu::Pass;

constexpr int items_per_thread = 16;
constexpr int smallest_tile = 256 * items_per_thread;
constexpr int max_bins = 1 << gpu::widest_digit;

struct Tile {
  Index begin;
  Index segment;
  int size;
  int group;
  unsigned window;      ///< the least run of its group, in a windowed pass
  unsigned first_line;  ///< of a matrix
  unsigned last_line;
  /// Whether it is the only tile of one of several segments. It then needs no tables, and finds its
  /// runs' starts itself.
  int is_alone;
};

/// The number of a segment's first tile, and of its first group.
struct Firsts {
  int tile;
  int group;
};

/// The runs that the entries of a group go to, in a windowed pass.
struct Window {
  unsigned least;
  unsigned greatest;
};

/// `Offset` can hold the number of entries.
template <class Offset>
struct Tables {
  int tile_size;
  int tiles_per_group;  ///< so few that 16 bits can count all but the last one's entries
  int max_tiles;
  int max_groups;

  Firsts* firsts;  ///< of each segment, and the totals
  Tile* tiles;
  Window* windows;
  unsigned* first_lines;    ///< of each tile, and the last line
  std::uint16_t* in_group;  ///< by tile and digit
  Offset* before_group;     ///< by group and digit
};

template <class Offset>
void launch_count(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables);

template <class Offset>
void launch_move(cudaStream_t stream, const Pass& pass, const Tables<Offset>& tables);

/// The largest tile that the current device has shared memory for.
int largest_tile();

}  // namespace yoke::transpose::cuda
