#pragma once

// A pass counts, sums and then moves. A segment is cut into tiles, which a block sorts on chip, and
// a few tiles make a group. The entries of a tile that have one digit go to
//
//   the start of the digit's run + its count in earlier groups + its count in the group's earlier
//   tiles.
//
// No block waits for another, and tiles that run at the same time write side by side, so that the
// cache joins their short runs into whole lines.

#include <cstdint>

#include "sparse/transpose/gpu/buckets.hpp"

namespace yoke::transpose::cuda {

using gpu::Buckets;
using gpu::Field;
using gpu::Fields;
using gpu::Pass;
using gpu::Segments;
using gpu::Word;

constexpr int items_per_thread = 16;
constexpr int small_tile = 4096;
constexpr int large_tile = 8192;
/// The entries that a multiprocessor has registers for.
constexpr int resident_entries = 2 * large_tile;

/// Of large tiles, for a kernel that needs only 40 registers.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
constexpr int resident_light_blocks = 2;  // its multiprocessors hold only 1024 threads
#else
constexpr int resident_light_blocks = 3;
#endif

constexpr int max_bins = 1 << gpu::widest_digit;

struct Tile {
  Index begin;
  int size;
  unsigned first_run;  ///< of the lines or the pieces that it has entries of
  unsigned end_run;
  int group;
  Index segment;
  /// Whether it is the only tile of one of several segments. It then needs no tables, and finds its
  /// runs' starts itself.
  int is_alone;
};

constexpr Tile tile_of_bucket(const Buckets& buckets, Index bucket) {
  return {buckets.starts[bucket],
          static_cast<int>(buckets.starts[bucket + 1] - buckets.starts[bucket]),
          buckets.first_pieces[bucket],
          buckets.first_pieces[bucket + 1],
          0,
          bucket,
          1};
}

/// The number of a segment's first tile, and of its first group.
struct Firsts {
  int tile;
  int group;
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
  unsigned* first_lines;    ///< of each tile, and the last line
  std::uint16_t* in_group;  ///< by tile and digit
  Offset* before_group;     ///< by group and digit
};

}  // namespace yoke::transpose::cuda
