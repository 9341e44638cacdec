#pragma once

// Paths that step through the dates of a fit.
//
// From each date to the next, the driver is replaced by its tangent at the fitted y and z:
// income + growth y + dot(tilt, z). That linear equation is solved exactly. The growth is a
// discount rate, and by Girsanov's theorem the tilt is a drift.
//
// The `Worker` here moves `width` paths in lockstep, and its `Real` has a value for each. Beside
// the components and reductions of paths.hpp, it has
//
//   vector()                          a new `Vector`
//   mean(real), any(real)             over the paths
//   is_first_path()
//   draw_normals(noise, v)
//   has_formulas(), coefficients(t, x, drift, volatility)
//   features(t, x, features), gradient(t, x, slopes, gradient), evaluate(network, features, slopes)
//   tangent(t, x, y, z, growth, tilt) returns the driver, and sets its slopes
//   is_autonomous()                   whether the driver is free of t and x

#include "bsde/sampling/paths.hpp"

namespace yoke::bsde {

template <class Worker>
using RealOf = typename Worker::Real;  // NOLINT(readability-redundant-typename): C++17

/// Euler's steps from one date to the next.
struct Resolution {
  int steps = 1;
  /// Each step sums this many normals, so that it follows the same path as finer steps.
  int draws = 1;
};

template <class Worker>
YOKE_HOST_DEVICE RealOf<Worker> dot(Worker& worker, const VectorOf<Worker>& a,
                                    const VectorOf<Worker>& b, VectorOf<Worker>& scratch) {
  for (int c = 0; c < worker.size(); ++c) scratch[c] = a[c] * b[c];
  return worker.template reduce<Op::add>(scratch);
}

/// Sets `normals` to the scaled sum of `count` of the draws that follow a date.
template <class Worker>
YOKE_HOST_DEVICE void sum_draws(Worker& worker, const Noise& noise, int date, int first, int count,
                                VectorOf<Worker>& normals, VectorOf<Worker>& scratch) {
  worker.draw_normals(noise.child(date).child(first), normals);
  for (int k = 1; k < count; ++k) {
    worker.draw_normals(noise.child(date).child(first + k), scratch);
    for (int c = 0; c < worker.size(); ++c) normals[c] += scratch[c];
  }
  const double scale = (date == noise.mirrored_date ? -1 : 1) / std::sqrt(1.0 * count);
  for (int c = 0; scale != 1 && c < worker.size(); ++c) normals[c] = normals[c] * scale;
}

template <class Worker>
class Path {
 public:
  using Real = RealOf<Worker>;
  using Vector = VectorOf<Worker>;

  /// Starts at x0.
  YOKE_HOST_DEVICE Path(Worker& worker, const Forward& forward)
      : worker_(worker), forward_(forward) {
    for (int c = 0; c < worker.size(); ++c) {
      const int i = worker.index(c);
      z[c] = 0;
      volatility_[c] = forward.volatility[i];
      drift_[c] = forward.drift[i] +
                  (forward.is_geometric ? 0.5 * forward.volatility[i] * forward.volatility[i] : 0);
    }
    restart();
  }

  YOKE_HOST_DEVICE void restart() {
    start(worker_, forward_, x);
    discount = 1;
    income = 0;
  }

  /// Sets y and the gradient from the fit of that date.
  YOKE_HOST_DEVICE void read(const Date& date) {
    Real features[max_features];
    Real slopes[max_features];
    worker_.features(date.time, x, features);
    y = worker_.evaluate(date.fit, features, slopes);
    y = operate<Op::min>(operate<Op::max>(y, date.fit.low, 0), date.fit.high, 0);
    worker_.gradient(date.time, x, slopes, gradient);
  }

  /// Sets z from the gradient, with the volatility at time t.
  YOKE_HOST_DEVICE void find_z(double t) {
    if (worker_.has_formulas()) worker_.coefficients(t, x, drift_, volatility_);
    for (int c = 0; c < worker_.size(); ++c) {
      z[c] = gradient[c] * volatility_[c];
      if (forward_.is_geometric) z[c] = z[c] * x[c];
    }
  }

  /// Moves from date n to the next, with the tangent at y and the gradient's z. Time enters at the
  /// middle of each step, so that a jump on a date counts on the right side.
  YOKE_HOST_DEVICE void advance(const Date* dates, int n, const Noise& noise,
                                const Resolution& resolution) {
    const double h = dates[n].length / resolution.steps;
    if (worker_.uses_z()) find_z(dates[n].time + 0.5 * h);
    for (int c = 0; c < worker_.size(); ++c) shock[c] = 0;
    Real factor = 1;
    Real paid = 0;
    for (int step = 0; step < resolution.steps; ++step) {
      const double t = dates[n].time + (step + 0.5) * h;
      if (step == 0 || !worker_.is_autonomous()) linearize(t, h, factor, paid);
      income += discount * paid;
      discount = discount * factor;
      sum_draws(worker_, noise, n, step * resolution.draws, resolution.draws, normals_, scratch_);
      move(t, h, worker_.uses_z());
    }
  }

  /// Spreads x as time h would, but with no drift.
  YOKE_HOST_DEVICE void scatter(double t, double h, const Noise& noise) {
    const Vector from = x;
    for (int c = 0; c < worker_.size(); ++c) shock[c] = 0;
    worker_.draw_normals(noise, normals_);
    move(t, h, false);
    for (int c = 0; c < worker_.size(); ++c) x[c] = from[c] + shock[c];
  }

  /// What the gradient gained over the last `advance`. Its mean is 0.
  YOKE_HOST_DEVICE Real hedge() { return dot(worker_, gradient, shock, scratch_); }

 private:
  /// Over time h, a later value is worth `factor` times as much, plus `paid`.
  YOKE_HOST_DEVICE void linearize(double t, double h, Real& factor, Real& paid) {
    Real growth;
    Real rate = worker_.tangent(t, x, y, z, growth, tilt_);
    rate = rate - growth * y;
    if (worker_.uses_z()) rate = rate - dot(worker_, tilt_, z, scratch_);
    const Real exponent = growth * h;
    factor = operate<Op::exp>(exponent, 0, 0);
    const Real is_small = operate<Op::less>(exponent * exponent, 1e-10, 0);
    paid = rate * h * operate<Op::choose>(is_small, 1 + 0.5 * exponent, (factor - 1) / exponent);
  }

  /// Euler's step, in the logarithm if X is geometric. It is exact for constant coefficients.
  YOKE_HOST_DEVICE void move(double t, double h, bool is_tilted) {
    if (worker_.has_formulas()) worker_.coefficients(t, x, drift_, volatility_);
    mix(worker_, forward_.correlate, normals_);
    const double root_h = std::sqrt(h);
    for (int c = 0; c < worker_.size(); ++c) {
      const Real deviation = volatility_[c] * root_h;
      const Real trend = (is_tilted ? drift_[c] + tilt_[c] * volatility_[c] : drift_[c]) * h;
      if (forward_.is_geometric) {
        const Real moved =
            x[c] * operate<Op::exp>(deviation * (normals_[c] - 0.5 * deviation), 0, 0);
        shock[c] += moved - x[c];
        x[c] = moved * operate<Op::exp>(trend, 0, 0);
      } else {
        const Real change = deviation * normals_[c];
        shock[c] += change;
        x[c] += trend + change;
      }
    }
  }

  Worker& worker_;
  const Forward& forward_;
  Vector drift_ = worker_.vector();
  Vector volatility_ = worker_.vector();
  Vector tilt_ = worker_.vector();
  Vector normals_ = worker_.vector();
  Vector scratch_ = worker_.vector();

 public:
  Vector x = worker_.vector();
  Vector shock = worker_.vector();  ///< the martingale part of x's move since the last date
  Real y = 0;
  Vector gradient = worker_.vector();
  Vector z = worker_.vector();
  /// A value v now is worth discount * v + income at the path's start.
  Real discount = 1;
  Real income = 0;
};

/// Whether exercise at that payoff can be optimal.
template <class Real>
YOKE_HOST_DEVICE Real is_candidate(const Date& date, const Real& payoff) {
  return date.skips_zero ? 1 - operate<Op::equal>(payoff, 0, 0) : Real(1);
}

/// The fit's policy. A payoff that is NaN is taken, so that it shows in the result.
template <class Real>
YOKE_HOST_DEVICE Real is_exercised(const Date& date, const Real& payoff, const Real& held) {
  return is_candidate(date, payoff) * (1 - operate<Op::less>(payoff, held, 0));
}

template <class Worker>
YOKE_HOST_DEVICE RealOf<Worker> final_payoff(Worker& worker, const Date& last,
                                             const VectorOf<Worker>& x) {
  const RealOf<Worker> terminal = worker.terminal(x);
  if (last.exercise == Date::Exercise::never) return terminal;
  return operate<Op::max>(worker.obstacle(last.time, x), terminal, 0);
}

}  // namespace yoke::bsde
