#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/arithmetic.hpp"

namespace yoke::suite::md {

inline constexpr int listed = 128;  ///< the neighbours of each atom
inline constexpr int cutoff_squared = 16;

using Position = std::array<float, 3>;

/// Atoms at uniformly random places in a cube, numbered cell by cell as in production codes.
///
/// Coordinates are multiples of 1/256. So every precision agrees on which pairs are inside the
/// cutoff, and no force overflows a float.
class Atoms {
 public:
  /// `count` must be well above `listed`.
  Atoms(Index count, double edge);

  [[nodiscard]] Index size() const { return std::ssize(positions_); }
  [[nodiscard]] const Position& operator[](Index atom) const { return positions_[atom]; }

  /// Sets element k * size() + i to neighbour k of atom i. They are its nearest, in order of
  /// number, excluding any at exactly the same position.
  void list_neighbours(std::span<std::int32_t> lists, int threads) const;

 private:
  struct Nearby;

  [[nodiscard]] int cell_along(float coordinate) const;
  [[nodiscard]] Index cell_at(int x, int y, int z) const;
  void find_within(float radius, const Position& centre, std::vector<Nearby>& found) const;
  void list_for(Range atoms, std::span<std::int32_t> lists) const;

  int cells_per_edge_;
  float cell_edge_;
  std::vector<Position> positions_;
  std::vector<Index> cell_starts_;
};

}  // namespace yoke::suite::md
