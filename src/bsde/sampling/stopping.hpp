#pragma once

// The paths of regression Monte Carlo (Longstaff and Schwartz). A path is exercised where its
// payoff is no less than a fit to the value of going on.

#include "bsde/sampling/paths.hpp"

namespace yoke::bsde {

/// 1 at the money, a half at a typical payoff, and 0 far beyond. An option's time value fades in
/// the same way, which no polynomial in the payoff does.
YOKE_PORTABLE double closeness(const Date& date, double payoff) {
  return date.typical_payoff / (date.typical_payoff + std::fabs(payoff));
}

/// The fit's terms, from the features: the payoff, the three largest components, their mean, the
/// smallest, and the terminal value where the drift alone would take the path. The last tells apart
/// components whose drifts differ. Those are as many in any dimension.
template <class Real>
YOKE_PORTABLE void fill_basis(const Date& date, const Real* features, double* basis) {
  double f[feature_count];
  for (int k = 0; k < feature_count; ++k) f[k] = (features[k] - date.centres[k]) * date.scales[k];
  const double g = f[0];
  const double second = f[2];
  const double third = f[3];
  const double mean = f[4];
  const double drifted = f[6];
  const double u = 2 * closeness(date, features[0]) - 1;
  // clang-format off
  const double terms[basis_size] = {
      1, g, u, u * u, u * u * u, g * g, u * u * u * u,
      second, g * second, second * second,
      g * g * second, g * second * second, second * second * second,
      drifted, g * drifted, drifted * drifted, u * drifted,
      third, g * third, second * third, third * third,
      mean, g * mean, mean * mean,
      f[1], g * f[1], f[1] * f[1],
      f[5], g * f[5], f[5] * f[5]};
  // clang-format on
  for (int k = 0; k < basis_size; ++k) basis[k] = terms[k];
}

YOKE_PORTABLE bool is_candidate(const Date& date, double payoff) {
  return payoff != 0 || !date.skips_zero;
}

template <class Real>
YOKE_PORTABLE bool is_exercised(const Date& date, const Real* features) {
  double basis[basis_size];
  fill_basis(date, features, basis);
  double held = 0;
  for (int k = 0; k < basis_size; ++k) held += date.weights[k] * basis[k];
  return features[0] >= held;
}

template <class Worker>
class Stopping {
 public:
  using Vector = VectorOf<Worker>;

  YOKE_PORTABLE Stopping(Worker& worker, const Job& job) : worker_(worker), job_(job) {}

  YOKE_PORTABLE void run(int chunk) {
    if (job_.kind == Job::Kind::record) {
      for (std::int64_t k = chunk; k < job_.count; k += job_.chunks) record(k);
    } else {
      sum_chunk(worker_, job_, chunk,
                [&](Stream stream, Vector& z) { return exercise(stream, z); });
    }
  }

 private:
  YOKE_PORTABLE void record(std::int64_t path) {
    const Stream stream = job_.stream.child(job_.first + path);
    Vector x;
    start(worker_, job_.forward, x);
    double walk = 0;
    for (int date = 0; date < job_.dates; ++date) {
      Vector noise;
      double features[feature_count] = {step_to(date, stream, x, noise)};
      if (is_candidate(job_.policy[date], features[0])) describe(date, x, features);
      walk += worker_.template reduce<Op::add>(noise) / std::sqrt(1.0 * job_.forward.dimension);
      if (!worker_.is_leader()) continue;
      float* const kept = job_.records + (date * job_.count + path) * record_size;
      for (int k = 0; k < feature_count; ++k) kept[k] = static_cast<float>(features[k]);
      kept[feature_count] = static_cast<float>(walk);
    }
  }

  /// Today's value of following the policy on one path, less the baseline.
  YOKE_PORTABLE double exercise(Stream stream, Vector& z) {
    Vector x;
    start(worker_, job_.forward, x);
    double features[feature_count];
    Vector noise;
    int date = 0;
    for (;; ++date) {
      features[0] = step_to(date, stream, x, noise);
      if (date + 1 == job_.dates || std::isnan(features[0])) break;
      if (!is_candidate(job_.policy[date], features[0])) continue;
      describe(date, x, features);
      if (is_exercised(job_.policy[date], features)) break;
    }
    const Date& paid = job_.policy[date];
    const double value = paid.discount * features[0] + paid.income - job_.baseline;
    worker_.draw_normals(stream.child(0), noise);
    const double weight = value / std::sqrt(job_.policy[0].step);
    for (int c = 0; c < worker_.size(); ++c) z[c] += weight * noise[c];
    return value;
  }

  /// Moves x on to that date, and returns the payoff there.
  YOKE_PORTABLE double step_to(int date, Stream stream, Vector& x, Vector& noise) {
    worker_.draw_normals(stream.child(date), noise);
    advance(worker_, job_.forward, x, job_.policy[date].step, noise, x);
    const double payoff = worker_.obstacle(job_.policy[date].time, x);
    return date + 1 < job_.dates ? payoff : operate<Op::max>(payoff, worker_.terminal(x), 0);
  }

  YOKE_PORTABLE void describe(int date, const Vector& x, double* features) {
    const double least = worker_.template reduce<Op::min>(x);
    features[1] = worker_.template reduce<Op::max>(x);
    for (int rank = 2; rank <= 3; ++rank) {
      Vector below;
      for (int c = 0; c < worker_.size(); ++c) below[c] = x[c] < features[rank - 1] ? x[c] : least;
      features[rank] = worker_.template reduce<Op::max>(below);
    }
    features[4] = worker_.template reduce<Op::add>(x) / job_.forward.dimension;
    features[5] = least;
    features[6] = job_.has_unlike_drifts ? drifted_terminal(date, x) : 0;
  }

  YOKE_PORTABLE double drifted_terminal(int date, const Vector& x) {
    const Forward& forward = job_.forward;
    const double left = forward.horizon - job_.policy[date].time;
    Vector end;
    for (int c = 0; c < worker_.size(); ++c) end[c] = forward.drift[worker_.index(c)] * left;
    apply_move(worker_, forward, x, end, end);
    return worker_.terminal(end);
  }

  Worker& worker_;
  const Job& job_;
};

}  // namespace yoke::bsde
