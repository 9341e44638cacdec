#include "suite/md/reference.hpp"

#include <atomic>
#include <cmath>

#include "core/parallel.hpp"

namespace yoke::suite::md {
namespace {

/// Returns whether the pair is inside the cutoff.
bool add_pair(const Atoms& atoms, Index atom, Index other, std::span<Component> forces) {
  std::array<double, 3> d{};
  for (int axis = 0; axis < 3; ++axis) d[axis] = atoms[atom][axis] - atoms[other][axis];
  const double r2 = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
  if (r2 >= cutoff_squared) return false;
  const double r6 = r2 * r2 * r2;
  const double repulsion = 1.5 / (r6 * r6 * r2);
  const double attraction = 2 / (r6 * r2);
  for (int axis = 0; axis < 3; ++axis) {
    Component& force = forces[axis * atoms.size() + atom];
    force.value += d[axis] * (repulsion - attraction);
    force.magnitude += std::abs(d[axis]) * (repulsion + attraction);
  }
  return true;
}

}  // namespace

Reference reference_forces(const Atoms& atoms, std::span<const std::int32_t> lists, int threads) {
  const Index count = atoms.size();
  const Index tiles = ceil_div(count, 256);
  std::vector<Component> forces(3 * count);
  std::atomic<Index> pairs_inside = 0;
  for_each_task(tiles, threads, [&](Index tile, int) {
    const Range range = even_part(count, tiles, tile);
    Index inside = 0;
    for (Index k = 0; k < listed; ++k) {
      for (Index atom = range.begin; atom < range.end; ++atom) {
        inside += add_pair(atoms, atom, lists[k * count + atom], forces) ? 1 : 0;
      }
    }
    pairs_inside += inside;
  });
  return {std::move(forces), pairs_inside};
}

}  // namespace yoke::suite::md
