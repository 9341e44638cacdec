#pragma once

#include "pricing/grid.hpp"
#include "pricing/kink.hpp"

namespace yoke::pricing {

/// The passes of a sweep, for threads that divide the nodes. `Threads::each(begin, end, body)`
/// calls `body` for those nodes in any order, and returns when all threads have finished.
template <class Threads>
struct NodeByNode : Threads {
  template <int taps>
  YOKE_HOST_DEVICE void expect(int nodes, const Stencil<taps>& stencil, const double* value,
                               double* mean) const {
    this->each(0, nodes, [&](int j) { mean[j] = dot<taps>(stencil.mean, value + j); });
  }

  template <int taps>
  YOKE_HOST_DEVICE void expect(int nodes, const Stencil<taps>& stencil, const double* value,
                               const double* forecast, double* mean, double* cash) const {
    const auto from = [&](const double* hedged, int j) {
      const double expected = dot<taps>(stencil.mean, value + j);
      cash[j] = dot<taps>(stencil.cash, hedged + j);
      mean[j] = expected;
    };
    // If both are the same row, this lets the compiler load it once.
    if (forecast == value) return this->each(0, nodes, [&](int j) { from(value, j); });
    this->each(0, nodes, [&](int j) { from(forecast, j); });
  }

  YOKE_HOST_DEVICE void exponentiate(int count, double* row) const {
    this->each(0, count, [&](int j) { row[j] = std::exp(row[j]); });
  }

  /// sum = base + weight |d|
  YOKE_HOST_DEVICE void add_magnitude(int nodes, const double* base, double weight, const double* d,
                                      double* sum) const {
    this->each(0, nodes, [&](int j) { sum[j] = base[j] + weight * std::fabs(d[j]); });
  }

  /// gain = obstacle - value, and then value = max(value, obstacle)
  YOKE_HOST_DEVICE void reflect(int nodes, const Obstacle& obstacle, const double* level,
                                double* value, double* gain) const {
    this->each(0, nodes, [&](int j) {
      const double moneyness = level[j] * obstacle.growth - obstacle.shift;
      const double payoff = std::fmax(obstacle.up * moneyness, obstacle.down * moneyness);
      const double held = value[j];
      gain[j] = payoff - held;
      value[j] = std::fmax(held, payoff);
    });
  }

  /// Corrects `sum`, which holds weight max(d, 0), for its kinks.
  YOKE_HOST_DEVICE void correct_kinks(int nodes, const double* d, double weight,
                                      double* sum) const {
    this->each(0, nodes, [&](int j) {
      const double term = kink_term_at(d, j, nodes);
      if (term != 0) sum[j] += weight * term;
    });
  }

 private:
  template <int taps>
  static YOKE_HOST_DEVICE double dot(const double* weights, const double* centre) {
    double sum = negligible;
    for (int k = 0; k < taps; ++k) sum += weights[k] * centre[k - taps / 2];
    return sum;
  }
};

}  // namespace yoke::pricing
