#pragma once

#include "comm/grid_shape.hpp"
#include "comm/group.hpp"
#include "core/matrix.hpp"

namespace yoke::comm {

/// A place on one axis of a process grid: process `index` of `size`.
struct Coordinate {
  int index = 0;
  int size = 1;
};

/// A grid of processes, as one of them sees it. By default it is this process alone.
struct Grid {
  Group all;
  Group own_row;  ///< ranked by their columns
  Group own_column;

  /// The first P Q of `ranks` fill the grid in that order. A rank that is left over gets nothing.
  static std::optional<Grid> of(const Group& ranks, GridShape shape,
                                Layout order = Layout::row_major) {
    const auto [p, q] = shape;
    const int rank = ranks.rank();
    if (rank >= shape.processes()) return std::nullopt;
    const Group all = ranks.slice(0, p * q);
    if (order == Layout::row_major)
      return {{all, all.slice(rank / q * q, q), all.slice(rank % q, p, q)}};
    return {{all, all.slice(rank % p, q, p), all.slice(rank / p * p, p)}};
  }

  [[nodiscard]] GridShape shape() const { return {own_column.size(), own_row.size()}; }
  [[nodiscard]] Coordinate row() const { return {own_column.rank(), own_column.size()}; }
  [[nodiscard]] Coordinate column() const { return {own_row.rank(), own_row.size()}; }
};

/// The rows, or the columns, of a matrix, distributed in blocks to the processes of one axis in
/// turn.
struct BlockCyclic {
  Index block = 1;
  Coordinate process;

  [[nodiscard]] constexpr int owner(Index global) const {
    return static_cast<int>(global / block % process.size);
  }
  [[nodiscard]] constexpr bool owns(Index global) const { return owner(global) == process.index; }

  /// How many indices below `global` this process holds: the local index of `global`, if it owns
  /// it.
  [[nodiscard]] constexpr Index local(Index global) const {
    const Index round = block * process.size;
    const Index into_own_block = global % round - process.index * block;
    const Index in_last_round = into_own_block < block ? into_own_block : block;
    return global / round * block + (in_last_round > 0 ? in_last_round : 0);
  }

  /// This process's share of a global range, which is contiguous in local indices.
  [[nodiscard]] constexpr Range local(Range global) const {
    return {local(global.begin), local(global.end)};
  }

  [[nodiscard]] constexpr Index global(Index local) const {
    return (local / block * process.size + process.index) * block + local % block;
  }
};

}  // namespace yoke::comm
