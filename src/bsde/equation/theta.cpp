// The theta scheme of book/sweep.hpp for any driver, on a grid in the Brownian motion.

#include <fmt/format.h>

#include "bsde/book/grid.hpp"
#include "bsde/cpu/vector_unit.hpp"
#include "bsde/equation/formulas.hpp"
#include "bsde/equation/methods.hpp"
#include "bsde/extrapolation.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr int most_steps = 1 << 15;
/// The first step sums the terminal value this finely, since it may have kinks anywhere.
constexpr int points_per_cell = 256;
constexpr int least_steps = 16;
constexpr double most_slip = 40;

class ThetaSweep {
 public:
  /// The grid reaches `slip` standard deviations further than X itself goes.
  ThetaSweep(const Equation& equation, Formulas& formulas, int steps, double slip)
      : equation_(equation),
        formulas_(formulas),
        steps_(steps),
        step_(equation.horizon / steps),
        spacing_(std::sqrt(step_) / gaussian_density),
        nodes_(static_cast<int>(
            round_up(static_cast<Index>(2 * (reach() + slip) * std::sqrt(steps)), node_multiple))),
        points_(std::size_t{3} * nodes_),
        driven_(nodes_),
        value_(nodes_ + 2 * margin),
        forecast_(value_),
        gain_(value_) {
    for (int j = 0; j < nodes_; ++j) levels_.push_back(level(j));
    for (int k = 0; k < gaussian_taps; ++k) {
      mean_weights_[k] = gaussian_weight(k);
      hedge_weights_[k] = gaussian_weight(k) * gaussian_distance(k) * spacing_ / step_;
    }
  }

  /// Leaves today's value, if it is not exercised today, and returns whether that is finite.
  bool run(const ContextState& context, const Progress& progress) {
    const int dates = equation_.exercise_dates;
    const int period = dates == Bsde::american ? 1 : steps_ / std::max(dates, 1);
    std::vector<double> mean = take_first_step();
    for (int n = steps_ - 1, since_date = 1;; --n, ++since_date) {
      if (n % 64 == 0) context.report(progress);
      place_nodes(n);
      formulas_.evaluate(Function::driver, n * step_, points_, driven_);
      const double theta = since_date == 1 ? 1 : 0.5;
      for (int j = 0; j < nodes_; ++j) value()[j] = mean[j] + theta * step_ * driven_[j];
      if (n == 0 || !std::isfinite(value()[nodes_ / 2])) return std::isfinite(value()[nodes_ / 2]);
      if (since_date == period) {
        exercise(n);
        since_date = 0;
      }
      const double next_weight = since_date == 0 ? 0 : step_;
      for (int j = 0; j < nodes_; ++j) {
        forecast()[j] = value()[j] + next_weight * driven_[j];
        value()[j] += 0.5 * next_weight * driven_[j];
      }
      expect(n - 1, mean.data());
    }
  }

  /// By Girsanov's theorem the driver's slope in z is a drift of W. Returns the standard deviations
  /// by which that moves W(T), from secants at the terminal values near x0.
  double measure_slip() {
    constexpr int times = 8;
    take_first_step();
    place_nodes(steps_ - 1);
    std::vector<double> raised = points_;
    double* const raised_z = &raised[std::size_t{2} * nodes_];
    for (int j = 0; j < nodes_; ++j) raised_z[j] += 1 + std::abs(z()[j]);
    std::vector<double> above(nodes_);
    const int half = static_cast<int>(3 * std::sqrt(steps_));
    double least = NAN;
    double most = 0;
    for (int k = 0; k < times; ++k) {
      const double time = equation_.horizon * (k + 0.5) / times;
      formulas_.evaluate(Function::driver, time, points_, driven_);
      formulas_.evaluate(Function::driver, time, raised, above);
      for (int j = middle() - half; j <= middle() + half; ++j) {
        const double slip =
            std::abs(above[j] - driven_[j]) / (raised_z[j] - z()[j]) * std::sqrt(equation_.horizon);
        least = std::fmin(least, slip);
        most = std::fmax(most, slip);
      }
    }
    if (least > most_slip) {
      throw InputError(fmt::format(
          "the driver's slope in z times sqrt(horizon) is {:.3g}; it must be at most {}. A term "
          "c*z does the same as c*volatility more drift",
          least, most_slip));
    }
    return std::min(most, most_slip);
  }

  [[nodiscard]] BsdeSolution::Point point(int j) { return {x()[j], value()[j], z()[j]}; }
  [[nodiscard]] int middle() const { return nodes_ / 2; }

 private:
  /// It grows with the steps, so that a grid that is too narrow shows in the error estimate.
  [[nodiscard]] double reach() const {
    const double deviation = equation_.volatility[0] * std::sqrt(equation_.horizon);
    return 7 + 0.25 * std::log2(steps_) + (equation_.is_geometric ? deviation : 0);
  }

  double* x() { return points_.data(); }
  double* y() { return x() + nodes_; }
  double* z() { return y() + nodes_; }
  double* value() { return value_.data() + margin; }
  double* forecast() { return forecast_.data() + margin; }

  /// X at time 0, at a position that is counted in nodes.
  [[nodiscard]] double level(double position) const {
    return moved(equation_.x0[0], equation_.volatility[0] * spacing_ * (position - middle()));
  }

  [[nodiscard]] double moved(double from, double move) const {
    return equation_.is_geometric ? from * std::exp(move) : from + move;
  }

  void place_nodes(int n) {
    const double move =
        equation_.drift[0] * n * step_ + 0.5 * (n % 2) * equation_.volatility[0] * spacing_;
    const double factor = equation_.is_geometric ? std::exp(move) : 1;
    const double shift = equation_.is_geometric ? 0 : move;
    for (int j = 0; j < nodes_; ++j) x()[j] = levels_[j] * factor + shift;
  }

  /// Returns E[g] at the nodes of the last time before the horizon, and sets y and z there.
  std::vector<double> take_first_step() {
    constexpr int radius = 7;
    constexpr int window = 2 * radius * points_per_cell;
    std::vector<double> ends(std::size_t{points_per_cell} * nodes_ + window);
    for (std::size_t k = 0; k < ends.size(); ++k) {
      const double position =
          (real_product(k) + 0.5) / points_per_cell - radius + 0.5 * ((steps_ - 1) % 2);
      ends[k] = moved(level(position), equation_.drift[0] * equation_.horizon);
    }
    std::vector<double> payoffs(ends.size());
    formulas_.evaluate(Function::terminal, equation_.horizon, ends, payoffs);
    if (equation_.exercise_dates != 0) {
      std::vector<double> obstacle(ends.size());
      formulas_.evaluate(Function::obstacle, equation_.horizon, ends, obstacle);
      std::ranges::transform(payoffs, obstacle, payoffs.begin(),
                             [](double a, double b) { return operate<Op::max>(a, b, 0); });
    }

    std::vector<double> mean(nodes_);
    double total = 0;
    for (int k = 0; k < window; ++k) {
      const double move = ((k + 0.5) / points_per_cell - radius) * spacing_;
      const double weight = std::exp(-0.5 * move * move / step_);
      total += weight;
      for (int j = 0; j < nodes_; ++j) {
        mean[j] += weight * payoffs[j * points_per_cell + k];
        z()[j] += weight * payoffs[j * points_per_cell + k] * move / step_;
      }
    }
    for (int j = 0; j < nodes_; ++j) {
      y()[j] = mean[j] /= total;
      z()[j] /= total;
    }
    return mean;
  }

  void exercise(int n) {
    double* const gain = gain_.data() + margin;
    formulas_.evaluate(Function::obstacle, n * step_, {x(), y()}, {gain, gain + nodes_});
    for (int j = 0; j < nodes_; ++j) {
      gain[j] -= value()[j];
      value()[j] += operate<Op::max>(gain[j], 0, 0);
    }
    unit_.mend_kinks(nodes_, gain, 1, value());
  }

  /// Beyond the grid the solution is taken to be flat.
  void expect(int n, double* mean) {
    for (double* row : {value(), forecast()}) {
      std::fill(row - margin, row, row[0]);
      std::fill_n(row + nodes_, margin, row[nodes_ - 1]);
    }
    unit_.convolve_12(nodes_, mean_weights_.data(), value() + n % 2, mean);
    unit_.convolve_12(nodes_, mean_weights_.data(), forecast() + n % 2, y());
    unit_.convolve_12(nodes_, hedge_weights_.data(), forecast() + n % 2, z());
  }

  const cpu::VectorUnit& unit_ = cpu::vector_units().front();
  const Equation& equation_;
  Formulas& formulas_;
  int steps_;
  double step_;
  double spacing_;
  int nodes_;
  std::array<double, gaussian_taps> mean_weights_{};
  std::array<double, gaussian_taps> hedge_weights_{};
  std::vector<double> levels_;
  std::vector<double> points_;  ///< x, and the forecasts of y and z
  std::vector<double> driven_;
  std::vector<double> value_;
  std::vector<double> forecast_;
  std::vector<double> gain_;
};

double slip_of(const Equation& equation, Formulas& formulas) {
  return equation.uses_z() ? ThetaSweep(equation, formulas, least_steps, 0).measure_slip() : 0;
}

/// Today's solution within two standard deviations of x0.
std::vector<BsdeSolution::Point> profile_of(ThetaSweep& sweep, int steps) {
  const int half = static_cast<int>(2 * std::sqrt(steps));
  std::vector<BsdeSolution::Point> profile;
  for (int j = -half; j <= half; ++j) profile.push_back(sweep.point(sweep.middle() + j));
  return profile;
}

/// An American value is no less than today's obstacle.
void exercise_today(Formulas& formulas, BsdeSolution& solution) {
  for (BsdeSolution::Point& point : solution.profile) {
    double payoff = 0;
    formulas.evaluate(Function::obstacle, 0, {&point.x, 1}, {&payoff, 1});
    point.y = std::max(point.y, payoff);
    if (&point == &solution.profile[solution.profile.size() / 2])
      solution.y0 = std::max(solution.y0, payoff);
  }
}

BsdeSolution solve_with_steps(ContextState& context, const Equation& equation, Formulas& formulas,
                              int steps) {
  if (steps < 1 || steps > most_steps || steps % std::max(equation.exercise_dates, 1) != 0) {
    throw InputError(fmt::format(
        "there are {} steps; there must be from 1 to {}, and as many between any two dates", steps,
        most_steps));
  }
  ThetaSweep sweep(equation, formulas, steps, slip_of(equation, formulas));
  if (!sweep.run(context, {"sweep", 0})) report_divergence("the value is not finite");
  const BsdeSolution::Point today = sweep.point(sweep.middle());
  return {today.y, {today.z}, INFINITY, INFINITY, false, "theta", profile_of(sweep, steps)};
}

double default_tolerance(double y0) {
  return 1e-5 * std::max(std::abs(y0), 0.1);
}

/// `errors` are the estimates of all the sweeps. Even a scheme of order 1/2 halves its error in
/// two of them, whereas a value that grows as the log of the steps keeps it.
void require_convergence(const BsdeSolution& solution, std::span<const double> errors) {
  if (!std::isfinite(solution.error)) report_divergence("the value is not finite");
  const bool has_stalled = errors.size() > 2 && errors.back() > 0.8 * errors[errors.size() - 3];
  const double noise = 100 * std::max(solution.tolerance, default_tolerance(solution.y0));
  if (solution.error > (has_stalled ? 0.01 : 0.1) * std::abs(solution.y0) + noise) {
    report_divergence("finer grids do not agree");
  }
}

BsdeSolution solve_to_tolerance(ContextState& context, const Equation& equation, Formulas& formulas,
                                double tolerance) {
  const double gain = equation.exercise_dates == Bsde::american ? 2 : 4;
  const int dates = std::max(equation.exercise_dates, 1);
  BsdeSolution solution{.error = INFINITY, .method = "theta"};
  Extrapolation y;
  Extrapolation z;
  std::vector<double> errors;
  const double slip = slip_of(equation, formulas);
  for (int steps = static_cast<int>(round_up(least_steps, dates)); steps <= most_steps;
       steps *= 2) {
    ThetaSweep sweep(equation, formulas, steps, slip);
    if (sweep.run(context, {"sweep", std::log2(steps) / std::log2(2 * most_steps)})) {
      y.add(sweep.point(sweep.middle()).y, gain);
      z.add(sweep.point(sweep.middle()).z, gain);
    } else {
      y = z = {};  // a stiff driver may only need shorter steps
    }
    solution.y0 = y.limit();
    solution.z0 = {z.limit()};
    solution.error = std::max(y.error(), 1e-8 * std::abs(y.limit()));
    solution.tolerance = tolerance > 0 ? tolerance : default_tolerance(y.limit());
    solution.profile = profile_of(sweep, steps);
    if (y.error() <= solution.tolerance) return solution;
    errors.push_back(solution.error);
  }
  require_convergence(solution, errors);
  return solution;
}

}  // namespace

BsdeSolution solve_on_grid(ContextState& context, device::Device& device, const Equation& equation,
                           const BsdeOptions& options) {
  Formulas formulas(context, device, equation);
  const Stopwatch clock;
  BsdeSolution solution = options.steps != 0
                              ? solve_with_steps(context, equation, formulas, options.steps)
                              : solve_to_tolerance(context, equation, formulas, options.tolerance);
  if (equation.exercise_dates == Bsde::american) exercise_today(formulas, solution);
  context.ledger().add({"formulas", device.info().id(), 1, formulas.seconds()});
  context.ledger().add({"expectations", "cpu", 1, clock.seconds() - formulas.seconds()});
  return solution;
}

}  // namespace yoke::bsde
