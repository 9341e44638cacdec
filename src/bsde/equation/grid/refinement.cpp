// The steps double until Richardson extrapolation converges. Finite differences then confirm it.

#include <fmt/format.h>

#include <numbers>
#include <optional>

#include "bsde/equation/grid/finite_differences.hpp"
#include "bsde/equation/grid/implicit.hpp"
#include "bsde/equation/grid/theta.hpp"
#include "bsde/equation/methods.hpp"
#include "pricing/extrapolation.hpp"
#include "yoke/error.hpp"

namespace yoke::bsde {
namespace {

constexpr int max_steps = 1 << 15;
constexpr int max_confirming_steps = 1 << 12;
/// With fewer results, an error estimate is too often small by chance.
constexpr int min_results = 5;

/// The limit of results whose steps double, under whichever of the possible orders fits best.
class Limit {
 public:
  /// `gain` is 2^p for the scheme's order p on a smooth problem.
  Limit(const Equation& equation, const Survey& survey, double gain, bool is_on_mesh = false)
      // `Extrapolation::error` assumes a remainder of order 1. One of order 1/2 is 2.4 times the
      // last change, and at a corner the changes are also erratic.
      : safety_(survey.has_corner ? 6 : 2.5) {
    orders_.emplace_back(survey.has_corner || equation.is_american() ? 2 : gain,
                         pricing::Extrapolation());
    if (is_on_mesh) orders_ = {{gain, {}}, {2, {}}};
    // Exercise at a corner acts as a barrier, for which steps of length h have an O(sqrt(h)) error.
    if (survey.has_corner && equation.is_american()) {
      orders_.emplace_back(std::numbers::sqrt2, pricing::Extrapolation());
    }
  }

  /// A result that is not finite restarts the sequence: a stiff driver may only need shorter steps.
  void add(double result) {
    for (auto& [gain, results] : orders_) {
      if (std::isfinite(result)) {
        results.add(result, gain);
      } else {
        results = {};
      }
    }
  }

  [[nodiscard]] double value() const { return best().limit(); }

  [[nodiscard]] double error() const {
    if (best().results() < min_results) return INFINITY;
    return std::max(safety_ * best().error(), 1e-9 * std::abs(value()));
  }

 private:
  [[nodiscard]] const pricing::Extrapolation& best() const {
    return std::ranges::min_element(orders_, {}, [](auto& entry) { return entry.second.error(); })
        ->second;
  }

  double safety_;
  std::vector<std::pair<double, pricing::Extrapolation>> orders_;  ///< each with its gain
};

double default_tolerance(double y0) {
  return 1e-5 * std::max(std::abs(y0), 0.1);
}

/// The size of the solution near x0, used as the scale for errors.
double scale_of(const BsdeSolution& solution) {
  const std::size_t points = solution.profile.size();
  return std::max({std::abs(solution.y0), 0.25 * std::abs(solution.profile[points / 4].y),
                   0.25 * std::abs(solution.profile[points * 3 / 4].y)});
}

/// `errors` are the estimates of all the sweeps. Even a scheme of order 1/2 halves its error in two
/// sweeps, whereas the error of a value that diverges as log(steps) stays constant.
void require_convergence(const BsdeSolution& solution, std::span<const double> errors) {
  if (!std::isfinite(solution.error)) report_divergence("the value is not finite");
  const bool has_stalled = errors.size() > 2 && errors.back() > 0.8 * errors[errors.size() - 3];
  const double noise = 100 * default_tolerance(solution.y0);
  if (solution.error > (has_stalled ? 0.05 : 0.25) * scale_of(solution) + noise) {
    report_divergence("finer grids do not agree");
  }
}

class GridRefinement {
 public:
  GridRefinement(ContextState& context, const Equation& equation, Formulas& formulas)
      : context_(context),
        equation_(equation),
        formulas_(formulas),
        survey_(survey_equation(equation)),
        base_steps_(
            static_cast<int>(round_up(min_grid_steps, std::max(equation.exercise_dates, 1)))) {
    if (needs_mesh()) mesh_.emplace(equation, survey_);
    choose_refinements();
  }

  BsdeSolution solve(double tolerance) {
    BsdeSolution solution = extrapolate(tolerance);
    if (!equation_.has_formulas) confirm(solution);
    solution.error += survey_.omitted;
    solution.z0_error[0] += survey_.omitted / std::sqrt(equation_.horizon);
    exercise_today(solution);
    return solution;
  }

  /// Uses uniform steps and ignores events. The error is the distance from the converged solution.
  BsdeSolution solve_with_steps(int steps, double tolerance) {
    const BsdeSolution converged = solve(tolerance / 4);
    const TimeGrid even(equation_, {{{0, equation_.horizon}}}, steps, 1);
    BsdeSolution solution = converged;
    solution.profile = sweep_theta(context_, equation_, survey_, formulas_, even, {"sweep", 1});
    const BsdeSolution::Point today = solution.profile[solution.profile.size() / 2];
    if (!std::isfinite(today.y)) {
      throw NumericalError(fmt::format("{} steps are too few: the scheme is unstable", steps));
    }
    solution.y0 = today.y;
    solution.z0 = {today.z};
    exercise_today(solution);
    solution.error += std::abs(solution.y0 - converged.y0);
    solution.z0_error[0] += std::abs(today.z - converged.z0[0]);
    solution.tolerance = tolerance > 0 ? tolerance : INFINITY;
    solution.method = "theta";
    solution.is_confirmed = false;
    return solution;
  }

 private:
  /// The theta scheme needs constant coefficients, and is only of order 1/2 at a barrier.
  [[nodiscard]] bool needs_mesh() const {
    return equation_.has_formulas ||
           (equation_.is_american() && survey_.has_corner && survey_.spike.empty() &&
            !equation_.uses(Function::obstacle, Formula::Kind::t) &&
            !equation_.uses(Function::driver, Formula::Kind::x));
  }

  void choose_refinements() {
    const TimeGrid base = times(1);
    const double density = equation_.horizon / base.longest();
    // The work is the steps times the nodes. Enough sweeps for an error estimate are run however
    // many events there are.
    const double cells = mesh_ ? real_product(mesh_->refined(1).size()) : 0;
    const auto work = [&](double refinement) {
      if (mesh_) return refinement * base.size() * refinement * cells / 16;
      return refinement * base.size() * std::sqrt(refinement * density);
    };
    while (work(2 * finest_) <= 1.5 * std::pow(max_steps, 1.5)) finest_ *= 2;
    while (coarsest_ * density < survey_.min_steps && coarsest_ < finest_) coarsest_ *= 2;
    if (coarsest_ << (min_results - 1) <= finest_) return;
    if (survey_.spike.empty()) {
      coarsest_ = finest_ >> (min_results - 1);
      return;
    }
    throw NumericalError(survey_.spike + ", which is too narrow for the finest grid");
  }

  [[nodiscard]] TimeGrid times(int refinement) const {
    return {equation_, survey_.events.pieces, base_steps_, refinement};
  }

  BsdeSolution extrapolate(double tolerance) {
    BsdeSolution solution{.method = mesh_ ? "implicit" : "theta"};
    Limit y(equation_, survey_, 4, mesh_.has_value());
    Limit z(equation_, survey_, 4, mesh_.has_value());
    std::vector<double> errors;
    for (int refinement = coarsest_; refinement <= finest_; refinement *= 2) {
      const Progress progress{"sweep", std::log2(refinement) / std::log2(2 * finest_)};
      solution.profile =
          mesh_ ? sweep_implicit(context_, equation_, mesh_->refined(refinement), formulas_,
                                 times(refinement), progress)
                : sweep_theta(context_, equation_, survey_, formulas_, times(refinement), progress);
      const BsdeSolution::Point today = solution.profile[solution.profile.size() / 2];
      y.add(today.y);
      z.add(std::isfinite(today.y) ? today.z : NAN);
      solution.y0 = y.value();
      solution.error = y.error() + survey_.timing_loss / refinement / refinement;
      solution.z0 = {z.value()};
      solution.z0_error = {z.error() + y.error() / std::sqrt(equation_.horizon)};
      solution.tolerance = tolerance > 0 ? tolerance : default_tolerance(y.value());
      // Whatever the tolerance, results that are still far apart give no reliable limit.
      const double settled = 0.01 * scale_of(solution) + 1e-3 * default_tolerance(0);
      if (solution.error <= std::min(solution.tolerance, settled)) return solution;
      errors.push_back(solution.error);
    }
    require_convergence(solution, errors);
    return solution;
  }

  /// If finite differences disagree, the error is widened to include their value. If they are too
  /// inaccurate to compare, the solution stays unconfirmed.
  void confirm(BsdeSolution& solution) {
    Formulas on_host(context_, context_.host(), equation_);
    const double scale = scale_of(solution);
    Limit other(equation_, survey_, 2);
    const auto agrees = [&] {
      return std::abs(other.value() - solution.y0) <= solution.error + other.error();
    };
    // The finite-difference nodes are fixed, so they cannot resolve a spike.
    const int finest = coarsest_ > 1 ? 0 : std::max(max_confirming_steps / times(1).size(), 16);
    for (int refinement = 1; refinement <= std::min(finest, finest_); refinement *= 2) {
      context_.report({"confirm", std::log2(refinement) / std::log2(2 * finest)});
      other.add(sweep_finite_differences(equation_, survey_, on_host, times(refinement)));
      if (agrees() && other.error() <= std::max(solution.error, 1e-4 * scale)) break;
    }
    solution.is_confirmed = agrees() && other.error() <= std::max(solution.error, 1e-3 * scale);
    if (!agrees()) solution.error = std::abs(other.value() - solution.y0) + other.error();
  }

  /// An American value is no less than today's obstacle.
  void exercise_today(BsdeSolution& solution) {
    if (!equation_.is_american()) return;
    const std::array today{0.0};
    for (BsdeSolution::Point& point : solution.profile) {
      formulas_.raise_to_obstacle(today, {&point.x, 1}, {&point.y, 1});
    }
    const double held = solution.y0;
    formulas_.raise_to_obstacle(today, equation_.x0, {&solution.y0, 1});
    if (!std::isfinite(solution.y0)) report_divergence("today's obstacle is not finite");
    if (solution.y0 > held + solution.error) take_z_from_obstacle(equation_, solution);
  }

  ContextState& context_;
  const Equation& equation_;
  Formulas& formulas_;
  Survey survey_;
  std::optional<Mesh> mesh_;
  int base_steps_;
  // The first and the last number of parts into which each step is divided.
  int coarsest_ = 1;
  int finest_ = 1 << (min_results - 1);
};

}  // namespace

BsdeSolution solve_on_grid(ContextState& context, device::Device& device, const Equation& equation,
                           const BsdeOptions& options) {
  const int steps = options.steps;
  if (steps < 0 || steps > max_steps || steps % std::max(equation.exercise_dates, 1) != 0) {
    throw InputError(fmt::format(
        "there are {} steps; there must be from 1 to {}, and as many between any two dates", steps,
        max_steps));
  }
  if (steps != 0 && equation.has_formulas) {
    throw InputError("a number of steps can be given only with a constant drift and volatility");
  }
  Formulas formulas(context, device, equation);
  const Stopwatch clock;
  GridRefinement refinement(context, equation, formulas);
  BsdeSolution solution = steps != 0 ? refinement.solve_with_steps(steps, options.tolerance)
                                     : refinement.solve(options.tolerance);
  context.ledger().add({"formulas", device.info().id(), 1, formulas.seconds()});
  context.ledger().add({"expectations", "cpu", 1, clock.seconds() - formulas.seconds()});
  return solution;
}

}  // namespace yoke::bsde
