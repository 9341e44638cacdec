#include "bsde/equation/martingale_defect.hpp"

#include <algorithm>
#include <cmath>

#include "bsde/equation/section.hpp"
#include "bsde/formula/interpreter.hpp"

namespace yoke::bsde {
namespace {

/// One component going out from x0, to a distance of scale (e^u - 1).
class Ray {
 public:
  Ray(const Equation& equation, int component, double side)
      : equation_(equation),
        component_(component),
        side_(side),
        scale_(std::abs(equation.x0[component])) {
    if (!equation.is_geometric)
      scale_ = std::max(scale_, equation.volatility[component] * std::sqrt(equation.horizon));
  }

  /// The mean is lost if the integral of du / variance is finite (Delbaen and Shirakawa), so a
  /// variance that grows only as u does is safe.
  [[nodiscard]] bool is_superlinear() const {
    const double variance = mean_rate(Function::volatility, far);
    return std::isinf(variance) || variance > 2.25 * mean_rate(Function::volatility, far / 2);
  }

  /// The other components whose volatility grows without bound along this ray.
  [[nodiscard]] std::vector<int> driven_components() const {
    const auto outer = volatilities(point(far));
    const auto inner = volatilities(point(far / 2));
    std::vector<int> driven;
    for (int i = 0; i < equation_.dimension; ++i) {
      if (i != component_ && (std::isinf(outer[i]) || outer[i] > 1.5 * inner[i]))
        driven.push_back(i);
    }
    return driven;
  }

  /// Whether the drift that u gains with `asset` as the numeraire is outward and superlinear. An
  /// asset whose relative volatility decays as it grows, as with beta < 1, keeps its mean.
  [[nodiscard]] bool gains_superlinear_drift(const Ray& asset) const {
    if (asset.mean_rate(Function::volatility, far) <
        0.99 * asset.mean_rate(Function::volatility, far / 2)) {
      return false;
    }
    const double gain = covariance(asset, far);
    return gain > 0 && (std::isinf(gain) || gain > 2.25 * covariance(asset, far / 2));
  }

  /// The share of the asset's mean that is lost is the chance that u explodes, with the asset as
  /// the numeraire. That is at most exp(s T) E[exp(-s tau)] for any rate s. The logarithm of that
  /// mean has a slope q in u, with variance (q' + q^2) / 2 + trend q = s, which implicit steps
  /// integrate.
  [[nodiscard]] double lost_share(const Ray& asset) const {
    constexpr int cells = 128;
    std::array<double, 32> exponents{};
    auto slopes = exponents;
    const auto rate = [&](int k) { return std::exp2(0.5 * k - 4) / equation_.horizon; };
    for (int j = 0; j < cells; ++j) {
      const double u = far * std::pow((j + 0.5) / cells, 2);
      const double width = far * (2 * j + 1) / (cells * cells);
      const double variance = mean_rate(Function::volatility, u);
      const double gain = &asset == this ? variance : covariance(asset, u);
      const double trend = mean_rate(Function::drift, u) - variance / 2 + gain;
      if (!std::isfinite(trend)) break;
      if (variance == 0 && trend <= 0) return 0;                   // X cannot pass
      const double inertia = j == 0 ? 0 : variance / (2 * width);  // q' is 0 at the start
      for (int k = 0; k < std::ssize(exponents); ++k) {
        const double linear = trend + inertia;
        const double constant = rate(k) + inertia * slopes[k];
        const double root = std::hypot(linear, std::sqrt(2 * constant * variance));
        slopes[k] = linear >= 0 ? 2 * constant / (root + linear) : (root - linear) / variance;
        exponents[k] += width * slopes[k];
      }
    }
    double most = 0;
    for (int k = 0; k < std::ssize(exponents); ++k)
      most = std::max(most, exponents[k] - rate(k) * equation_.horizon);
    return std::exp(-most);
  }

  /// How much of y0 is lost with the whole of this component's mean.
  [[nodiscard]] double exposure() const {
    double size = linear_part(Function::terminal);
    if (equation_.exercise_dates != 0) size = std::max(size, linear_part(Function::obstacle));
    return size + equation_.horizon * linear_part(Function::driver);
  }

 private:
  static constexpr double far = 40;

  /// The function's slope far out, times the scale. Growth beyond linear counts only nearer in.
  [[nodiscard]] double linear_part(Function function) const {
    const auto size_at = [&](double u) {
      State state(equation_.dimension);
      state.t = 0.4713 * equation_.horizon;
      state.move[component_] = move(u);
      return std::abs(Section(equation_, function, state, State(equation_.dimension))(0));
    };
    const double size = size_at(far) * std::exp(-far);
    return std::isnan(size) ? 0 : std::min(size, std::fmax(size_at(5), scale_));
  }

  [[nodiscard]] double move(double u) const {
    return equation_.is_geometric ? u : side_ * scale_ * std::expm1(u);
  }

  [[nodiscard]] std::vector<double> point(double u) const {
    std::vector<double> x = equation_.x0;
    x[component_] = equation_.moved(component_, move(u));
    return x;
  }

  [[nodiscard]] std::vector<double> volatilities(const std::vector<double>& x) const {
    return components_of(equation_.volatility_formula, 0.4713 * equation_.horizon, x);
  }

  /// A rate of change of the component, as one of u.
  [[nodiscard]] double relative(double rate, double u) const {
    return equation_.is_geometric ? rate : rate / (side_ * scale_ * std::exp(u));
  }

  /// Of u with the logarithm of another component, which is far out on its own ray.
  [[nodiscard]] double covariance(const Ray& asset, double u) const {
    const int other = asset.component_;
    std::vector<double> x = point(u);
    x[other] = asset.point(far)[other];
    const std::vector<double> volatility = volatilities(x);
    const int entry = equation_.has_matrix() ? other * equation_.dimension + component_ : 0;
    return equation_.correlation[entry] * relative(volatility[component_], u) *
           asset.relative(volatility[other], far);
  }

  /// The outward drift or the variance, relative to the distance and averaged over time.
  [[nodiscard]] double mean_rate(Function function, double u) const {
    constexpr int times = 8;
    const std::vector<double> x = point(u);
    const Formula& formula = equation_.formula(function);
    const int count = formula.uses(Formula::Kind::t) ? times : 1;
    double sum = 0;
    for (int k = 0; k < count; ++k) {
      const double t = equation_.horizon * (k + 0.4713) / count;
      const double rate = relative(components_of(formula, t, x)[component_], u);
      sum += function == Function::volatility ? rate * rate : rate;
    }
    return sum / count;
  }

  const Equation& equation_;
  int component_;
  double side_;
  double scale_;
};

}  // namespace

double martingale_defect(const Equation& equation) {
  if (!equation.volatility_formula.uses(Formula::Kind::x)) return 0;
  const auto sides = equation.is_geometric ? std::vector{1.0} : std::vector{1.0, -1.0};
  double defect = 0;
  for (int i = 0; i < equation.dimension; ++i) {
    for (const double side : sides) {
      const Ray ray(equation, i, side);
      if (ray.is_superlinear()) defect += ray.lost_share(ray) * ray.exposure();
      for (const int driven : ray.driven_components()) {
        // A component with a relative volatility keeps the sign that it starts with.
        const Ray asset(equation, driven, equation.x0[driven] < 0 ? -1 : 1);
        if (ray.gains_superlinear_drift(asset)) defect += ray.lost_share(asset) * asset.exposure();
      }
    }
  }
  return defect;
}

}  // namespace yoke::bsde
