#pragma once

// The transposition of a matrix whose neighbouring lines have most of their indices in a few
// ranges, wherever those are: a band, a stencil, an arrow, a mesh in a good order. Its indices are
// read once, and its values move once.
//
// A *bucket* is 2^bits lines of the output, and a *tile* 2^tile_bits entries of the input. What the
// two have in common is a *piece*.
//
// 1. `probe` checks the starts, and looks at a few tiles to see whether the matrix is of this kind.
// 2. `split` checks the indices, and writes a 32-bit record of each entry. The records stay in
//    their tile, but those of each piece come together, so nothing must be counted first.
// 3. `order_pieces` lists the pieces by bucket and tile.
// 4. `merge` sorts the records of each bucket on chip, and gathers the values from the input.
//
// A far entry costs only a piece of its own.
//
// If the pattern is symmetric and its lines are sorted, it is its own transpose. `swap_values` then
// replaces the last three steps: it checks the indices, and each entry (i, j) searches line j for
// the value of (j, i). A checksum finds nearly any other pattern before the search, and the search
// finds the rest.

#include "core/split_mix.hpp"
#include "sparse/transpose/gpu/pass.hpp"

namespace yoke::transpose::gpu {

struct Piece {
  unsigned bucket;
  unsigned source;  ///< its first record
  unsigned size;
};

struct Buckets {
  /// Positions have 32 bits, even a little past the end.
  static constexpr Index max_entries = (Index{1} << 32) - (1 << 16);
  /// An index with all bits set is in no bucket.
  static constexpr Index max_length = Index{1} << 31;

  static constexpr int max_bits = 9;
  static constexpr int sampled_entries = 256;
  /// If the searches for those take more, sorting is quicker.
  static constexpr int max_sampled_steps = 2 * sampled_entries;

  struct Counts {
    unsigned pieces;
    unsigned repeats;  ///< of tiles that have more pieces than a block finds at once
    unsigned crowded;
    unsigned is_too_scattered;

    // Both are 0 for a symmetric pattern with sorted lines.
    unsigned imbalance;  ///< the sum over the entries of a hash of the index, less that of the line
    unsigned disorder;   ///< whether an index is not above the one before it in its line
  };

  Runs lines;
  Field indices;
  Field values;  ///< of 0 bytes, if there are none
  Runs new_lines;
  Field new_indices;
  Field new_values;
  Index entries = 0;

  int bits = 0;
  Index count = 0;
  int tile_bits = 0;
  Index longest_short = 0;  ///< A bucket with more entries is tallied as long.
  Index max_pieces = 0;     ///< A matrix with more is too scattered.
  int* fault = nullptr;
  Reports* reports = nullptr;

  // What `probe` and `split` leave.

  unsigned* first_lines = nullptr;  ///< of each tile, and the last line
  unsigned* records = nullptr;
  Piece* found = nullptr;            ///< in any order
  Index* starts = nullptr;           ///< of each bucket's entries in the output
  unsigned* first_pieces = nullptr;  ///< of each bucket in the lists below

  // What `order_pieces` leaves.

  unsigned* piece_starts = nullptr;  ///< as if their records were laid end to end
  unsigned* piece_sources = nullptr;

  // Scratch.

  Counts* counts = nullptr;
  std::uint64_t* sizes = nullptr;  ///< of each bucket: its entries, and above them its pieces
  unsigned* crowded = nullptr;     ///< the buckets with many pieces
  Piece* grouped = nullptr;        ///< by bucket

  [[nodiscard]] constexpr Index tiles() const { return ((entries - 1) >> tile_bits) + 1; }

  // From its lowest bit up, a record has the entry's line in the bucket, its place in the tile, and
  // its line counted from the tile's first.

  [[nodiscard]] constexpr int line_shift() const {
    constexpr int least = 19;  // `merge` needs the room
    return bits + tile_bits > least ? bits + tile_bits : least;
  }

  /// Stands for this line of a tile and all later ones, which must be searched for.
  [[nodiscard]] constexpr unsigned far_line() const { return ~0U >> line_shift(); }

  /// The place in the input of the entry whose record is at `source`.
  [[nodiscard]] constexpr unsigned entry_of(unsigned record, unsigned source) const {
    const unsigned in_tile = (1U << tile_bits) - 1;
    return (source & ~in_tile) | (record >> bits & in_tile);
  }

  /// Where an index is among some sorted entries, or their end.
  [[nodiscard]] constexpr Index search_entry(Range among, Index index) const {
    const Index k = among.begin + first_not(among.size(), [&](Index later) {
                      return indices.index_at(among.begin + later) < index;
                    });
    return k < among.end && indices.index_at(k) == index ? k : among.end;
  }

  /// About the steps of the search for an entry's (j, i), or too many if there is none. The matrix
  /// has not been checked.
  [[nodiscard]] constexpr int sample_symmetry(Index sample) const {
    if (lines.count != new_lines.count) return max_sampled_steps + 1;
    const auto entries_of = [&](Index line) {
      if (line < 0 || line >= lines.count) return Range{};
      const Range own{lines.starts.index_at(line), lines.starts.index_at(line + 1)};
      return own.begin >= 0 && own.end <= entries && !own.empty() ? own : Range{};
    };
    const std::uint64_t random = split_mix(0, sample);
    const auto line = static_cast<Index>((random >> 32) * lines.count >> 32);
    const Range own = entries_of(line);
    if (own.empty()) return 0;
    const auto place = static_cast<Index>((random & ~0U) * own.size() >> 32);
    const Range other = entries_of(indices.index_at(own.begin + place));
    const Index match = search_entry(other, line);
    if (match == other.end) return max_sampled_steps + 1;
    // `swap_values` first looks as far from the end of line j as (i, j) is from the start of line
    // i, and then as much further as the index there is off. After that it bisects.
    const Index guess = place < other.size() ? other.end - 1 - place : other.begin;
    if (indices.index_at(guess) == line + guess - match) return 0;
    int steps = 0;
    while (other.size() >> steps > 16) ++steps;  // The last ones stay in a line of the cache.
    return steps;
  }

  [[nodiscard]] constexpr Index search_line(unsigned entry) const {
    const unsigned* const bounds = first_lines + (entry >> tile_bits);
    return bounds[0] + first_not(bounds[1] - bounds[0], [&](Index k) {
             return lines.starts.index_at(bounds[0] + k + 1) <= entry;
           });
  }
};

}  // namespace yoke::transpose::gpu
