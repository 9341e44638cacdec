#include "pricing/cpu/vector_unit.hpp"

// Included first, so that they are not compiled for a specific instruction set.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/simd.hpp"
#include "pricing/kink.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pricing/cpu/vector_unit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::pricing::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, node_multiple> reals;
constexpr int lanes = static_cast<int>(hn::MaxLanes(reals));
using Reals = hn::Vec<decltype(reals)>;

/// Applies `stencils` sets of weights to one row. Unaligned loads are slow, so the loads that
/// consecutive vectors share are kept in registers.
template <int taps, int stencils>
HWY_INLINE void convolve_all(int nodes, const std::array<const double*, stencils>& weights,
                             const double* from, const std::array<double*, stencils>& to) {
  constexpr int kept = lanes == 8 ? std::max(0, taps - lanes) : 0;  // others lack the registers
  Reals factors[stencils][taps];
  for (int s = 0; s < stencils; ++s) {
    for (int k = 0; k < taps; ++k) factors[s][k] = hn::Set(reals, weights[s][k]);
  }
  from -= taps / 2;
  Reals windows[taps];
  for (int k = 0; k < kept; ++k) windows[k] = hn::LoadU(reals, from + k);
  for (int j = 0; j < nodes; j += lanes) {
    for (int k = kept; k < taps; ++k) windows[k] = hn::LoadU(reals, from + j + k);
    for (int s = 0; s < stencils; ++s) {
      // Two sums, to halve the chain of dependent additions.
      Reals sums[2] = {hn::MulAdd(factors[s][0], windows[0], hn::Set(reals, negligible)),
                       hn::Mul(factors[s][1], windows[1])};
      for (int k = 2; k < taps; ++k)
        sums[k % 2] = hn::MulAdd(factors[s][k], windows[k], sums[k % 2]);
      hn::StoreU(hn::Add(sums[0], sums[1]), reals, to[s] + j);
    }
    for (int k = 0; k < kept; ++k) windows[k] = windows[k + lanes];
  }
}

template <int taps>
void convolve(int nodes, const double* weights, const double* from, double* to) {
  convolve_all<taps, 1>(nodes, {weights}, from, {to});
}

template <int taps>
void convolve_twice(int nodes, const Stencil<taps>& stencil, const double* from, double* mean,
                    double* cash) {
  convolve_all<taps, 2>(nodes, {stencil.mean, stencil.cash}, from, {mean, cash});
}

void add_magnitude(int nodes, const double* base, double weight, const double* d, double* sum) {
  const Reals factor = hn::Set(reals, weight);
  for (int j = 0; j < nodes; j += lanes) {
    const Reals magnitude = hn::Abs(hn::LoadU(reals, d + j));
    hn::StoreU(hn::MulAdd(factor, magnitude, hn::LoadU(reals, base + j)), reals, sum + j);
  }
}

void reflect(int nodes, const Obstacle& obstacle, const double* level, double* value,
             double* gain) {
  const Reals growth = hn::Set(reals, obstacle.growth);
  const Reals shift = hn::Set(reals, obstacle.shift);
  const Reals up = hn::Set(reals, obstacle.up);
  const Reals down = hn::Set(reals, obstacle.down);
  for (int j = 0; j < nodes; j += lanes) {
    const Reals moneyness = hn::MulSub(hn::LoadU(reals, level + j), growth, shift);
    const Reals payoff = hn::Max(hn::Mul(up, moneyness), hn::Mul(down, moneyness));
    const Reals held = hn::LoadU(reals, value + j);
    hn::StoreU(hn::Sub(payoff, held), reals, gain + j);
    hn::StoreU(hn::Max(held, payoff), reals, value + j);
  }
}

void step_american(int nodes, const Stencil<3>& stencil, double charge, const double* payoff,
                   const double* from, double* to) {
  const Stencil<3> weights = stencil;  // which the stores cannot change
  for (int j = 0; j < nodes; j += lanes) {
    Reals mean = hn::Set(reals, negligible);
    Reals cash = hn::Zero(reals);
    for (int k = 0; k < 3; ++k) {
      const Reals later = hn::LoadU(reals, from + j + k - 1);
      mean = hn::MulAdd(hn::Set(reals, weights.mean[k]), later, mean);
      cash = hn::MulAdd(hn::Set(reals, weights.cash[k]), later, cash);
    }
    const Reals held = hn::MulAdd(hn::Set(reals, charge), hn::Abs(cash), mean);
    hn::StoreU(hn::Max(held, hn::LoadU(reals, payoff + j)), reals, to + j);
  }
}

/// A bit for each of `node_multiple` nodes, set where d < 0.
HWY_INLINE std::uint64_t signs_of(const double* d) {
  std::uint64_t signs = 0;
  for (int k = 0; k < node_multiple; k += lanes) {
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(reals, hn::Lt(hn::LoadU(reals, d + k), hn::Zero(reals)), bits);
    signs |= std::uint64_t{bits[0]} << k;
  }
  return signs;
}

/// Kinks are rare, so they are looked for 64 cells at a time.
HWY_INLINE void correct_kinks_of_rows(int nodes, const double* d,
                                      std::span<const WeightedRow> sums) {
  for (int first = 0; first < nodes; first += 64) {
    const int count = std::min(64, nodes - first);
    std::uint64_t signs = 0;
    for (int k = 0; k < count; k += node_multiple) signs |= signs_of(d + first + k) << k;
    const std::uint64_t beyond = d[first + count] < 0 ? 1 : 0;
    const std::uint64_t next_signs = signs >> 1 | beyond << (count - 1);
    for (std::uint64_t cells = signs ^ next_signs; cells != 0; cells &= cells - 1) {
      const int j = first + std::countr_zero(cells);
      if (!has_kink(d, j, nodes)) continue;
      const KinkTerms terms = kink_terms(d, j);
      for (const auto& [row, weight] : sums) {
        row[j] += weight * terms.left;
        row[j + 1] += weight * terms.right;
      }
    }
  }
}

void correct_kinks(int nodes, const double* d, double weight, double* sum) {
  const WeightedRow sums[] = {{sum, weight}};
  correct_kinks_of_rows(nodes, d, sums);
}

/// Highway's exponential is valid only within a range; other arguments use the standard library's.
void exponentiate(int count, double factor, double* row) {
  int k = 0;
  for (; k + lanes <= count; k += lanes) {
    const Reals x = hn::LoadU(reals, row + k);
    if (!hn::AllTrue(reals, hn::Lt(hn::Abs(x), hn::Set(reals, 700)))) break;
    hn::StoreU(hn::Mul(hn::Set(reals, factor), hn::Exp(reals, x)), reals, row + k);
  }
  for (; k < count; ++k) row[k] = factor * std::exp(row[k]);
}

void resample(int count, const Resampling& from, double* row) {
  constexpr int points = Resampling::points;
  constexpr hn::RebindToSigned<decltype(reals)> integers;
  const Resampling own = from;  // which the stores cannot change
  for (int j = 0; j < count; j += lanes) {
    const Reals position = hn::MulAdd(hn::Log(reals, hn::LoadU(reals, row + j)),
                                      hn::Set(reals, own.per_spacing), hn::Set(reals, own.origin));
    const Reals inside = hn::Min(hn::Max(position, hn::Zero(reals)), hn::Set(reals, own.last));
    const Reals cell = hn::Floor(inside);
    const auto nodes = hn::ConvertTo(integers, cell);
    Reals differences[points];
    for (int k = 0; k < points; ++k)
      differences[k] = hn::GatherIndex(reals, own.values + k - (points / 2 - 1), nodes);
    for (int order = 1; order < points; ++order) {
      for (int k = points - 1; k >= order; --k)
        differences[k] = hn::Sub(differences[k], differences[k - 1]);
    }
    Reals value = differences[points - 1];
    for (int k = points - 2; k >= 0; --k) {
      const Reals distance = hn::Add(hn::Sub(inside, cell), hn::Set(reals, 0.5 * points - 1 - k));
      value = hn::MulAdd(value, hn::Mul(distance, hn::Set(reals, 1.0 / (k + 1))), differences[k]);
    }
    hn::StoreU(value, reals, row + j);
  }
}

VectorUnit this_unit() {
  return {target_name(HWY_TARGET, lanes),
          convolve<3>,
          convolve<gaussian_taps>,
          convolve_twice<3>,
          convolve_twice<gaussian_taps>,
          add_magnitude,
          reflect,
          step_american,
          correct_kinks,
          correct_kinks_of_rows,
          exponentiate,
          resample};
}

}  // namespace
}  // namespace yoke::pricing::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::pricing::cpu {

const std::vector<VectorUnit>& vector_units() {
  static const std::vector<VectorUnit> supported = YOKE_CALL_EACH_VERSION(this_unit);
  return supported;
}

}  // namespace yoke::pricing::cpu
#endif
