#include "bsde/cpu/vector_unit.hpp"

// These come first, so that no instruction set is in force for them.
#include <algorithm>
#include <bit>
#include <utility>

#include "bsde/kink.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bsde/cpu/vector_unit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::bsde::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, node_multiple> reals;
constexpr int lanes = static_cast<int>(hn::MaxLanes(reals));
using Reals = hn::Vec<decltype(reals)>;

/// Applies `stencils` sets of weights to one row. Loads that are not aligned are slow, and one
/// vector's last windows are the next one's first, so those are kept.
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
void mend_kinks(int nodes, const double* d, double weight, double* sum) {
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
      sum[j] += weight * terms.left;
      sum[j + 1] += weight * terms.right;
    }
  }
}

/// Highway's exponential and logarithm hold only within a range, so the library's take the rest.
template <Op op>
bool operate_on_lanes(const double* operand, double* result) {
  const Reals x = hn::LoadU(reals, operand);
  const auto is_in_range = hn::And(hn::Gt(x, hn::Set(reals, op == Op::exp ? -700 : 1e-300)),
                                   hn::Lt(x, hn::Set(reals, op == Op::exp ? 700 : 1e300)));
  if (!hn::AllTrue(reals, is_in_range)) return false;
  hn::StoreU(op == Op::exp ? hn::Exp(reals, x) : hn::Log(reals, x), reals, result);
  return true;
}

template <Op op>
void operate_on_row(int count, const double* a, const double* b, const double* c, double* result) {
  int first = 0;
  if constexpr (op == Op::exp || op == Op::log) {
    while (first + lanes <= count && operate_on_lanes<op>(a + first, result + first))
      first += lanes;
  }
#pragma omp simd
  for (int k = first; k < count; ++k) result[k] = operate<op>(a[k], b[k], c[k]);
}

template <int... k>
auto operations(std::integer_sequence<int, k...> /*ops*/) {
  return std::array{&operate_on_row<Op{k}>...};
}

template <Op op>
double reduce_by(int count, const double* values) {
  double result = neutral(op);
  int k = 0;
  if (count >= 2 * lanes) {
    Reals partial = hn::Set(reals, result);
    for (; k + lanes <= count; k += lanes) {
      const Reals next = hn::LoadU(reals, values + k);
      if constexpr (op == Op::add || op == Op::multiply) {
        partial = op == Op::add ? hn::Add(partial, next) : hn::Mul(partial, next);
      } else {
        const auto is_better = op == Op::min ? hn::Lt(next, partial) : hn::Gt(next, partial);
        partial = hn::IfThenElse(hn::Or(is_better, hn::IsNaN(next)), next, partial);
      }
    }
    double each[lanes];
    hn::StoreU(partial, reals, each);
    for (const double value : each) result = operate<op>(result, value, 0);
  }
  for (; k < count; ++k) result = operate<op>(result, values[k], 0);
  return result;
}

double reduce(Op op, int count, const double* values) {
  if (op == Op::add) return reduce_by<Op::add>(count, values);
  if (op == Op::multiply) return reduce_by<Op::multiply>(count, values);
  return op == Op::min ? reduce_by<Op::min>(count, values) : reduce_by<Op::max>(count, values);
}

void draw_normals(Stream stream, int count, double* normals) {
  constexpr hn::CappedTag<float, 8> floats;
  constexpr int width = static_cast<int>(hn::MaxLanes(floats));
  const int pairs = (count + 1) / 2;
  // Two passes, so that no vector is loaded just after it was stored in pieces.
  float firsts[most_dimensions / 2 + width];
  float seconds[most_dimensions / 2 + width];
  const int whole_vectors = (pairs + width - 1) / width * width;
#pragma omp simd
  for (int k = 0; k < whole_vectors; ++k) {
    const Stream pair = stream.child(k);
    firsts[k] = pair.tail();
    seconds[k] = pair.angle();
  }
  for (int k = 0; k < pairs; k += width) {
    const auto log_tail = hn::Log(floats, hn::LoadU(floats, firsts + k));
    const auto radius = hn::Sqrt(hn::Mul(hn::Set(floats, -2), log_tail));
    const auto angle = hn::LoadU(floats, seconds + k);
    hn::StoreU(hn::Mul(radius, hn::Cos(floats, angle)), floats, firsts + k);
    hn::StoreU(hn::Mul(radius, hn::Sin(floats, angle)), floats, seconds + k);
  }
  for (int k = 0; k < pairs; ++k, normals += 2) {
    normals[0] = firsts[k];
    normals[1] = seconds[k];
  }
}

VectorUnit this_unit() {
  const char* const name = lanes == 1               ? "scalar"
                           : HWY_TARGET == HWY_AVX3 ? "AVX-512"
                                                    : hwy::TargetName(HWY_TARGET);
  return {name,
          convolve<3>,
          convolve<gaussian_taps>,
          convolve_twice<3>,
          convolve_twice<gaussian_taps>,
          add_magnitude,
          reflect,
          mend_kinks,
          operations(std::make_integer_sequence<int, op_count>()),
          reduce,
          draw_normals};
}

}  // namespace
}  // namespace yoke::bsde::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::bsde::cpu {

const std::vector<VectorUnit>& vector_units() {
  // Highway's own dispatch knows only the best; tests and comparisons need each.
  static const std::vector<VectorUnit> supported = [] {
    const std::pair<std::int64_t, VectorUnit (*)()> compiled[] = {
        {HWY_AVX3, HWY_CHOOSE_AVX3(this_unit)},
        {HWY_AVX2, HWY_CHOOSE_AVX2(this_unit)},
        {HWY_SSE4, HWY_CHOOSE_SSE4(this_unit)},
        {HWY_NEON, HWY_CHOOSE_NEON(this_unit)}};
    const std::int64_t usable = hwy::SupportedTargets() & (HWY_STATIC_TARGET - 1);
    std::vector<VectorUnit> units;
    for (const auto& [target, make] : compiled) {
      if (make != nullptr && (usable & target) != 0) units.push_back(make());
    }
    units.push_back(HWY_STATIC_DISPATCH(this_unit)());
    return units;
  }();
  return supported;
}

}  // namespace yoke::bsde::cpu
#endif
