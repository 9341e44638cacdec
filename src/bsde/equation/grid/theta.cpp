// The theta scheme of book/sweep.hpp for any driver, on a grid in the Brownian motion. The spacing
// is the standard deviation of the longest step.

#include "bsde/equation/grid/theta.hpp"

#include <numbers>

#include "bsde/equation/grid/quadrature.hpp"

namespace yoke::bsde {
namespace {

/// The weights of E[v(dW)] and E[v'(dW)], where v is the polynomial through the values at the taps.
/// For a variance of 1 they are all but the normal density, and for less they interpolate.
struct StepWeights {
  StepWeights() = default;

  /// Tap k is at k - 6 + `shift`, and dW has that variance, both in spacings.
  StepWeights(double variance, double shift, double spacing) {
    std::array<double, gaussian_taps> moments{1};
    for (int p = 2; p < gaussian_taps; p += 2) moments[p] = moments[p - 2] * (p - 1) * variance;
    for (int k = 0; k < gaussian_taps; ++k) {
      const std::array lagrange = lagrange_polynomial(k, shift);
      for (int p = 0; p < gaussian_taps; ++p) {
        mean[k] += lagrange[p] * moments[p];
        if (p > 0) slope[k] += p * lagrange[p] * moments[p - 1] / spacing;
      }
    }
  }

  /// The coefficients of the polynomial that is 1 at tap k and 0 at the others.
  static std::array<double, gaussian_taps> lagrange_polynomial(int k, double shift) {
    std::array<double, gaussian_taps> coefficients{1};
    for (int other = 0; other < gaussian_taps; ++other) {
      if (other == k) continue;
      const double root = other - 0.5 * gaussian_taps + shift;
      for (int p = gaussian_taps - 1; p >= 0; --p) {
        coefficients[p] =
            ((p > 0 ? coefficients[p - 1] : 0) - root * coefficients[p]) / (k - other);
      }
    }
    return coefficients;
  }

  std::array<double, gaussian_taps> mean{};
  std::array<double, gaussian_taps> slope{};
};

/// A kernel with the first seven moments of a normal density of that variance, and its derivative
/// in the centre. It is Gram and Charlier's series about a variance of 1, so that it is wide enough
/// for the nodes to resolve even if the step is very short.
std::pair<double, double> first_step_kernel(double distance, double variance) {
  double even = 1;  // Hermite's polynomials of degrees 2k and 2k + 1
  double odd = distance;
  double factor = std::exp(-0.5 * distance * distance) / std::sqrt(2 * std::numbers::pi);
  std::pair<double, double> sums;
  for (int k = 0; k < 4; ++k) {
    sums.first += factor * even;
    sums.second += factor * odd;
    even = distance * odd - (2 * k + 1) * even;
    odd = distance * even - (2 * k + 2) * odd;
    factor *= 0.5 * (variance - 1) / (k + 1);
  }
  return sums;
}

class ThetaSweep {
 public:
  ThetaSweep(const Equation& equation, const Survey& survey, Formulas& formulas,
             const TimeGrid& times)
      : equation_(equation),
        survey_(survey),
        formulas_(formulas),
        times_(times),
        spacing_(std::sqrt(times.longest())),
        density_(std::sqrt(equation.horizon) / spacing_),
        shift_(survey.has_corner ? std::numbers::phi - 1 : 0.5),
        // The reach grows with the steps, so that a grid that is too narrow shows in the error.
        nodes_(static_cast<int>(
            round_up(static_cast<Index>(2 * (survey.reach + 0.5 * std::log2(density_)) * density_),
                     node_multiple))),
        points_(std::size_t{3} * nodes_),
        mean_(nodes_),
        driven_(nodes_),
        value_(nodes_ + 2 * margin),
        forecast_(value_),
        gain_(value_) {
    for (int j = 0; j < nodes_; ++j)
      levels_.push_back(x_at(equation, 0, (j - middle()) / density_));
  }

  void run(const ContextState& context, const Progress& progress) {
    take_first_step();
    double theta = 1;  // after the horizon and each date, where z is not known
    for (int n = times_.size() - 1;; --n) {
      if (n % 64 == 0) context.report(progress);
      const TimeStep& step = times_[n];
      place_nodes(n);
      formulas_.evaluate(Function::driver, step.begin, points_, driven_);
      for (int j = 0; j < nodes_; ++j) value()[j] = mean_[j] + theta * step.length * driven_[j];
      if (n == 0 || !std::isfinite(value()[middle()])) return;

      const TimeStep& earlier = times_[n - 1];
      theta = earlier.exercise_times.empty() ? 0.5 : 1;
      if (theta == 1) {
        exercise(n, earlier.exercise_times);
      } else if (earlier.end != step.begin) {
        formulas_.evaluate(Function::driver, earlier.end, points_, driven_);
      }
      const double weight = theta == 1 ? 0 : earlier.length;
      for (int j = 0; j < nodes_; ++j) {
        forecast()[j] = value()[j] + weight * driven_[j];
        value()[j] += 0.5 * weight * driven_[j];
      }
      expect(n - 1);
    }
  }

  std::vector<BsdeSolution::Point> profile() {
    // Each convolution adds a tiny number, which keeps its sums from becoming subnormal.
    const auto rounded = [](double sum) { return std::abs(sum) < 1e-90 ? 0 : sum; };
    const int half = static_cast<int>(2 * density_);
    std::vector<BsdeSolution::Point> points;
    for (int j = middle() - half; j <= middle() + half; ++j) {
      points.push_back({x()[j], rounded(value()[j]), rounded(z()[j])});
    }
    return points;
  }

 private:
  [[nodiscard]] int middle() const { return nodes_ / 2; }

  double* x() { return points_.data(); }
  double* y() { return x() + nodes_; }
  double* z() { return y() + nodes_; }
  double* value() { return value_.data() + margin; }
  double* forecast() { return forecast_.data() + margin; }

  /// How far the nodes of time n lie above today's, in spacings.
  [[nodiscard]] double offset(int n) const { return n * shift_ - std::floor(n * shift_); }

  void place_nodes(int n) {
    const double move =
        equation_.drift[0] * times_[n].begin + offset(n) * equation_.volatility[0] * spacing_;
    move_nodes(equation_, levels_, move, {x(), y()});
  }

  /// Sets E[g], y and z at the nodes of the last time before the horizon.
  void take_first_step() {
    constexpr int radius = 8;
    const int n = times_.size() - 1;
    const double variance = times_[n].length / times_.longest();
    const double first = (offset(n) - middle() - radius) / density_;
    for (const auto& [position, payoff] : terminal_quadrature(
             equation_, survey_, formulas_, {first, 1 / density_}, nodes_ + 2 * radius)) {
      const int cell = static_cast<int>(position);
      const int last = std::min(cell, nodes_ - 1);
      for (int j = std::max(cell + 1 - 2 * radius, 0); payoff != 0 && j <= last; ++j) {
        const auto [weight, slope] = first_step_kernel(position - radius - j, variance);
        mean_[j] += weight * payoff;
        z()[j] += slope * payoff / spacing_;
      }
    }
    std::ranges::copy(mean_, y());
  }

  void exercise(int n, std::span<const double> times) {
    std::copy_n(value(), nodes_, mean_.begin());
    double* const gain = gain_.data() + margin;
    std::fill_n(gain, nodes_, -largest_real);
    formulas_.raise_to_obstacle(times, {x(), y()}, {gain, gain + nodes_});
    for (int j = 0; j < nodes_; ++j) {
      gain[j] -= value()[j];
      value()[j] += operate<Op::max>(gain[j], 0, 0);
    }
    if (!survey_.has_corner) {
      unit_.mend_kinks(nodes_, gain, 1, value());
    } else if (!equation_.is_american()) {
      const Nodes nodes{(offset(n) - middle()) / density_, 1 / density_};
      add_gain_between_nodes(equation_, times[0], nodes, mean_, {value(), value() + nodes_});
    }
  }

  /// Beyond the grid the solution is taken to be flat.
  void expect(int n) {
    for (double* row : {value(), forecast()}) {
      std::fill(row - margin, row, row[0]);
      std::fill_n(row + nodes_, margin, row[nodes_ - 1]);
    }
    if (std::exchange(weighted_length_, times_[n].length) != times_[n].length) {
      weights_ = {times_[n].length / times_.longest(), shift_, spacing_};
    }
    const int carry = offset(n + 1) < offset(n) ? 1 : 0;
    unit_.convolve_12(nodes_, weights_.mean.data(), value() + carry, mean_.data());
    unit_.convolve_12(nodes_, weights_.mean.data(), forecast() + carry, y());
    unit_.convolve_12(nodes_, weights_.slope.data(), forecast() + carry, z());
  }

  const cpu::VectorUnit& unit_ = cpu::vector_units().front();
  const Equation& equation_;
  const Survey& survey_;
  Formulas& formulas_;
  const TimeGrid& times_;
  double spacing_;
  double density_;  ///< nodes in one standard deviation at the horizon
  /// From one time to the next the nodes move by this share of a spacing. With a half, the errors
  /// at a kink of the solution cancel in pairs. With the golden ratio, the nodes fall evenly on
  /// every place near a corner of the driver or the obstacle.
  double shift_;
  int nodes_;
  StepWeights weights_;
  double weighted_length_ = 0;  ///< of the step that `weights_` are for
  std::vector<double> levels_;
  std::vector<double> points_;  ///< x, and the forecasts of y and z
  std::vector<double> mean_;
  std::vector<double> driven_;
  std::vector<double> value_;
  std::vector<double> forecast_;
  std::vector<double> gain_;
};

}  // namespace

std::vector<BsdeSolution::Point> sweep_theta(const ContextState& context, const Equation& equation,
                                             const Survey& survey, Formulas& formulas,
                                             const TimeGrid& times, const Progress& progress) {
  ThetaSweep sweep(equation, survey, formulas, times);
  sweep.run(context, progress);
  return sweep.profile();
}

}  // namespace yoke::bsde
