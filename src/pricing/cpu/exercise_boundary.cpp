// With t the time left, d(s) = (ln(B(t) / B(t - s)) + (r - q - vol^2 / 2) s) / (vol sqrt s), and d0
// the same at s = t with the strike for B(0), the boundary is a fixed point of B = N / D, where
//
//   N = exp(-r t) Phi(d0) + r integral from 0 to t of exp(-r s) Phi(d(s)) ds,
//
// and D is the same with q for r and d + vol sqrt s for d. A vector holds several nodes.

#include "pricing/cpu/exercise_boundary.hpp"

// Included first, so that they are not compiled for a specific instruction set.
#include <algorithm>
#include <cmath>

#include "core/simd.hpp"
#include "pricing/cpu/boundary_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pricing/cpu/exercise_boundary.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// after highway.h
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace yoke::pricing::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> tag;
constexpr int lanes = static_cast<int>(hn::MaxLanes(tag));
using Vector = hn::Vec<decltype(tag)>;

HWY_INLINE Vector all(double x) {
  return hn::Set(tag, x);
}

HWY_INLINE Vector load(const double* from) {
  return hn::LoadU(tag, from);
}

HWY_INLINE double sum_of(Vector v) {
  return hn::GetLane(hn::SumOfLanes(tag, v));
}

/// Replaces each d by Phi(d). One alone would wait for its own chain of products.
template <int count>
HWY_INLINE void take_probabilities(const NormalTail& table, Vector (&d)[count]) {
  Vector x[count];
  Vector root[count];
  for (int v = 0; v < count; ++v) {
    x[v] = hn::Min(hn::MulSub(hn::Abs(d[v]), all(2 / NormalTail::limit), all(1)), all(1));
    root[v] = all(table.coefficients.back());
  }
#pragma GCC unroll 32
  for (int k = NormalTail::terms - 2; k >= 0; --k) {
    for (int v = 0; v < count; ++v) root[v] = hn::MulAdd(root[v], x[v], all(table.coefficients[k]));
  }
  for (int v = 0; v < count; ++v) {
    Vector tail = hn::IfThenElseZero(hn::Lt(x[v], all(1)), root[v]);
    for (int k = 0; k < 4; ++k) tail = tail * tail;
    d[v] = hn::IfThenElse(hn::Lt(d[v], hn::Zero(tag)), tail, all(1) - tail);
  }
}

HWY_INLINE Vector density(Vector d) {
  const Vector size = hn::Min(hn::Abs(d), all(NormalTail::limit));
  return hn::IfThenElseZero(hn::Lt(size, all(NormalTail::limit)),
                            all(0.3989422804014327) * hn::Exp(tag, all(-0.5) * size * size));
}

/// The depths at `count` vectors of points, `stride` apart. Their squares are the smoother, so
/// those are interpolated.
template <int count>
HWY_INLINE void depths_at(const Interpolation& points, int first, std::ptrdiff_t stride,
                          const double* squares, Vector (&depths)[count]) {
  for (Vector& depth : depths) depth = hn::Zero(tag);
  const double* weights = &points.weights[first];
  for (int node = 0; node < points.nodes; ++node, weights += points.count) {
    for (int v = 0; v < count; ++v)
      depths[v] = hn::MulAdd(load(weights + v * stride), all(squares[node]), depths[v]);
  }
  for (Vector& depth : depths) depth = hn::Sqrt(hn::Max(depth, hn::Zero(tag)));
}

HWY_INLINE Vector depth_at(const Interpolation& points, int first, const double* squares) {
  Vector depth[1];
  depths_at(points, first, 0, squares, depth);
  return depth[0];
}

using NodeArray = std::array<double, ExerciseBoundary::max_nodes>;

NodeArray squares_of(const ExerciseBoundary& boundary) {
  NodeArray squares;
  for (std::size_t k = 0; k < squares.size(); k += lanes)
    hn::StoreU(load(&boundary.depths[k]) * load(&boundary.depths[k]), tag, &squares[k]);
  return squares;
}

/// What the terms of N and D keep from one iteration to the next. Those of d0 come last.
class FixedPoint {
 public:
  FixedPoint(const UnitPut& put, const BoundaryLevel& level, double log_limit)
      : level_(level), log_limit_(log_limit), has_yield_(put.yield != 0) {
    const double drift = put.rate - put.yield - 0.5 * put.volatility * put.volatility;
    const double root_maturity = std::sqrt(put.maturity);
    const double per_deviation = 1 / (put.volatility * root_maturity);
    for (int k = 0; k < (level.points + 1) * level.nodes; k += lanes) {
      const Vector root = load(&level.root_times[k]) * all(root_maturity);
      const Vector time = root * root;
      const bool is_last = k >= level.points * level.nodes;
      const auto weight = [&](double rate) {
        const Vector discount = hn::Exp(tag, all(-rate) * time);
        return is_last ? discount : discount * all(rate * put.maturity) * load(&level.widths[k]);
      };
      const Vector deviation = all(put.volatility) * root;
      hn::StoreU(deviation, tag, &deviation_[k]);
      hn::StoreU(all(per_deviation) * load(&level.per_root_times[k]), tag, &per_deviation_[k]);
      hn::StoreU(all(drift) * time, tag, &drift_[k]);
      hn::StoreU(weight(put.rate), tag, &interest_[k]);
      hn::StoreU(has_yield_ ? weight(put.yield) : all(is_last ? 1 : 0), tag, &yield_[k]);
    }
  }

  void iterate(ExerciseBoundary& boundary) const {
    const NormalTail& table = normal_tail_table();
    const NodeArray squares = squares_of(boundary);
    const double today = boundary.depths[level_.nodes - 1];
    const int stride = level_.nodes;
    Vector change = hn::Zero(tag);
    for (int node = 0; node < level_.nodes; node += lanes) {
      const Vector depth = load(&boundary.depths[node]);
      Vector numerator = all(1e-300);
      Vector denominator = all(1e-300);
      for (int point = 0; point <= level_.points; point += group) {
        const int first = point * stride + node;
        const bool is_last = point + group > level_.points;
        Vector d[group];
        depths_at(level_.at_points, first, stride, squares.data(), d);
        if (is_last) d[group - 1] = all(log_limit_);
        Vector both[2 * group];
        for (int v = 0, k = first; v < group; ++v, k += stride) {
          both[v] = d[v] = (d[v] - depth + load(&drift_[k])) * load(&per_deviation_[k]);
          both[group + v] = d[v] + load(&deviation_[k]);
        }
        if (has_yield_ || is_last) {
          take_probabilities(table, both);
          add_terms(interest_, first, both, numerator);
          add_terms(yield_, first, both + group, denominator);
        } else {
          take_probabilities(table, d);
          add_terms(interest_, first, d, numerator);
        }
      }
      const Vector ratio = hn::Min(hn::Max(denominator / numerator, all(1e-300)), all(1e300));
      const Vector next = hn::Max(all(log_limit_) + hn::Log(tag, ratio), hn::Zero(tag));
      // A node's weight in the premium grows about as the square root of its time.
      change = hn::MulAdd(hn::Abs(next - depth),
                          load(&level_.root_times[level_.points * level_.nodes + node]), change);
      hn::StoreU(next, tag, &boundary.depths[node]);
    }
    boundary.change = 2 * sum_of(change) / level_.nodes;
    boundary.change_today = std::abs(boundary.depths[level_.nodes - 1] - today);
  }

 private:
  static constexpr int group = BoundaryLevel::points_at_once;
  using Row =
      std::array<double, std::size_t{BoundaryLevel::max_points + 1} * ExerciseBoundary::max_nodes>;

  HWY_INLINE void add_terms(const Row& weights, int first, const Vector* probabilities,
                            Vector& sum) const {
    for (int v = 0; v < group; ++v)
      sum = hn::MulAdd(load(&weights[first + v * level_.nodes]), probabilities[v], sum);
  }

  const BoundaryLevel& level_;
  double log_limit_;
  bool has_yield_;
  alignas(64) Row deviation_;
  alignas(64) Row per_deviation_;
  alignas(64) Row drift_;
  alignas(64) Row interest_;
  alignas(64) Row yield_;
};

/// Joins the boundary's behaviour near maturity to that of the perpetual put.
void guess_boundary(const UnitPut& put, const BoundaryLevel& level, ExerciseBoundary& boundary) {
  const double variance = put.volatility * put.volatility;
  const double carry = put.rate - put.yield;
  const double drift = carry - 0.5 * variance;
  const double power = (drift + std::sqrt(drift * drift + 2 * put.rate * variance)) / variance;
  boundary.log_limit = carry < 0 ? std::log(put.rate / put.yield) : 0;
  const double perpetual = std::fmin(boundary.log_limit + std::log1p(1 / power), 30);
  const double steepness = variance / (25 * put.maturity * std::pow(carry + 0.01 * put.rate, 2));
  for (int node = 0; node < level.nodes; node += lanes) {
    const Vector root = load(&level.root_times[level.points * level.nodes + node]);
    const Vector spread = hn::Min(all(2) + all(steepness) / (root * root), all(1e5));
    const Vector early = root * all(std::sqrt(variance * put.maturity)) *
                         (carry < 0 ? all(0.64) : hn::Sqrt(hn::Log(tag, spread)));
    hn::StoreU(all(1.1 * perpetual) * early / (all(perpetual) + early), tag,
               &boundary.depths[node]);
  }
}

void refine(const UnitPut& put, double enough, ExerciseBoundary& boundary) {
  constexpr int max_iterations = 40;
  const BoundaryLevel& level = boundary_level(++boundary.level);
  if (boundary.level == 0) {
    guess_boundary(put, level, boundary);
  } else {
    const NodeArray squares = squares_of(boundary);
    for (int node = 0; node < level.nodes; node += lanes)
      hn::StoreU(depth_at(level.from_coarser, node, squares.data()), tag, &boundary.depths[node]);
  }
  const FixedPoint fixed_point(put, level, boundary.log_limit);
  for (int k = 0; k < max_iterations; ++k) {
    fixed_point.iterate(boundary);
    if (!(boundary.change > enough)) break;
  }
  boundary.log_today = boundary.log_limit - boundary.depths[level.nodes - 1];
}

/// The integral of r exp(-r s) Phi(-d) - q S exp(-q s) Phi(-d - vol sqrt s), with the spot S for
/// B(t) in d, and its derivatives.
Jet premium(const UnitPut& put, const ExerciseBoundary& boundary, double log_spot) {
  const BoundaryLevel& level = boundary_level(boundary.level);
  const NormalTail& table = normal_tail_table();
  const NodeArray squares = squares_of(boundary);
  const double drift = put.rate - put.yield - 0.5 * put.volatility * put.volatility;
  const double income = put.yield * std::exp(log_spot);
  Vector value = hn::Zero(tag);
  Vector slope = hn::Zero(tag);
  Vector curve = hn::Zero(tag);
  for (int k = 0; k < level.for_premium.count; k += lanes) {
    const Vector root = load(&level.premium_root_times[k]) * all(std::sqrt(put.maturity));
    const Vector time = root * root;
    const Vector width = load(&level.premium_widths[k]) * all(put.maturity);
    const Vector per_deviation = all(1 / put.volatility) / root;
    const Vector d = (depth_at(level.for_premium, k, squares.data()) +
                      hn::MulAdd(all(drift), time, all(log_spot - boundary.log_limit))) *
                     per_deviation;
    const Vector shifted = hn::MulAdd(all(put.volatility), root, d);
    Vector exercised[] = {hn::Neg(d), hn::Neg(shifted)};
    take_probabilities(table, exercised);
    const Vector interest = width * all(put.rate) * hn::Exp(tag, all(-put.rate) * time);
    Vector net_density = interest * density(d) * per_deviation;
    value = hn::MulAdd(interest, exercised[0], value);
    if (income != 0) {
      const Vector yield = width * all(income) * hn::Exp(tag, all(-put.yield) * time);
      const Vector lost = yield * exercised[1];
      const Vector lost_density = yield * density(shifted) * per_deviation;
      value = value - lost;
      slope = slope - lost;
      curve = curve + lost_density;
      net_density = net_density - lost_density;
    }
    slope = slope - net_density;
    curve = hn::MulAdd(net_density, hn::MulAdd(d, per_deviation, all(1)), curve);
  }
  return {sum_of(value), sum_of(slope), sum_of(curve)};
}

}  // namespace
}  // namespace yoke::pricing::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace yoke::pricing::cpu {

void refine_boundary(const UnitPut& put, double enough, ExerciseBoundary& boundary) {
  YOKE_BEST_VERSION(refine)(put, enough, boundary);
}

Jet exercise_premium(const UnitPut& put, const ExerciseBoundary& boundary, double log_spot) {
  return YOKE_BEST_VERSION(premium)(put, boundary, log_spot);
}

}  // namespace yoke::pricing::cpu
#endif
