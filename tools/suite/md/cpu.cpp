#include "suite/md/cpu.hpp"

#include <algorithm>

#include "core/simd.hpp"
#include "suite/md/atoms.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "suite/md/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::suite::md::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Where these atoms' positions start, as integers of T's width.
template <class T>
auto offsets_of(const std::int32_t* atoms) {
  constexpr hn::ScalableTag<T> reals;
  constexpr hn::Rebind<std::int32_t, decltype(reals)> narrow;
  const auto offsets = hn::ShiftLeft<2>(hn::LoadU(narrow, atoms));
  if constexpr (sizeof(T) == sizeof(std::int32_t)) {
    return offsets;
  } else {
    return hn::PromoteTo(hn::RebindToSigned<decltype(reals)>(), offsets);
  }
}

/// A lane for each atom. The lists of a whole tile are read side by side, in runs that are long
/// enough for the prefetcher.
template <class T>
void compute_tile(const Arrays<T>& arrays, Range tile, T* own) {
  constexpr hn::ScalableTag<T> reals;
  constexpr Index lanes = hn::MaxLanes(reals);
  const auto [count, positions, lists, forces] = arrays;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index k = 0; k < tile.size(); ++k) {
      own[axis * tile.size() + k] = positions[4 * (tile.begin + k) + axis];
    }
    std::fill_n(forces + axis * count + tile.begin, tile.size(), 0);
  }
  for (Index neighbour = 0; neighbour < listed; ++neighbour) {
    for (Index k = 0; k < tile.size(); k += lanes) {
      const auto others = offsets_of<T>(lists + neighbour * count + tile.begin + k);
      hn::Vec<decltype(reals)> d[3];
      auto squared = hn::Zero(reals);
      for (int axis = 0; axis < 3; ++axis) {
        d[axis] = hn::LoadU(reals, own + axis * tile.size() + k) -
                  hn::GatherIndex(reals, positions + axis, others);
        squared = hn::MulAdd(d[axis], d[axis], squared);
      }
      const auto inverse2 = hn::Set(reals, 1) / squared;
      const auto inverse6 = inverse2 * inverse2 * inverse2;
      const auto scale = hn::IfThenElseZero(
          squared < hn::Set(reals, cutoff_squared),
          inverse2 * inverse6 * hn::MulSub(hn::Set(reals, 1.5), inverse6, hn::Set(reals, 2)));
      for (int axis = 0; axis < 3; ++axis) {
        T* const force = forces + axis * count + tile.begin + k;
        hn::StoreU(hn::MulAdd(scale, d[axis], hn::LoadU(reals, force)), reals, force);
      }
    }
  }
}

template <class T>
void compute_forces(const Arrays<T>& arrays, Range atoms) {
  constexpr Index tile = 256;
  HWY_ALIGN T own[3 * tile];
  for (Index first = atoms.begin; first < atoms.end; first += tile) {
    compute_tile(arrays, {first, std::min(first + tile, atoms.end)}, own);
  }
}

}  // namespace
}  // namespace yoke::suite::md::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::suite::md {

template <class T>
void compute_forces(const Arrays<T>& arrays, Range atoms) {
  YOKE_BEST_VERSION(compute_forces<T>)(arrays, atoms);
}

template void compute_forces(const Arrays<float>&, Range);
template void compute_forces(const Arrays<double>&, Range);

}  // namespace yoke::suite::md
#endif
