#pragma once

// Multilevel Picard iteration (E, Hutzenthaler, Jentzen and Kruse). The nth iterate U(n) = (y, z)
// at (t, x) is a sum of n terms, of which term l is the mean of M^(n - l) samples of
//
//   l = 0:   g(X(T))
//   l = 1:   the integral over s of f(U(1))
//   l > 1:   the integral over s of f(U(l)) - f(U(l - 1)),
//
// with the iterates taken afresh at (s, X(s)). For z a sample is weighted by dW over its duration.
//
// The Jensen gap of level l is the integral of (f(U) + f(V)) / 2 - f((U + V) / 2), for independent
// copies U and V of U(l). It measures the bias that a nonlinear driver makes of their noise.

#include "bsde/sampling/paths.hpp"

namespace yoke::bsde {

inline constexpr int deepest_level = 6;

struct SampledTime {
  double elapsed;
  double weight;  ///< the reciprocal of the density of `elapsed`
};

/// The first of `count` increasing values that is above `bound`, or else the last.
YOKE_PORTABLE int first_above(const double* values, int count, double bound) {
  int first = 0;
  for (int last = count - 1; first < last;) {
    const int middle = (first + last) / 2;
    if (values[middle] > bound) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

/// A time between t and the horizon, from the uniform `u`. Its share of all that is left is the
/// square of a uniform: with times that were uniform themselves, the variance of z would be
/// infinite. If several pieces are left, half the samples are instead divided among those by their
/// shares, so that no event is too short to be seen.
YOKE_PORTABLE SampledTime sample_time(const Job& job, double t, double u) {
  constexpr double almost_one = 1 - 1e-12;
  const double left = job.forward.horizon - t;
  const double* const ends = job.piece_ends;
  const int first = first_above(ends, job.pieces, t);
  if (first + 1 == job.pieces) return {left * u * u * almost_one, 2 * left * u};

  const double* const shares = ends + job.pieces;
  const double past = first == 0 ? 0 : shares[first - 1];
  const double to_come = shares[job.pieces - 1] - past;
  const double place = past + (2 * u - 1) * to_come * almost_one;
  double elapsed = left * 4 * u * u * almost_one;
  const int piece =
      u < 0.5 ? first_above(ends, job.pieces, t + elapsed) : first_above(shares, job.pieces, place);
  const double begin = piece == first ? t : ends[piece - 1];
  const double before = piece == first ? past : shares[piece - 1];
  const double time_per_share = (ends[piece] - begin) / (shares[piece] - before);
  if (u >= 0.5) elapsed = begin - t + (place - before) * time_per_share;
  return {elapsed, 2 / (0.5 / std::sqrt(left * elapsed) + 1 / (to_come * time_per_share))};
}

template <class Worker>
class Picard {
 public:
  using Vector = VectorOf<Worker>;

  YOKE_PORTABLE Picard(Worker& worker, const Job& job) : worker_(worker), job_(job) {}

  /// Sums term `job.level` at today's point. Term 0 leaves out the baseline.
  YOKE_PORTABLE void run(int chunk) {
    Vector x;
    start(worker_, job_.forward, x);
    sum_chunk(worker_, job_, chunk, [&](Stream stream, Vector& z) {
      if (job_.level == 0) return sample_terminal(stream, x, z);
      return sample_driver(job_.level, stream, stream.child(3).uniform(), 0, x, 1, z,
                           Below<deepest_level + 1>{});
    });
  }

 private:
  /// A bound on the level, which ends the recursion at compile time: a GPU's stack is static.
  template <int bound>
  struct Below {};

  YOKE_PORTABLE double sample_terminal(Stream stream, const Vector& x, Vector& z) {
    Vector noise;
    Vector end;
    step(stream, x, job_.forward.horizon, noise, end);
    const double change = worker_.terminal(end) - job_.baseline;
    add_scaled(change / std::sqrt(job_.forward.horizon), noise, z);
    return change;
  }

  template <int bound>
  YOKE_PORTABLE double sample_driver(int level, Stream stream, double u, double t, const Vector& x,
                                     double weight, Vector& z, Below<bound> /*levels*/) {
    const SampledTime sampled = sample_time(job_, t, u);
    const double elapsed = sampled.elapsed;
    Vector noise;
    Vector there;
    step(stream.child(0), x, elapsed, noise, there);
    const bool is_today = bound > deepest_level;
    const auto integrand = [&](const Vector& point) {
      return weight * sampled.weight *
             (is_today && job_.is_jensen_gap
                  ? jensen_gap<bound - 1>(level, stream, t + elapsed, point)
                  : correction<bound - 1>(level, stream, t + elapsed, point));
    };
    const double change = integrand(there);
    if ((is_today || worker_.uses_z()) && elapsed > 0) {
      // An event that comes soon gives z much noise. The same sample at x takes most of it away.
      const bool is_soon = job_.pieces > 1 && elapsed < 0.05 * (job_.forward.horizon - t);
      add_scaled((is_soon ? change - integrand(x) : change) / std::sqrt(elapsed), noise, z);
    }
    return change;
  }

  /// f(U(n)) - f(U(n - 1)) at (t, x), or f(U(1)).
  template <int most>
  YOKE_PORTABLE double correction(int n, Stream stream, double t, const Vector& x) {
    Vector z;
    double y = iterate<most>(n, stream.child(1), t, x, z);
    const double last = driver(t, x, y, z);
    if (n == 1) return last;
    y = iterate<most>(n - 1, stream.child(2), t, x, z);
    return last - driver(t, x, y, z);
  }

  template <int most>
  YOKE_PORTABLE double jensen_gap(int n, Stream stream, double t, const Vector& x) {
    Vector mean_z;
    for (int c = 0; c < worker_.size(); ++c) mean_z[c] = 0;
    double mean_y = 0;
    double mean_f = 0;
    for (int copy = 1; copy <= 2; ++copy) {
      Vector z;
      const double y = iterate<most>(n, stream.child(copy), t, x, z);
      mean_y += 0.5 * y;
      add_scaled(0.5, z, mean_z);
      mean_f += 0.5 * driver(t, x, y, z);
    }
    return mean_f - driver(t, x, mean_y, mean_z);
  }

  /// U(n) at (t, x), for n up to `most`. Returns y, and sets z for independent noise.
  template <int most>
  YOKE_PORTABLE_OUTLINED double iterate(int n, Stream stream, double t, const Vector& x,
                                        Vector& z) {
    int samples = 1;
    for (int k = 0; k < n; ++k) samples *= job_.branching;
    double y = mean_terminal(stream.child(0), samples, t, x, z);
    if constexpr (most > 1) {
      for (int level = 1; level < n; ++level) {
        samples /= job_.branching;
        const double share = 1.0 / samples;
        for (int k = 0; k < samples; ++k) {
          const Stream own = stream.child(level).child(k);
          const double u = (k + own.child(3).uniform()) * share;  // one in each stratum
          y += sample_driver(level, own, u, t, x, share, z, Below<most>{});
        }
      }
    }
    return y;
  }

  // Each level of the recursion calls these, and one copy is quicker to compile.

  YOKE_PORTABLE_OUTLINED void step(Stream stream, const Vector& from, double time, Vector& noise,
                                   Vector& to) {
    worker_.draw_normals(stream, noise);
    advance(worker_, job_.forward, from, time, noise, to);
  }

  YOKE_PORTABLE_OUTLINED double driver(double t, const Vector& x, double y, Vector& z) {
    if (worker_.uses_z()) mix(worker_, job_.forward.to_hedge, z);
    return worker_.driver(t, x, y, z);
  }

  /// Term 0, where nearly all the time goes. Its own vectors can stay in registers. z is a sample
  /// covariance, which has far less noise than a plain mean of products.
  YOKE_PORTABLE_OUTLINED double mean_terminal(Stream stream, int samples, double t, const Vector& x,
                                              Vector& z) {
    const double time = job_.forward.horizon - t;
    Vector noises;
    Vector products;
    for (int c = 0; c < worker_.size(); ++c) noises[c] = products[c] = 0;
    double sum = 0;
    for (int k = 0; k < samples; ++k) {
      Vector noise;
      Vector end;
      worker_.draw_normals(stream.child(k), noise);
      advance(worker_, job_.forward, x, time, noise, end);
      const double g = worker_.terminal(end);
      sum += g;
      if (!worker_.uses_z()) continue;
      add_scaled(1, noise, noises);
      add_scaled(g, noise, products);
    }
    const double mean = sum / samples;
    const double scale = worker_.uses_z() && time > 0 ? 1 / ((samples - 1) * std::sqrt(time)) : 0;
    for (int c = 0; c < worker_.size(); ++c) z[c] = scale * (products[c] - mean * noises[c]);
    return mean;
  }

  YOKE_PORTABLE void add_scaled(double factor, const Vector& v, Vector& sum) {
    for (int c = 0; c < worker_.size(); ++c) sum[c] += factor * v[c];
  }

  Worker& worker_;
  const Job& job_;
};

}  // namespace yoke::bsde
