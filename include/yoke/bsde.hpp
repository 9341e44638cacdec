#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "yoke/context.hpp"
#include "yoke/export.hpp"

namespace yoke {

/// The backward SDE -dY = f(t, X, Y, Z) dt - Z dW, with Y = g(X) at the horizon.
///
/// Each component of X has a Brownian motion of its own, and the same component of Z is Y's
/// exposure to it. Formulas are those of docs/bsde.md.
struct Bsde {
  enum class Model {
    gbm,       ///< dX = X (drift dt + volatility dW)
    brownian,  ///< dX = drift dt + volatility dW
  };
  /// A driver in C++. It runs only on the CPU, and on several threads at once.
  using Driver = std::function<double(double t, std::span<const double> x, double y,
                                      std::span<const double> z)>;

  /// For `exercise_dates`: at any time, today included.
  static constexpr int american = -1;

  int dimension = 1;
  double horizon = 1;
  Model model = Model::brownian;
  // Each of these holds one value for all components, or one for each.
  std::vector<double> x0{0};
  std::vector<double> drift{0};
  std::vector<double> volatility{1};
  /// One value for all pairs, or the whole matrix.
  std::vector<double> correlation{0};

  std::string terminal;                                         ///< g, a formula in x
  std::variant<std::string, Driver> driver = std::string("0");  ///< f

  /// On this many evenly spaced dates, the last at the horizon, Y is raised to the obstacle.
  int exercise_dates = 0;
  std::string obstacle;  ///< a formula in t and x; if it is empty, `terminal`

  /// Formulas in t and x, one for all components or one for each. If there are any, they replace
  /// `drift` or `volatility`.
  std::vector<std::string> drift_formulas;
  std::vector<std::string> volatility_formulas;
};

struct BsdeOptions {
  /// The required absolute error; missing it throws. With 0 the target is 1e-5 of the value in one
  /// dimension, and in more 1e-3, or 1.5e-3 with early exercise. A solution that misses it reports
  /// its larger error.
  double tolerance = 0;
  std::uint64_t seed = 1;
  /// In one dimension, a fixed number of time steps, with no extrapolation. The error is then
  /// measured against a converged solution.
  int steps = 0;
};

struct BsdeSolution {
  struct Point {
    double x = 0;
    double y = 0;
    double z = 0;
  };

  double y0 = 0;
  std::vector<double> z0;
  /// The true value lies within this of y0, unless that is a lower bound.
  double error = 0;
  double tolerance = 0;  ///< the target; `error` exceeds it if the work limit was reached
  /// Whether there were too many exercise dates for an upper bound. The true value is then above
  /// y0 - error, by a gap that is not known.
  bool is_lower_bound = false;
  std::string method;            ///< "theta", "implicit", "regression" or "picard"
  std::vector<Point> profile;    ///< in one dimension, today's solution around x0
  std::vector<double> z0_error;  ///< for each component of z0
  /// Whether an independent method gave the same y0, or a primal and a dual bound enclose it.
  bool is_confirmed = false;
};

/// Solves on a grid in one dimension. In more, it uses multilevel Picard iteration if the driver is
/// weak and the rest is simple, and otherwise regression Monte Carlo.
///
/// Throws `InputError` for an equation that is not valid. Throws `NumericalError` if the solution
/// diverges, if the method cannot bound its error, or if it misses a tolerance that was given.
[[nodiscard]] YOKE_API BsdeSolution solve_bsde(Context& context, const Bsde& equation,
                                               const BsdeOptions& options = {});

}  // namespace yoke
