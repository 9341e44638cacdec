#pragma once

#include "pricing/grid.hpp"
#include "pricing/interpolation.hpp"
#include "pricing/kink.hpp"

namespace yoke::pricing {

/// A thread takes this many neighbouring nodes at once. They share their loads, their chains of
/// arithmetic overlap, and an odd stride has no conflicts between the banks of shared memory.
inline constexpr int nodes_at_once = 3;

/// The passes of a sweep, for threads that divide the nodes. `Threads::each(begin, end, body)`
/// calls `body` for those indices in any order, and returns when all threads have finished.
template <class Threads>
struct NodeByNode : Threads {
  template <int taps>
  YOKE_HOST_DEVICE void expect(int nodes, const Stencil<taps>& stencil, const double* value,
                               double* mean) const {
    map(
        nodes, [&](int j) { return dot<taps>(stencil.mean, value + j); },
        [&](int j, double expected) { mean[j] = expected; });
  }

  template <int taps>
  YOKE_HOST_DEVICE void expect(int nodes, const Stencil<taps>& stencil, const double* value,
                               const double* forecast, double* mean, double* cash) const {
    const auto from = [&](const double* hedged) {
      map(
          nodes,
          [&](int j) {
            return Pair{dot<taps>(stencil.mean, value + j), dot<taps>(stencil.cash, hedged + j)};
          },
          [&](int j, Pair found) {
            mean[j] = found.first;
            cash[j] = found.second;
          });
    };
    // If both are the same row, this lets the compiler load it once.
    if (forecast == value) return from(value);
    from(forecast);
  }

  YOKE_HOST_DEVICE void exponentiate(int count, double factor, double* row) const {
    this->each(0, count, [&](int j) { row[j] = factor * std::exp(row[j]); });
  }

  /// Replaces each price by the value there.
  YOKE_HOST_DEVICE void resample(int count, const Resampling& from, double* row) const {
    this->each(0, count, [&](int j) {
      const double position = from.origin + std::log(row[j]) * from.per_spacing;
      const double inside = position < 0 ? 0 : position > from.last ? from.last : position;
      const int first = static_cast<int>(inside) - (Resampling::points / 2 - 1);
      row[j] = interpolate<Resampling::points>(from.values + first, 1, inside - first, 1).value;
    });
  }

  /// row = base + weight |d|, for each of `sums`
  template <int count>
  YOKE_HOST_DEVICE void add_magnitude(int nodes, const double* base, const double* d,
                                      const WeightedRow (&sums)[count]) const {
    map(
        nodes, [&](int j) { return Pair{base[j], std::fabs(d[j])}; },
        [&](int j, Pair found) {
          for (const WeightedRow& sum : sums) sum.row[j] = found.first + sum.weight * found.second;
        });
  }

  /// gain = obstacle - value, and then value = max(value, obstacle)
  YOKE_HOST_DEVICE void reflect(int nodes, const Obstacle& obstacle, const double* level,
                                double* value, double* gain) const {
    map(
        nodes,
        [&](int j) {
          const double moneyness = level[j] * obstacle.growth - obstacle.shift;
          return Pair{value[j], moneyness * (moneyness > 0 ? obstacle.up : obstacle.down)};
        },
        [&](int j, Pair found) {
          gain[j] = found.second - found.first;
          value[j] = found.first > found.second ? found.first : found.second;
        });
  }

  /// `expect`, `add_magnitude` and `reflect` in one pass, on a fixed grid.
  YOKE_HOST_DEVICE void step_american(int nodes, const Stencil<3>& stencil, double charge,
                                      const double* payoff, const double* from, double* to) const {
    map(
        nodes,
        [&](int j) {
          const double held =
              dot<3>(stencil.mean, from + j) + charge * std::fabs(dot<3>(stencil.cash, from + j));
          return held > payoff[j] ? held : payoff[j];
        },
        [&](int j, double value) { to[j] = value; });
  }

  /// Corrects each of `sums`, which holds weight max(d, 0), for its kinks.
  template <int count>
  YOKE_HOST_DEVICE void correct_kinks(int nodes, const double* d,
                                      const WeightedRow (&sums)[count]) const {
    this->each(0, groups_of(nodes), [&](int group) {
      const int first = group * nodes_at_once;
      unsigned signs = 0;
      for (int k = 0; k <= nodes_at_once; ++k) signs |= (d[first + k] < 0 ? 1U : 0U) << k;
      // Threads with a kink reach its terms together, wherever in their groups it lies.
      for (unsigned cells = (signs ^ signs >> 1) % (1U << nodes_at_once); cells != 0;
           cells &= cells - 1) {
        const int j = first + ((cells & 1) != 0 ? 0 : (cells & 2) != 0 ? 1 : 2);
        if (has_kink(d, j, nodes)) correct_kink(nodes, d, j, sums);
      }
    });
  }

 private:
  static_assert(nodes_at_once == 3, "`correct_kinks` counts to three");

  struct Pair {
    double first;
    double second;
  };

  static YOKE_HOST_DEVICE int groups_of(int nodes) {
    return (nodes + nodes_at_once - 1) / nodes_at_once;
  }

  /// Calls `store(j, find(j))` for each node. `find` may also be called for two in the margin.
  template <class Find, class Store>
  YOKE_HOST_DEVICE void map(int nodes, Find find, Store store) const {
    this->each(0, groups_of(nodes), [&](int group) {
      const int first = group * nodes_at_once;
      decltype(find(0)) found[nodes_at_once];
      for (int k = 0; k < nodes_at_once; ++k) found[k] = find(first + k);
      for (int k = 0; k < nodes_at_once; ++k) {
        if (k == 0 || first + k < nodes) store(first + k, found[k]);
      }
    });
  }

  /// A node between two cells with kinks is written with the upper one.
  template <int count>
  static YOKE_HOST_DEVICE void correct_kink(int nodes, const double* d, int j,
                                            const WeightedRow (&sums)[count]) {
    const bool has_lower = has_kink(d, j - 1, nodes);
    const bool has_upper = has_kink(d, j + 1, nodes);
    KinkTerms terms = kink_terms(d, j);
    if (has_lower) terms.left += kink_terms(d, j - 1).right;
    for (const WeightedRow& sum : sums) {
      sum.row[j] += sum.weight * terms.left;
      if (!has_upper) sum.row[j + 1] += sum.weight * terms.right;
    }
  }

  template <int taps>
  static YOKE_HOST_DEVICE double dot(const double* weights, const double* centre) {
    double sum = negligible;
    for (int k = 0; k < taps; ++k) sum += weights[k] * centre[k - taps / 2];
    return sum;
  }
};

}  // namespace yoke::pricing
