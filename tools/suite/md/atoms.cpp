#include "suite/md/atoms.hpp"

#include <algorithm>
#include <cmath>

#include "core/parallel.hpp"
#include "suite/verify.hpp"

namespace yoke::suite::md {
namespace {

constexpr double atoms_per_cell = 8;

Position random_position(Index atom, double edge) {
  Position position;
  for (int axis = 0; axis < 3; ++axis) {
    const double steps = std::floor(random_unit(1, 3 * atom + axis) * edge * 256);
    position[axis] = static_cast<float>(steps / 256);
  }
  return position;
}

}  // namespace

struct Atoms::Nearby {
  float distance_squared;
  std::int32_t atom;
};

Atoms::Atoms(Index count, double edge)
    : cells_per_edge_(static_cast<int>(std::cbrt(static_cast<double>(count) / atoms_per_cell))),
      cell_edge_(static_cast<float>(edge / cells_per_edge_)),
      positions_(count),
      cell_starts_(cell_at(0, 0, cells_per_edge_) + 1) {
  const auto cell_of = [&](const Position& at) {
    return cell_at(cell_along(at[0]), cell_along(at[1]), cell_along(at[2]));
  };
  for (Index k = 0; k < count; ++k) ++cell_starts_[cell_of(random_position(k, edge))];
  sizes_to_starts(cell_starts_, 1);
  std::vector<Index> next = cell_starts_;
  for (Index k = 0; k < count; ++k) {
    const Position position = random_position(k, edge);
    positions_[next[cell_of(position)]++] = position;
  }
}

int Atoms::cell_along(float coordinate) const {
  return std::clamp(static_cast<int>(coordinate / cell_edge_), 0, cells_per_edge_ - 1);
}

Index Atoms::cell_at(int x, int y, int z) const {
  return (Index{z} * cells_per_edge_ + y) * cells_per_edge_ + x;
}

/// In order of number.
void Atoms::find_within(float radius, const Position& centre, std::vector<Nearby>& found) const {
  const auto first = [&](int axis) { return cell_along(centre[axis] - radius); };
  const auto last = [&](int axis) { return cell_along(centre[axis] + radius); };
  found.clear();
  for (int z = first(2); z <= last(2); ++z) {
    for (int y = first(1); y <= last(1); ++y) {
      const Index end = cell_starts_[cell_at(last(0), y, z) + 1];
      for (Index atom = cell_starts_[cell_at(first(0), y, z)]; atom < end; ++atom) {
        float squared = 0;
        for (int axis = 0; axis < 3; ++axis) {
          const float difference = positions_[atom][axis] - centre[axis];
          squared += difference * difference;
        }
        if (squared > 0 && squared < radius * radius) {
          found.push_back({squared, static_cast<std::int32_t>(atom)});
        }
      }
    }
  }
}

void Atoms::list_for(Range atoms, std::span<std::int32_t> lists) const {
  const auto is_nearer = [](const Nearby& a, const Nearby& b) {
    return std::pair(a.distance_squared, a.atom) < std::pair(b.distance_squared, b.atom);
  };
  std::vector<Nearby> found;
  std::vector<Nearby> ranked;
  for (Index atom = atoms.begin; atom < atoms.end; ++atom) {
    float radius = 1.7F * cell_edge_;  // usually enough, away from the walls
    do {
      find_within(radius, positions_[atom], found);
      radius *= 1.2F;
    } while (found.size() < listed);

    ranked = found;
    std::ranges::nth_element(ranked, ranked.begin() + listed - 1, is_nearer);
    Index k = 0;
    for (const Nearby& each : found) {
      if (!is_nearer(ranked[listed - 1], each)) lists[k++ * size() + atom] = each.atom;
    }
  }
}

void Atoms::list_neighbours(std::span<std::int32_t> lists, int threads) const {
  const Index parts = parts_for(threads);
  for_each_task(parts, threads,
                [&](Index part, int) { list_for(even_part(size(), parts, part), lists); });
}

}  // namespace yoke::suite::md
