#pragma once

// Multilevel Picard iteration (E, Hutzenthaler, Jentzen and Kruse). The nth iterate U(n) = (y, z)
// at (t, x) is a sum of n terms, of which term l is the mean of M^(n - l) samples of
//
//   l = 0:   g(X(T))
//   l = 1:   the integral over s of f(U(1))
//   l > 1:   the integral over s of f(U(l)) - f(U(l - 1)),
//
// with the iterates taken afresh at (s, X(s)). For z a sample is weighted by dW over its duration.

#include "bsde/sampling/paths.hpp"

namespace yoke::bsde {

inline constexpr int deepest_level = 6;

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

  /// The time elapsed is the square of the uniform `u`, as a share of all that is left: with times
  /// that were uniform themselves, the variance of z would be infinite.
  template <int bound>
  YOKE_PORTABLE double sample_driver(int level, Stream stream, double u, double t, const Vector& x,
                                     double weight, Vector& z, Below<bound> /*levels*/) {
    const double time = job_.forward.horizon - t;
    const double elapsed = time * u * u * (1 - 1e-9);
    Vector noise;
    Vector there;
    step(stream.child(0), x, elapsed, noise, there);
    double change = driver_at<bound - 1>(level, stream.child(1), t + elapsed, there);
    if (level > 1) change -= driver_at<bound - 1>(level - 1, stream.child(2), t + elapsed, there);
    const bool is_today = bound > deepest_level;
    if (is_today || worker_.uses_z()) add_scaled(2 * weight * std::sqrt(time) * change, noise, z);
    return 2 * weight * time * u * change;
  }

  /// f(U(n)) at (t, x), for n up to `most`.
  template <int most>
  YOKE_PORTABLE_OUTLINED double driver_at(int n, Stream stream, double t, const Vector& x) {
    Vector z;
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
    return driver(t, x, y, z);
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
    const double scale = worker_.uses_z() ? 1 / ((samples - 1) * std::sqrt(time)) : 0;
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
