#pragma once

// The value V of a fit, and how far the solution Y can be from it.
//
// V is the value of the linear equation of stepping.hpp, under the fit's exercise policy. Y differs
// from it in two ways, and each is measured on outer paths, from which inner paths estimate V.
//
// - The policy is not optimal. V's martingale gives the dual bound of Andersen and Broadie.
// - The driver is not its tangent. To first order, Y - V is the discounted integral of their
//   difference at V and its Z, which is never negative for a convex driver.
//
// Noise from the inner paths can only widen either gap.

#include "bsde/sampling/stepping.hpp"

namespace yoke::bsde {

/// A sample of V just after date `first`, at x. The fit's gradient is a control variate.
template <class Worker>
YOKE_HOST_DEVICE_OUTLINED RealOf<Worker> follow(Worker& worker, const Job& job, int first,
                                                const VectorOf<Worker>& x, const Noise& noise,
                                                Resolution resolution, Date::Exercise least) {
  using Real = RealOf<Worker>;
  Path<Worker> path(worker, job.forward);
  path.x = x;
  Real is_held = 1;
  Real value = 0;
  const auto settle = [&](const Real& is_due, const Real& payoff) {
    value = operate<Op::choose>(is_due, path.income + path.discount * payoff, value);
    is_held = is_held - is_due;
  };
  for (int n = first; n < job.last_date; ++n) {
    const Date& date = job.dates[n];
    path.read(date);
    if (n > first && date.exercise >= least) {
      const Real payoff = worker.obstacle(date.time, path.x);
      settle(is_held * is_exercised(date, payoff, path.y), payoff);
      if (!worker.any(is_held)) return value;
    }
    const Real discount = path.discount;
    path.advance(job.dates, n, noise, resolution);
    if (job.is_hedged) path.income = path.income - discount * path.hedge();
  }
  settle(is_held, final_payoff(worker, job.dates[job.last_date], path.x));
  return value;
}

template <class Worker>
class Bounds {
 public:
  using Real = RealOf<Worker>;
  using Vector = VectorOf<Worker>;
  using Exercise = Date::Exercise;

  YOKE_HOST_DEVICE Bounds(Worker& worker, const Job& job) : worker_(worker), job_(job) {}

  /// Sums one chunk of the job.
  YOKE_HOST_DEVICE void run(int chunk) {
    for (int c = 0; c < worker_.size(); ++c) z_[c] = 0;
    const int batch = job_.batch();
    for (std::int64_t k = chunk; k * batch < job_.count; k += job_.chunks) {
      const std::int64_t first = job_.first + k * batch;
      if (job_.kind == Job::Kind::exercise_gap) {
        count(exercise_gap(job_.stream.child(first)));
      } else if (job_.kind == Job::Kind::driver_gap) {
        count(driver_gap(job_.stream.child(first), static_cast<int>(first % (job_.last_date + 1))));
      } else {
        for (int p = 0; p < batch; p += Worker::width) sample_value({job_.stream, first + p});
      }
    }
    // The means over the paths in lockstep become sums.
    const int paths = batch == 1 ? 1 : Worker::width;
    const int dimension = job_.forward.dimension;
    double* const sums = job_.sums + static_cast<std::int64_t>(chunk) * (moment_count + dimension);
    for (int k = 0; k < moment_count; ++k) {
      const double sum = paths * worker_.mean(moments_[k]);
      if (worker_.is_first_path() && worker_.is_leader()) sums[k] = sum;
    }
    for (int c = 0; c < worker_.size(); ++c) {
      const double sum = paths * worker_.mean(z_[c]);
      const int i = worker_.index(c);
      if (worker_.is_first_path() && i < dimension) sums[moment_count + i] = sum;
    }
  }

 private:
  /// V and its Z on a date.
  struct Estimate {
    Real y;
    Vector z;
  };

  YOKE_HOST_DEVICE void count(const Real& y) {
    moments_[0] += y;
    moments_[1] += y * y;
    moments_[2] += y * y * operate<Op::abs>(y, 0, 0);
  }

  /// V less the baseline, or the change in V that finer steps or more exercise dates make.
  YOKE_HOST_DEVICE void sample_value(const Noise& noise) {
    const Resolution fine{1 << job_.level};
    outer_.restart();
    Real y = follow(worker_, job_, 0, outer_.x, noise, fine, Exercise::on_fine_dates);
    const bool is_gain = job_.kind == Job::Kind::date_gain;
    const bool is_change = is_gain || job_.level > 0;
    if (is_change) {
      y = y - follow(worker_, job_, 0, outer_.x, noise,
                     is_gain ? fine : Resolution{fine.steps / 2, 2},
                     is_gain ? Exercise::always : Exercise::on_fine_dates);
    } else {
      y = y - job_.baseline;
    }
    count(y);
    weigh_by_noise(0, noise, fine.steps, y);
    if (!is_change) {
      outer_.read(job_.dates[0]);
      outer_.find_z(0.5 * job_.dates[0].length);
    }
    for (int c = 0; c < worker_.size(); ++c) z_[c] += weights_[c] + outer_.z[c];
  }

  /// Sets `weights_` to y dW / dt, from date n to the next. Its mean is the Z that y is exposed to.
  YOKE_HOST_DEVICE void weigh_by_noise(int n, const Noise& noise, int draws, const Real& y) {
    sum_draws(worker_, noise, n, 0, draws, weights_, scratch_);
    mix(worker_, job_.forward.to_hedge, weights_);
    const Real scaled = y * (1 / std::sqrt(job_.dates[n].length));
    for (int c = 0; c < worker_.size(); ++c) weights_[c] = weights_[c] * scaled;
  }

  YOKE_HOST_DEVICE Real inner(int n, const Noise& noise) {
    return follow(worker_, job_, n, outer_.x, noise, {1 << job_.level}, Exercise::on_fine_dates);
  }

  YOKE_HOST_DEVICE void advance_outer(int n, Stream stream) {
    outer_.advance(job_.dates, n, {stream.child(0), 0, true}, {1 << job_.level});
    outer_.read(job_.dates[n + 1]);
  }

  /// The most by which the discounted payoff exceeds V's martingale on one outer path. Where the
  /// policy holds, that is the payoff less V, minus all that earlier exercises gained over holding.
  /// The inner steps, which cannot be foreseen, are counted in the place of z.
  YOKE_HOST_DEVICE double exercise_gap(Stream stream) {
    outer_.restart();
    outer_.read(job_.dates[0]);
    double gap = 0;
    double gained = 0;
    for (int n = 1; n < job_.last_date; ++n) {
      advance_outer(n - 1, stream);
      const Date& date = job_.dates[n];
      if (date.exercise == Exercise::never) continue;
      const Real payoff = worker_.obstacle(date.time, outer_.x);
      if (!worker_.any(is_candidate(date, payoff))) continue;
      // A close decision gets the most inner paths. Their number is set before they are drawn.
      const double margin = std::fabs(worker_.mean(outer_.discount * (payoff - outer_.y))) +
                            (gained > 0 ? gained : 0);
      int paths = paths_in_batch;
      while (paths < job_.inner_paths && margin * std::sqrt(1.0 * paths) < 4 * job_.deviation)
        paths *= 2;
      z_[0] += 1.0 * paths * (job_.last_date - n);
      Real held = 0;
      for (int p = 0; p < paths; p += Worker::width) held += inner(n, {stream.child(n), p});
      const double gain =
          worker_.mean(outer_.discount * (payoff - held * (1.0 * Worker::width / paths)));
      const bool exercises = worker_.any(is_exercised(date, payoff, outer_.y));
      gap = operate<Op::max>(gap, (exercises ? 0 : gain) - gained, 0);
      if (exercises) gained += gain;
    }
    return operate<Op::max>(gap, -gained, 0);
  }

  /// Date n's term in the trapezoidal rule for the distance between the driver and its tangents.
  /// The part that the inner paths' variance adds is removed by Richardson extrapolation.
  YOKE_HOST_DEVICE double driver_gap(Stream stream, int n) {
    outer_.restart();
    outer_.read(job_.dates[0]);
    Estimate before{0, worker_.vector()};
    for (int k = 0; k < n; ++k) {
      before.y = outer_.y;
      advance_outer(k, stream);
      before.z = outer_.z;
    }
    const Date& date = job_.dates[n];
    const double earlier = n > 0 ? job_.dates[n - 1].length : 0;
    outer_.find_z(date.time + (n < job_.last_date ? 0.5 * date.length : -0.5 * earlier));
    const Estimate fitted{outer_.y, outer_.z};
    const auto gap_at = [&](Estimate point) {
      Real gap = 0;
      if (n < job_.last_date)
        gap = date.length * distance(date.time + date.length / 2, fitted, point);
      if (date.exercise != Exercise::never) {
        point.y = operate<Op::max>(point.y, worker_.obstacle(date.time, outer_.x), 0);
      }
      if (n > 0) gap += earlier * distance(date.time - earlier / 2, before, point);
      return 0.5 * (job_.last_date + 1) * worker_.mean(outer_.discount * gap);
    };
    if (n == job_.last_date) return gap_at({worker_.terminal(outer_.x), outer_.z});

    Estimate whole{0, worker_.vector()};
    for (int c = 0; c < worker_.size(); ++c) whole.z[c] = 0;
    double halves = 0;
    for (int half = 1; half <= 2; ++half) {
      const Estimate part = estimate(n, stream.child(half));
      halves += 0.5 * gap_at(part);
      whole.y += 0.5 * part.y;
      for (int c = 0; c < worker_.size(); ++c) whole.z[c] += 0.5 * part.z[c];
    }
    return 2 * gap_at(whole) - halves;
  }

  /// For Z, each inner path has a twin whose first move is mirrored, so their later noise cancels.
  YOKE_HOST_DEVICE Estimate estimate(int n, Stream stream) {
    Estimate sum{0, outer_.z};
    const double share = 1.0 * Worker::width / job_.inner_paths;
    for (int p = 0; p < job_.inner_paths; p += Worker::width) {
      Real y = inner(n, {stream, p});
      if (worker_.uses_z()) {
        const Real twin = inner(n, {stream, p, false, n});
        weigh_by_noise(n, {stream, p}, 1 << job_.level, 0.5 * (y - twin));
        for (int c = 0; c < worker_.size(); ++c) sum.z[c] += share * worker_.mean(weights_[c]);
        y = 0.5 * (y + twin);
      }
      sum.y += share * worker_.mean(y);
    }
    return sum;
  }

  /// At `point`, between the driver and its tangent at `base`.
  YOKE_HOST_DEVICE_OUTLINED Real distance(double t, const Estimate& base, const Estimate& point) {
    Real growth;
    Real gap = worker_.tangent(t, outer_.x, point.y, point.z, growth, weights_);
    gap = gap - worker_.tangent(t, outer_.x, base.y, base.z, growth, weights_);
    gap = gap - growth * (point.y - base.y) - dot(worker_, weights_, point.z, scratch_) +
          dot(worker_, weights_, base.z, scratch_);
    return operate<Op::abs>(gap, 0, 0);
  }

  Worker& worker_;
  const Job& job_;
  Path<Worker> outer_{worker_, job_.forward};
  Real moments_[moment_count] = {0, 0, 0};
  Vector z_ = worker_.vector();
  Vector weights_ = worker_.vector();
  Vector scratch_ = worker_.vector();
};

}  // namespace yoke::bsde
