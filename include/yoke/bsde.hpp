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
};

struct BsdeOptions {
  /// The absolute error to reach, or else fail. With 0 the aim is 1e-5 of the value in one
  /// dimension and 1e-3 in more, and a solution that misses it states its larger error.
  double tolerance = 0;
  std::uint64_t seed = 1;
  /// In one dimension, a number of time steps to take as they are, with no extrapolation. The
  /// error is then measured against a converged solution.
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
  /// The true value lies within this of y0. For a lower bound it is three standard errors of the
  /// bound: the true value is above y0 - error, by a gap that is not known.
  double error = 0;
  double tolerance = 0;  ///< the one that was aimed for; `error` is above it if the work ran out
  bool is_lower_bound = false;
  std::string method;          ///< "theta", "regression" or "picard"
  std::vector<Point> profile;  ///< in one dimension, today's solution around x0
  /// For each component of z0. For a lower bound, both describe the bound's exposure.
  std::vector<double> z0_error;
  bool is_confirmed = false;  ///< whether an independent method gave the same y0
};

/// Solves by the theta scheme in one dimension. In more, it uses regression Monte Carlo if there
/// is early exercise, and multilevel Picard iteration otherwise.
///
/// Throws `InputError` for an equation that is not valid. Throws `NumericalError` if the solution
/// diverges, if the method cannot bound its error, or if it misses a tolerance that was given.
[[nodiscard]] YOKE_API BsdeSolution solve_bsde(Context& context, const Bsde& equation,
                                               const BsdeOptions& options = {});

}  // namespace yoke
